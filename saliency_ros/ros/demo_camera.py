"""The demo's camera node: a video, a real camera, or the simulated head."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Iterator
from itertools import count

import numpy as np
from geometry_msgs.msg import PointStamped
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from saliency_ros.arrays import Array
from saliency_ros.demo.head import MATRIX, SIZE, Head
from saliency_ros.demo.world import Direction, room
from saliency_ros.imaging.files import DEFAULT_RATE
from saliency_ros.imaging.video import Video
from saliency_ros.ros.messages import image_message
from saliency_ros.runtime.session import seconds


class DemoCamera(Node):
    """Publishes once `ready()`, and sets `finished` after `duration` or at the video's end."""

    def __init__(self, video: Video | None, follow_gaze: bool, duration: float, ready: Callable[[], bool]) -> None:
        super().__init__("camera")
        self.rate = video.rate if video else DEFAULT_RATE
        self.sent, self.finished = 0, False
        self._limit, self._ready = max(round(duration * self.rate), 1), ready
        self._images = self.create_publisher(Image, "~/image", 2)
        self._infos = self.create_publisher(CameraInfo, "~/camera_info", 2)
        self._head = None if video else Head(room())
        self._frames = iter(video or ()) if self._head is None else self._simulate(self._head, follow_gaze)
        self._poses: deque[tuple[float, Direction]] = deque(maxlen=60)
        if follow_gaze:
            self.create_subscription(PointStamped, "saliency/gaze", self._on_gaze, 1)
        self.create_timer(1 / self.rate, self._shoot)

    def _simulate(self, head: Head, follow_gaze: bool) -> Iterator[Array]:
        for index in count():
            time = index / self.rate
            if not follow_gaze:
                head.target = (22 * math.sin(time * 0.6), 3 * math.sin(time))
            head.move(1 / self.rate)
            yield head.view(time)

    def _shoot(self) -> None:
        if self.finished or not (self.sent or (self._ready() and self._images.get_subscription_count())):
            return
        frame = next(self._frames, None) if self.sent < self._limit else None
        if frame is None:
            self.finished = True
            return
        header = Header(stamp=self.get_clock().now().to_msg(), frame_id="camera_optical_frame")
        if self._head:
            self._poses.append((seconds(header.stamp), self._head.pose))
            info = CameraInfo(header=header, width=SIZE[0], height=SIZE[1], distortion_model="plumb_bob", d=[0.0] * 5)
            info.k, info.r, info.p = MATRIX.ravel(), np.eye(3).ravel(), (MATRIX @ np.eye(3, 4)).ravel()
            self._infos.publish(info)
        self._images.publish(image_message(frame, header))
        self.sent += 1

    def _on_gaze(self, gaze: PointStamped) -> None:
        pose = dict(self._poses).get(seconds(gaze.header.stamp))
        if self._head and pose:
            self._head.aim((gaze.point.x, gaze.point.y, gaze.point.z), pose)
