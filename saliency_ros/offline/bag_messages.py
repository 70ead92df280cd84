"""Stored bytes become messages, by the standard definitions. A bag's own may be missing, as on Humble, or wrong."""

from __future__ import annotations

from functools import cache
from types import SimpleNamespace
from typing import Any

import zstandard
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from saliency_ros.offline.bag_storage import Record
from saliency_ros.runtime.ports import CALL, CAMERA_INFO

_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
# The fields of vision_msgs 4, from Humble on. rosbags does not know that package.
_VISION_MSGS = {
    "Point2D": "float64 x, float64 y",
    "Pose2D": "vision_msgs/Point2D position, float64 theta",
    "BoundingBox2D": "vision_msgs/Pose2D center, float64 size_x, float64 size_y",
    "ObjectHypothesis": "string class_id, float64 score",
    "ObjectHypothesisWithPose": "vision_msgs/ObjectHypothesis hypothesis, geometry_msgs/PoseWithCovariance pose",
    "Detection2D": (
        "std_msgs/Header header, vision_msgs/ObjectHypothesisWithPose[] results, vision_msgs/BoundingBox2D bbox, "
        "string id"
    ),
    "Detection2DArray": "std_msgs/Header header, vision_msgs/Detection2D[] detections",
}
# A call of a Trigger service, as it is recorded from Jazzy on.
_CALL_PARTS = {
    "Info": "uint8 event_type, builtin_interfaces/Time stamp, uint8[16] client_gid, int64 sequence_number",
    "Request": "uint8 unused",
    "Response": "bool success, string message",
    "Event": "std_srvs/Info info, std_srvs/Request[] request, std_srvs/Response[] response",
}


@cache
def known_types(encoding: str) -> Any:
    """The rosbags type store for `ros1` or `cdr`."""
    if encoding == "ros1":
        return get_typestore(Stores.ROS1_NOETIC)
    store = get_typestore(Stores.ROS2_HUMBLE)
    for package, definitions in (("vision_msgs", _VISION_MSGS), ("std_srvs", _CALL_PARTS)):
        for name, fields in definitions.items():
            store.register(get_types_from_msg(fields.replace(", ", "\n"), f"{package}/msg/{name}"))
    store.register({CALL: store.fielddefs["std_srvs/msg/Event"]})  # the parser takes only names under msg/
    return store


def deserialize(record: Record) -> Any:
    """Return an object with the fields of the ROS message."""
    data, types = record.data, known_types(record.encoding)
    if record.encoding == "ros1":
        message = types.deserialize_ros1(data, record.type)
        if record.type == CAMERA_INFO.type:  # whose D, K, R and P were capitals
            return SimpleNamespace(**{name.lower(): value for name, value in vars(message).items()})
        return message
    if data.startswith(_ZSTD_MAGIC):  # which no CDR does
        data = zstandard.ZstdDecompressor().decompressobj().decompress(data)
    return types.deserialize_cdr(data, record.type)
