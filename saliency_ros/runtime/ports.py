"""The topics and services that steer the node. The node offers these, and replay looks for them in bags."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

from saliency_ros.runtime.session import Session

IMAGE = "sensor_msgs/msg/Image"
POINT = "geometry_msgs/msg/PointStamped"
DETECTIONS = "vision_msgs/msg/Detection2DArray"
CALL = "std_srvs/srv/Trigger_Event"
COMMANDS = 400  # a depth far above what anyone sends during one frame; Fast DDS keeps no more by default
_EXAMPLES = 4  # so that a bad one does not displace a good one
_REQUEST_RECEIVED = 1  # of a call's four events, the one at which the node acted


class Port(NamedTuple):
    """`accept` applies a message to a session. For a bad one it raises ValueError, and changes nothing.

    `type` is as in `sensor_msgs/msg/Image`; without its package, the node goes without the port. `depth` messages can
    wait while the node is busy: 1 where only the newest matters, and `COMMANDS` where none may be lost.
    """

    type: str
    accept: Callable[[Session, Any], None]
    depth: int = 1


class Service(NamedTuple):
    """A std_srvs/Trigger service, and what it answers."""

    act: Callable[[Session], None]
    reply: str


CAMERA_INFO = Port("sensor_msgs/msg/CameraInfo", Session.camera_info)
SERVICES = {
    "release": Service(Session.release, "Hold, ignores and search ended"),
    "reset": Service(Session.reset, "Memory cleared"),
}


def camera_info_topic(image_topic: str) -> str:
    """Siblings follow the resolved name, so that one remap moves them all."""
    folder, slash, _ = image_topic.rpartition("/")
    return f"{folder}{slash}camera_info"


def inputs(channels: Iterable[str]) -> dict[str, Port]:
    """The steering topics of a node with these channels, by their names under `~/`."""
    return {
        "feedback_gain": Port("std_msgs/msg/Float64", Session.feedback_gain),
        "mask": Port(IMAGE, Session.mask),
        "top_down": Port(IMAGE, Session.top_down),
        **{f"top_down/{name}": Port(IMAGE, partial(Session.top_down, channel=name)) for name in channels},
        "hold": Port(DETECTIONS, Session.hold, COMMANDS),
        "hold/point": Port(POINT, Session.hold_point, COMMANDS),
        "ignore": Port(DETECTIONS, Session.ignore, COMMANDS),
        "ignore/point": Port(POINT, Session.ignore_point, COMMANDS),
        "search": Port(IMAGE, Session.search, _EXAMPLES),
    }


def recorded_calls() -> dict[str, Port]:
    """The topics under `~/` on which a bag holds the calls of `SERVICES`, from Jazzy on."""
    return {f"{name}/_service_event": Port(CALL, partial(_repeat_call, each)) for name, each in SERVICES.items()}


def _repeat_call(service: Service, session: Session, event: Any) -> None:
    if event.info.event_type == _REQUEST_RECEIVED:
        service.act(session)
