"""How far the camera has moved from where the scene is remembered."""

from __future__ import annotations

import cv2
import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.imaging.frame import CELL
from saliency_ros.imaging.warp import warped
from saliency_ros.motion.flow import Flow

_ALIGNED, _FAR = 0.45, 4.0  # pixels: not worth a warp, and worth moving the memory, which blurs it
_EASING = 0.004  # pixels in a frame
_FROM_MEMORY = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
_CELL_TO_PIXEL = np.array([[CELL, 0, (CELL - 1) / 2], [0, CELL, (CELL - 1) / 2], [0, 0, 1]])


class Pose:
    def __init__(self, size: tuple[int, int]) -> None:
        self._offset = 0.0
        self._to_memory: Array = np.eye(3)
        self._corners = np.array([[[0, 0], [size[0], 0], [0, size[1]], size]], float)

    @property
    def is_aligned(self) -> bool:
        return self._offset < _ALIGNED

    @property
    def is_far(self) -> bool:
        return self._offset > _FAR

    def follow(self, flow: Flow) -> None:
        if not flow.at_rest:
            self._to_memory = self._to_memory @ flow.homography()
            self._offset = cv2.norm(
                cv2.perspectiveTransform(self._corners, self._to_memory), self._corners, cv2.NORM_INF
            )
        elif self._offset:  # errors add up, so the memory is eased onto the frame
            share = max(1 - _EASING / self._offset, 0)
            self._to_memory, self._offset = share * self._to_memory + (1 - share) * np.eye(3), share * self._offset

    def as_remembered(self, grey: Array, memory: Array) -> Array:
        """A picture as the camera saw it then. What has left the view is taken from `memory`."""
        if self.is_aligned:
            return grey
        return cv2.convertScaleAbs(warped(grey, np.linalg.inv(self._to_memory), memory))

    def picture_as_now(self, old: Array, grey: Array) -> Array:
        """A remembered picture as the camera sees it now, as float32. What has come into view is taken from `grey`."""
        return warped(old, self._to_memory, grey)

    def maps_as_now(self, maps: Array) -> Array:
        """The same for maps (n, rows, columns), which are 0 where the view is new."""
        warp = np.linalg.inv(_CELL_TO_PIXEL) @ self._to_memory @ _CELL_TO_PIXEL
        return np.array([cv2.warpPerspective(each, warp, each.shape[::-1], flags=_FROM_MEMORY) for each in maps])
