"""What each incoming message does to the model. The node and `saliency run` share this, so that they agree."""

from __future__ import annotations

import math
from typing import Any

from saliency_ros.attention import Attention
from saliency_ros.imaging.calibration import focal_length
from saliency_ros.imaging.encodings import read_crop, read_map
from saliency_ros.result import Result
from saliency_ros.runtime.clock import RateCap
from saliency_ros.settings import Settings


def seconds(stamp: Any) -> float:
    return float(stamp.sec + stamp.nanosec / 1e9)


class Session:
    """A bad message raises ValueError, and changes nothing."""

    def __init__(self, settings: Settings) -> None:
        self.attention = Attention(settings)
        self.info: Any = None  # the latest CameraInfo
        self._cap = RateCap()
        self._window: tuple[float, float] | None = None  # and the size, of the latest good frame
        self._size = (0, 0)
        self._earliest = math.inf  # stamp since the ids began

    def frame(self, picture: Any, stamp: float) -> Result | None:
        """Return None for a frame that `max_rate` skips."""
        settings = self.attention.settings
        if not self._cap.admits(stamp, settings.max_rate):
            return None
        # By the last frame's size, since this one's is known only once it is decoded.
        self.attention.set_focal_length(focal_length(self.info, self._size, settings.gaze.rectified))
        result = self.attention.step(picture, stamp)
        self._window, self._size = result.frame.window, result.frame.source_size
        self._earliest = stamp if result.restarted else min(stamp, self._earliest)
        return result

    def camera_info(self, message: Any) -> None:
        self.info = message

    def top_down(self, message: Any, channel: str | None = None) -> None:
        stamp = _stamp(message)
        if not self.attention.set_top_down(read_map(message), channel, stamp):
            raise ValueError(
                f"its stamp {stamp:.3f} is more than top_down.timeout before the latest frame's; "
                "copy the frame's header, or leave the stamp zero"
            )

    def mask(self, message: Any) -> None:
        self.attention.set_mask(read_map(message))

    def feedback_gain(self, message: Any) -> None:
        self.attention.update({"feedback.gain": message.data})

    def hold(self, message: Any) -> None:
        """Take the first of a Detection2DArray. An empty one lets go."""
        stamp = _stamp(message)
        self.attention.hold(self._target(message.detections[0], stamp) if message.detections else None, stamp)

    def ignore(self, message: Any) -> None:
        """Take all of a Detection2DArray, or none. An empty one forgets all that are ignored."""
        stamp = _stamp(message)
        self.attention.ignore_each([self._target(each, stamp) for each in message.detections], stamp)

    def hold_point(self, message: Any) -> None:
        self.attention.hold(_pixel(message.point), _stamp(message))

    def ignore_point(self, message: Any) -> None:
        self.attention.ignore(_pixel(message.point), _stamp(message))

    def search(self, message: Any) -> None:
        self.attention.search(read_crop(message, self._window))

    def release(self) -> None:
        self.attention.hold(None)
        self.attention.ignore(None)
        self.attention.search(None)

    def reset(self) -> None:
        self.attention.reset()
        self._cap, self._earliest = RateCap(), math.inf

    def _target(self, detection: Any, stamp: float | None) -> int | tuple[float, ...]:
        """Its box as x, y, width and height; or our id, if the box is empty."""
        box = detection.bbox
        if box.size_x and box.size_y:
            return _upright(box)
        if not detection.id.strip().isdecimal():
            raise ValueError(f"a detection has an empty box, and its id {detection.id!r} is not one from ~/regions")
        if stamp is not None and stamp < self._earliest:  # as is a latched one, after the node restarts
            raise ValueError(f"the id {detection.id} is from {stamp:.3f}, before the first frame that is remembered")
        return int(detection.id)


def _stamp(message: Any) -> float | None:
    """Zero stands for the latest frame."""
    return seconds(message.header.stamp) or None


def _pixel(point: Any) -> tuple[float, float]:
    if point.z:
        raise ValueError(f"z is {point.z:g}, not 0: give pixels as on ~/focus, and not metres as on ~/gaze")
    return point.x, point.y


def _upright(box: Any) -> tuple[float, ...]:
    """The x, y, width and height that enclose a BoundingBox2D, which may be turned."""
    centre, theta = box.center.position, box.center.theta
    if not (math.isfinite(theta) and box.size_x > 0 and box.size_y > 0):
        raise ValueError(f"a box has the size {box.size_x:g}x{box.size_y:g} and the angle {theta:g}")
    cosine, sine = abs(math.cos(theta)), abs(math.sin(theta))
    width, height = cosine * box.size_x + sine * box.size_y, sine * box.size_x + cosine * box.size_y
    return centre.x - width / 2, centre.y - height / 2, width, height
