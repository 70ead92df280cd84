"""The table of the node's outputs. One that nobody subscribes to is not built."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

from geometry_msgs.msg import Point, PointStamped
from rclpy.lifecycle import LifecycleNode
from rclpy.publisher import PublisherEventCallbacks
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Float32, Header

from saliency_ros.arrays import Array
from saliency_ros.imaging import calibration
from saliency_ros.result import Result
from saliency_ros.ros.messages import cropped_info, detections_message, image_message, installed_type, jpeg_message
from saliency_ros.runtime.overlay import Overlay
from saliency_ros.runtime.ports import CAMERA_INFO, DETECTIONS, IMAGE, POINT
from saliency_ros.settings import Settings

_DEPTH, _IMAGE_DEPTH = 10, 2  # a slow subscriber must not make large messages pile up


@dataclass
class Answer:
    """All that one frame's messages are built from."""

    result: Result
    header: Header
    info: CameraInfo | None
    settings: Settings
    overlay: Overlay

    @cached_property
    def picture(self) -> Array:
        """The overlay, drawn at most once."""
        return self.overlay.draw(self.result)

    @cached_property
    def fovea(self) -> tuple[int, ...] | None:
        """The crop's x, y, width and height in source pixels, if there is a focus."""
        focus = self.result.focus
        return focus and calibration.fovea_box(focus, self.result.frame.source_size, self.settings.fovea)


class Output(NamedTuple):
    """`build` gives a message, or None if this frame has none. It raises ValueError to withhold one, with a reason."""

    type: str
    build: Callable[[Answer], Any]


def outputs(channels: Iterable[str]) -> dict[str, Output]:
    """The topics by their names under `~/`. Small ones go first, since a stalled viewer can hold up a large one."""
    maps = ("saliency", "interest", "visited", *(f"conspicuity/{name}" for name in channels))
    return {
        "focus": Output(POINT, _focus),
        "gaze": Output(POINT, _gaze),
        "activity": Output("std_msgs/msg/Float32", lambda a: Float32(data=float(a.result.activity))),
        "regions": Output(DETECTIONS, lambda a: detections_message(a.result.regions, a.header)),
        "fovea/camera_info": Output(CAMERA_INFO.type, _fovea_info),
        "fovea/image": Output(IMAGE, _fovea_image),
        **{name: Output(IMAGE, partial(_map, name)) for name in maps},
        "overlay/compressed": Output("sensor_msgs/msg/CompressedImage", lambda a: jpeg_message(a.picture, a.header)),
        "overlay": Output(IMAGE, lambda a: image_message(a.picture, a.header)),
    }


def _focus(answer: Answer) -> PointStamped | None:
    focus = answer.result.focus
    return focus and PointStamped(header=answer.header, point=Point(x=focus.x, y=focus.y))


def _gaze(answer: Answer) -> PointStamped | None:
    result, gaze = answer.result, answer.settings.gaze
    if result.focus:
        ray = calibration.ray(answer.info, result.frame.source_size, result.focus.x, result.focus.y, gaze.rectified)
    elif result.direction:
        ray = calibration.ray_along(answer.info, result.frame.source_size, result.direction, gaze.rectified)
    else:
        return None
    x, y, z = (gaze.distance * ray).tolist()
    return PointStamped(header=answer.header, point=Point(x=x, y=y, z=z))


def _fovea_info(answer: Answer) -> CameraInfo | None:
    return answer.fovea and cropped_info(answer.info, answer.result.frame.source_size, answer.fovea, answer.header)


def _fovea_image(answer: Answer) -> Image | None:
    if answer.fovea is None:
        return None
    x, y, width, height = answer.fovea
    return image_message(answer.result.frame.full()[y : y + height, x : x + width], answer.header)


def _map(name: str, answer: Answer) -> Image:
    return image_message(answer.result.render(answer.result.maps[name], answer.settings.maps), answer.header)


class Outputs:
    """The table's publishers."""

    def __init__(self, node: LifecycleNode, channels: Iterable[str]) -> None:
        self._node = node
        self._overlay = Overlay()
        self._withheld: dict[str, str] = {}
        self._rows = []
        # The default QoS warnings would slow every spin, and a reliable publisher suits almost any subscriber.
        quiet = PublisherEventCallbacks(use_default_callbacks=False)
        for name, output in outputs(channels).items():
            topic, depth = f"~/{name}", _IMAGE_DEPTH if output.type == IMAGE else _DEPTH
            if kind := installed_type(node, topic, output.type):
                publisher = node.create_lifecycle_publisher(kind, topic, depth, event_callbacks=quiet)
                self._rows.append((topic, publisher, output.build))

    @property
    def problem(self) -> str:
        """Why outputs that someone wants are not sent, or nothing."""
        return "; ".join(f"{topic} is withheld: {reason}" for topic, reason in self._withheld.items())

    def close(self) -> None:
        for _, publisher, _ in self._rows:
            self._node.destroy_lifecycle_publisher(publisher)

    def publish(self, result: Result, header: Header, info: CameraInfo | None, settings: Settings) -> None:
        """Send one frame's messages, each with `header`."""
        self._overlay.add(result)
        answer = Answer(result, header, info, settings, self._overlay)
        wanted = {topic for topic, publisher, _ in self._rows if publisher.get_subscription_count()}
        self._withheld = {topic: reason for topic, reason in self._withheld.items() if topic in wanted}
        for topic, publisher, build in self._rows:
            try:
                message = build(answer) if topic in wanted else None
            except ValueError as error:
                self._withheld[topic] = str(error)
                continue
            if message is not None:
                self._withheld.pop(topic, None)
                publisher.publish(message)
