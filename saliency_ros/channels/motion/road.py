"""How near each block is, if it is still; and the plane of the road, under which nothing still can lie."""

from __future__ import annotations

import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.motion.blocks import ERROR, TEXTURE, TRUST_XX, TRUST_XY, TRUST_YY
from saliency_ros.motion.flow import Flow
from saliency_ros.motion.parallax import Parallax
from saliency_ros.runtime.jit import kernel

FAR = 2.0  # cells under the horizon, within which the ground hardly streams
_PINNED = 0.4  # the trust along its line that a block needs
_HALF_MATCHED = 1.0  # a block's error over its texture. What comes fast also grows, and so never matches well
_WIDTH = 3.0  # of the way ahead, to each side, in heights of the camera
_LEAST_BLOCKS = 10


def nearness_of_blocks(flow: Flow, parallax: Parallax) -> Array:
    """Return (2, rows, columns): each block's nearness, as in `parallax.py`, and the trust in that, in 0..1."""
    found = np.empty_like(parallax.lines)
    _nearness(flow.blocks, flow.usable, parallax.lines, parallax.streaming, found)
    return found


def road_slope(nearness: Array, horizon: float, boxes: Array) -> float:
    """The road's nearness for each cell under the horizon, or 0 if it does not show. All are in cells."""
    slopes = np.empty(nearness[0].size, np.float32)
    count = _free_slopes(nearness, horizon, boxes, slopes)
    return max(np.partition(slopes[:count], count // 2).item(count // 2), 0.0) if count >= _LEAST_BLOCKS else 0.0


@kernel("void(f4[:, :, ::1], f4[:, ::1], f4[:, :, ::1], f4[:, :, ::1], f4[:, :, ::1])")
def _nearness(blocks: Array, usable: Array, lines: Array, streaming: Array, found: Array) -> None:
    for y in range(usable.shape[0]):
        for x in range(usable.shape[1]):
            yy, xy, xx = blocks[y, x, TRUST_YY], blocks[y, x, TRUST_XY], blocks[y, x, TRUST_XX]
            line_y, line_x = lines[0, y, x], lines[1, y, x]
            seen_y, seen_x = yy * line_y + xy * line_x, xy * line_y + xx * line_x
            along = seen_y * line_y + seen_x * line_x + np.float32(1e-9)
            trust = along / (line_y * line_y + line_x * line_x + np.float32(1e-6))
            misfit = blocks[y, x, ERROR] / (np.float32(_HALF_MATCHED) * blocks[y, x, TEXTURE] + np.float32(1e-6))
            found[0, y, x] = (seen_y * streaming[0, y, x] + seen_x * streaming[1, y, x]) / along
            found[1, y, x] = trust * (trust > _PINNED) * usable[y, x] / (np.float32(1) + misfit * misfit)


@kernel("i8(f4[:, :, ::1], f8, f8[:, ::1], f4[::1])")
def _free_slopes(nearness: Array, horizon: float, boxes: Array, slopes: Array) -> int:
    """Fill in the slope that each block on the way ahead suggests, unless it is in a box. Return their count."""
    (rows, columns), count = nearness.shape[1:], 0
    for y in range(max(int(horizon + FAR), 0), rows):
        under = y + 0.5 - horizon
        for x in range(max(int(columns / 2 - _WIDTH * under), 0), min(int(columns / 2 + _WIDTH * under), columns)):
            free = nearness[1, y, x] > _PINNED
            for at in range(len(boxes) * free):
                free &= not (boxes[at, 0] < x + 0.5 < boxes[at, 2] and boxes[at, 1] < y + 0.5 < boxes[at, 3])
            if free:
                slopes[count] = nearness[0, y, x] / under
                count += 1
    return count
