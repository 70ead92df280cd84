#!/usr/bin/env python3
"""A vision node downstream of `saliency`. It checks each fovea crop, ignores what is not red, and holds what is.

It also has the node search for the red thing, which brings the focus back if the hold is lost.
Run it in the saliency node's namespace, and put your own detector in `find_red`.
"""

from __future__ import annotations

import math
from functools import partial

import cv2
import numpy as np
import rclpy
from cv_bridge import CvBridge
from geometry_msgs.msg import Point, PointStamped
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, Image

LEAST_SIDE = 8  # pixels; anything smaller is a speck
# Seconds without red. The node gives up a hidden object after 3, so these lie on either side of that.
HOLD_AGAIN, MOVE_ON = 2.0, 4.0


def find_red(bgr: np.ndarray) -> tuple[int, int, int, int] | None:
    """The x, y, width and height of the largest red patch, if there is one."""
    if bgr.ndim < 3:
        return None
    red = (bgr[..., 2] / 2 > bgr[..., :2].max(axis=2)).astype(np.uint8)
    outlines = cv2.findContours(red, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    box = cv2.boundingRect(max(outlines, key=cv2.contourArea)) if outlines else (0, 0, 0, 0)
    return box if min(box[2:]) >= LEAST_SIDE else None


class LookAtRed(Node):
    def __init__(self) -> None:
        super().__init__("look_at_red")
        self.bridge = CvBridge()
        self.red_at = -math.inf  # the stamp at which red was last seen
        self.hold = self.create_publisher(PointStamped, "saliency/hold/point", 10)
        self.ignore = self.create_publisher(PointStamped, "saliency/ignore/point", 10)
        self.search = self.create_publisher(Image, "saliency/search", 1)
        kinds = {"focus": PointStamped, "fovea/camera_info": CameraInfo, "fovea/image": Image}
        self.latest = dict.fromkeys(kinds)
        for name, kind in kinds.items():
            self.create_subscription(kind, f"saliency/{name}", partial(self.on_message, name), 1)

    def on_message(self, name: str, message: PointStamped | CameraInfo | Image) -> None:
        self.latest[name] = message
        # A command that is sent before the node listens would be lost.
        heard = all(each.get_subscription_count() for each in (self.hold, self.ignore, self.search))
        if heard and all(each and each.header == message.header for each in self.latest.values()):
            self.on_look(*self.latest.values())

    def on_look(self, focus: PointStamped, info: CameraInfo, crop: Image) -> None:
        """Each command keeps its frame's header, so the detector may take its time."""
        now = focus.header.stamp.sec + focus.header.stamp.nanosec / 1e9
        unseen = abs(now - self.red_at)  # stamps jump back when a bag loops
        bgr = self.bridge.imgmsg_to_cv2(crop)
        box = find_red(bgr)
        if box is None:
            if unseen > MOVE_ON:
                self.ignore.publish(focus)
            return
        x, y, width, height = box
        # These offsets are right for a camera with no binning or ROI of its own.
        centre = Point(x=info.roi.x_offset + x + width / 2, y=info.roi.y_offset + y + height / 2)
        if unseen > HOLD_AGAIN:
            self.hold.publish(PointStamped(header=focus.header, point=centre))
            patch = bgr[y : y + height, x : x + width].tobytes()
            self.search.publish(Image(width=width, height=height, step=3 * width, encoding="bgr8", data=patch))
            self.get_logger().info(f"Red near {centre.x:.0f}, {centre.y:.0f}")
        self.red_at = now


if __name__ == "__main__":
    rclpy.init()
    try:  # noqa: SIM105
        rclpy.spin(LookAtRed())
    except (KeyboardInterrupt, ExternalShutdownException):
        pass
