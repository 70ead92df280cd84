"""Le Meur's motion channel: relative speed, weighted by its median (eq. 5)."""

from __future__ import annotations

import math

import cv2
import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.imaging.frame import CELL
from saliency_ros.motion.flow import Flow
from saliency_ros.runtime.jit import kernel

_PAPER_RATE = 25.0  # Hz; the median is taken in degrees per frame at this rate, whatever the camera's
# A turning lens moves the rim faster than the middle, by about this share. No affine motion can follow that.
_PERSPECTIVE = 0.25


def motion_contrast(flow: Flow, elapsed: float, pixels_per_degree: float, full_speed: float) -> Array:
    speed = np.empty(flow.total.shape[1:], np.float32)  # as a share of `full_speed`
    moving = _relative_speed(flow.relative, flow.dominant, CELL / pixels_per_degree / elapsed / full_speed, speed)
    if not moving:
        return speed
    median = np.partition(speed.ravel(), speed.size // 2).item(speed.size // 2) if 2 * moving >= speed.size else 0.0
    np.minimum(speed, 1, out=speed)
    if median:
        speed /= 1 + median * full_speed / _PAPER_RATE
    return cv2.GaussianBlur(speed, (3, 3), 0, borderType=cv2.BORDER_CONSTANT)


@kernel("i8(f4[:, :, ::1], f4[:, :, ::1], f4, f4[:, ::1])")
def _relative_speed(relative: Array, dominant: Array, scale: float, speed: Array) -> int:
    """Fill `speed`, and count the cells that move."""
    moving = 0
    for y in range(speed.shape[0]):
        for x in range(speed.shape[1]):
            own = math.sqrt(relative[0, y, x] * relative[0, y, x] + relative[1, y, x] * relative[1, y, x])
            camera = math.sqrt(dominant[0, y, x] * dominant[0, y, x] + dominant[1, y, x] * dominant[1, y, x])
            speed[y, x] = scale * max(own - np.float32(_PERSPECTIVE) * camera, np.float32(0))
            moving += speed[y, x] > 0
    return moving
