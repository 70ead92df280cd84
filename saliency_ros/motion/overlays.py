"""What is fixed to the camera: a fisheye's black circle, side bars, a caption, a bonnet.

It shows only while the scene moves behind it. A target that the camera follows also stays put, but not at the rim.
"""

from __future__ import annotations

import math

import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.imaging.filters import spread
from saliency_ros.imaging.frame import shrink
from saliency_ros.motion.block_sums import BLOCK
from saliency_ros.motion.blocks import DOWN, RIGHT, TRUST_XX, TRUST_XY, TRUST_YY
from saliency_ros.runtime.jit import kernel

_RIM = 0.16  # of each side
_SCENE_MOVES = 0.3  # pixels, along a direction that the block's texture pins down
_STAYS = 0.3  # share of that under which the block has stayed behind
_STEADY = 0.6  # pixels
_FIXED, _MOST = 1.0, 4.0  # frames of evidence: to count as fixed, and the most that is kept
_DOUBT = 0.25  # frames of evidence that are lost when a block moves: a digit that changes seems to
_COMPANY = 1  # a block alone has stayed by chance
_FRAME = 30  # cells, from which it is more than a caption
_BLACK = 20  # grey levels that a bar or a lens's shadow never exceeds
_BESIDE = 2  # cells: a block that it half covers, and one whose scene was behind it a frame ago


class Overlays:
    def __init__(self, grid: tuple[int, int]) -> None:
        self._evidence = np.zeros(grid, np.float32)
        self._brightest: Array = np.zeros(grid, np.uint8)
        self._free: Array | None = None

    def outside(self, allowed: Array) -> Array:
        """Return `allowed`, but 0 on and beside what is fixed."""
        return allowed if self._free is None else allowed * self._free

    def update(self, coarse: Array, blocks: Array, scene: Array) -> None:
        """Take the frame in grey at any size, and the camera's motion at each cell, as (2, rows, columns) in cells."""
        self._brightest = np.maximum(self._brightest, shrink(coarse, (blocks.shape[1], len(blocks))))
        fixed = np.empty(self._evidence.shape, np.float32)
        count = _weigh(blocks, scene, self._brightest, self._evidence, fixed)
        free = 1 - spread(fixed, _BESIDE) if count else None
        if free is not None and count > _FRAME:  # where it meets the border, it may be too thin to find
            free[[0, -1]] = free[:, [0, -1]] = 0
        self._free = free


@kernel("i8(f4[:, :, ::1], f4[:, :, ::1], u1[:, ::1], f4[:, ::1], f4[:, ::1])")
def _weigh(blocks: Array, scene: Array, brightest: Array, evidence: Array, fixed: Array) -> int:
    rows, columns = evidence.shape
    count = corners = 0
    for corner in range(4):
        corners += brightest[corner // 2 * (rows - 1), corner % 2 * (columns - 1)] < _BLACK
    framed = corners > 2  # one may hold a caption
    for y in range(rows):
        for x in range(columns):
            down, right = BLOCK * scene[0, y, x], BLOCK * scene[1, y, x]
            across, along = (2 * x + 1) / columns - 1, (2 * y + 1) / rows - 1
            # A round image lies in the shorter side's circle. In any other, a car that keeps pace may be out there.
            outside = framed and (across * columns) ** 2 + (along * rows) ** 2 > (0.85 * min(rows, columns)) ** 2
            if down * down + right * right > _SCENE_MOVES**2 and (
                outside or max(abs(across), abs(along)) > 1 - 2 * _RIM
            ):
                yy, xy, xx = blocks[y, x, TRUST_YY], blocks[y, x, TRUST_XY], blocks[y, x, TRUST_XX]
                expected = (yy * down + xy * right) ** 2 + (xy * down + xx * right) ** 2
                down, right = blocks[y, x, DOWN], blocks[y, x, RIGHT]
                own = (yy * down + xy * right) ** 2 + (xy * down + xx * right) ** 2
                # Bars and a lens's shadow are on opposite sides alike, which a shadow in the scene is not.
                if max(brightest[y, x], brightest[y, columns - 1 - x], brightest[rows - 1 - y, x]) < _BLACK:
                    evidence[y, x] = _FIXED
                elif expected > _SCENE_MOVES**2:
                    stays = own < min(_STAYS**2 * expected, _STEADY**2)
                    evidence[y, x] = min(
                        max(evidence[y, x] + (min(math.sqrt(expected), 1) if stays else -_DOUBT), 0), _MOST
                    )
            elif evidence[y, x] > 0:  # at rest, it does no harm, and what stayed may have been no overlay
                evidence[y, x] -= _DOUBT / 2
    for y in range(rows):
        for x in range(columns):
            fixed[y, x] = 0
            if evidence[y, x] >= _FIXED:
                company = -1
                for near_y in range(max(y - 1, 0), min(y + 2, rows)):
                    for near_x in range(max(x - 2, 0), min(x + 3, columns)):
                        company += evidence[near_y, near_x] >= _FIXED
                fixed[y, x] = company >= _COMPANY
                count += company >= _COMPANY
    return count
