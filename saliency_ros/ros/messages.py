"""Message types by name, and our values as messages."""

from __future__ import annotations

import copy
from functools import cache
from importlib import import_module
from typing import Any

import cv2
import numpy as np
from cv_bridge import CvBridge
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header

from saliency_ros.arrays import Array
from saliency_ros.imaging import calibration
from saliency_ros.result import Region

_BRIDGE = CvBridge()
_JPEG_QUALITY = 80


@cache
def installed_type(node: Node, topic: str, type_name: str) -> Any:
    """The class of a type such as `std_msgs/msg/Float64`. Without its package: None, and one log line for `topic`."""
    package, folder, name = type_name.split("/")
    try:
        return getattr(import_module(f"{package}.{folder}"), name)
    except ImportError:
        node.get_logger().info(f"{topic} is off, since {package} is not installed")
        return None


class _Bridgeable(np.ndarray):
    """PyPI's cv_bridge calls `tostring`, which NumPy has dropped."""

    tostring = np.ndarray.tobytes


def image_message(image: Array, header: Header) -> Image:
    """Wrap a uint8 BGR or grey picture, or a float32 map."""
    encoding = "bgr8" if image.ndim == 3 else "mono8" if image.itemsize == 1 else "32FC1"
    image = np.ascontiguousarray(image)  # or a crop is copied byte by byte
    # Some builds of cv_bridge assign the bytes, and ROS may then check each in Python. So it gets only one row.
    message = _BRIDGE.cv2_to_imgmsg(image[:1].view(_Bridgeable))
    message.data.frombytes(image[1:].reshape(-1).view(np.uint8))
    # Given the encoding, cv_bridge would check it by type numbers that OpenCV 5 has changed.
    message.header, message.height, message.encoding = header, len(image), encoding
    return message


def jpeg_message(bgr: Array, header: Header) -> CompressedImage:
    """Compress a uint8 BGR picture, and name its format as image_transport does."""
    message = CompressedImage(header=header, format="bgr8; jpeg compressed bgr8")
    message.data.frombytes(cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])[1].tobytes())
    return message


def detections_message(regions: list[Region], header: Header) -> Any:
    """A vision_msgs Detection2DArray, with boxes in source pixels. That package may be missing."""
    from vision_msgs.msg import Detection2D, Detection2DArray, ObjectHypothesis, ObjectHypothesisWithPose

    message = Detection2DArray(header=header)
    for region in regions:
        detection = Detection2D(header=header, id=str(region.id))
        scores = {"salient": region.score, "motion": region.motion, "novelty": region.novelty, "match": region.match}
        detection.results = [
            ObjectHypothesisWithPose(hypothesis=ObjectHypothesis(class_id=name, score=float(score)))
            for name, score in scores.items()
        ]
        box = detection.bbox
        box.center.position.x, box.center.position.y = region.x + region.width / 2, region.y + region.height / 2
        box.size_x, box.size_y = float(region.width), float(region.height)
        message.detections.append(detection)
    return message


def cropped_info(info: CameraInfo | None, size: tuple[int, int], box: tuple[int, ...], header: Header) -> CameraInfo:
    """The camera's own calibration with the crop as its ROI, in unbinned pixels; or, failing one, the ROI alone."""
    if info is None or calibration.image_size(info) != size:
        info = CameraInfo(width=size[0], height=size[1])
    cropped, (across, down) = copy.copy(info), calibration.binning(info)
    cropped.header, cropped.roi = header, copy.copy(info.roi)
    cropped.roi.x_offset += box[0] * across
    cropped.roi.y_offset += box[1] * down
    cropped.roi.width, cropped.roi.height = box[2] * across, box[3] * down
    cropped.roi.do_rectify = info.roi.do_rectify or box[2:] != size
    return cropped
