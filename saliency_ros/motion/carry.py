"""Maps that stay on their places while the picture moves."""

from __future__ import annotations

import math

import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.runtime.jit import helper, kernel


def carry(maps: Array, offsets: Array | None, unseen: float | None = None) -> Array:
    """Move float32 maps (n, rows, columns) along a field of `Flow`.

    What comes into view gets the value `unseen`, or else that of the nearest border.
    """
    if offsets is None:
        return maps
    moved = np.empty_like(maps)
    _carry(maps, offsets, unseen is not None, unseen or 0.0, moved)
    return moved


@helper
def _nudge(values: Array, down: Array, right: Array, columns: int, moved: Array) -> None:
    """Bilinear interpolation of a flat map, right only for inner cells that move by less than one.

    Those are most, and reading fixed neighbours lets the loop use vector instructions.
    """
    above, level, below = values, values[columns:], values[2 * columns :]
    down, right, moved = down[columns + 1 :], right[columns + 1 :], moved[columns + 1 :]
    zero = np.float32(0)
    for at in range(len(values) - 2 * columns - 2):
        to_left, to_right = max(-right[at], zero), max(right[at], zero)
        stays = np.float32(1) - to_left - to_right
        upper = to_left * above[at] + stays * above[at + 1] + to_right * above[at + 2]
        middle = to_left * level[at] + stays * level[at + 1] + to_right * level[at + 2]
        lower = to_left * below[at] + stays * below[at + 1] + to_right * below[at + 2]
        moved[at] = middle + max(-down[at], zero) * (upper - middle) + max(down[at], zero) * (lower - middle)


@kernel("void(f4[:, :, ::1], f4[:, :, ::1], b1, f4, f4[:, :, ::1])")
def _carry(maps: Array, offsets: Array, fill: bool, unseen: float, moved: Array) -> None:
    count, rows, columns = maps.shape
    zero, one = np.float32(0), np.float32(1)
    for at in range(count):
        _nudge(maps[at].reshape(-1), offsets[0].reshape(-1), offsets[1].reshape(-1), columns, moved[at].reshape(-1))
    for row in range(rows):
        for column in range(columns):
            inner = 0 < row < rows - 1 and 0 < column < columns - 1
            if inner and abs(offsets[0, row, column]) <= one and abs(offsets[1, row, column]) <= one:
                continue
            y, x = np.float32(row) + offsets[0, row, column], np.float32(column) + offsets[1, row, column]
            inside_y, inside_x = min(max(y, zero), np.float32(rows - 1)), min(max(x, zero), np.float32(columns - 1))
            new = min(abs(y - inside_y) + abs(x - inside_x), one) if fill else zero
            # Unsigned indices spare numba its test for negative ones.
            top, left = np.uint32(min(int(inside_y), rows - 2)), np.uint32(min(int(inside_x), columns - 2))
            bottom, beside = np.uint32(top + 1), np.uint32(left + 1)
            down, right = inside_y - np.float32(top), inside_x - np.float32(left)
            for at in range(count):
                upper = maps[at, top, left] + right * (maps[at, top, beside] - maps[at, top, left])
                lower = maps[at, bottom, left] + right * (maps[at, bottom, beside] - maps[at, bottom, left])
                value = upper + down * (lower - upper)
                moved[at, row, column] = value + new * (unseen - value)


class Smoother:
    """A running mean of a map that follows the motion, so that movers leave no trail."""

    def __init__(self) -> None:
        self._mean: Array | None = None

    def add(self, latest: Array, offsets: Array | None, elapsed: float, time_constant: float) -> Array:
        """With no offsets, there is nothing to join this frame to the last, and the mean starts with the next."""
        if offsets is None or time_constant == 0:
            self._mean = None
            return latest
        if self._mean is None:
            self._mean = latest.copy()
        else:
            self._mean = carry(self._mean[None], offsets)[0]
            _blend(self._mean.ravel(), latest.ravel(), math.exp(-elapsed / time_constant))
        return self._mean


@kernel("void(f4[::1], f4[::1], f4)")
def _blend(mean: Array, latest: Array, kept: float) -> None:
    for at in range(len(mean)):
        value = latest[at] + kept * (mean[at] - latest[at])
        # Left to decay, values become subnormal, and arithmetic on those is very slow.
        mean[at] = min(value, np.float32(1)) if value > np.float32(1e-6) else np.float32(0)
