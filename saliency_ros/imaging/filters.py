"""Small filters as kernels. On maps this small, entering OpenCV's costs several times as much as the work."""

from __future__ import annotations

import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.runtime.jit import kernel

BINOMIAL = np.array([0.25, 0.5, 0.25], np.float32)
BOX = np.full(5, 0.2, np.float32)
_ONES = {radius: np.ones(2 * radius + 1, np.float32) for radius in (1, 2, 3)}


def smooth(values: Array, taps: Array, repeat_border: bool = False) -> Array:
    """Convolve a float32 map with `taps` along both sides. Beyond the border are zeros, unless it is repeated."""
    return _filtered(values, taps, False, repeat_border)


def spread(values: Array, radius: int) -> Array:
    """The most that a float32 map, which is nowhere negative, has within 1 to 3 cells."""
    return _filtered(values, _ONES[radius], True, False)


def _filtered(values: Array, taps: Array, most: bool, repeat_border: bool) -> Array:
    rows, columns = values.shape
    out, room = np.empty_like(values), np.zeros((2, (rows + len(taps)) * (columns + len(taps) - 1)), np.float32)
    _separable(values, taps, most, repeat_border, room, out)
    return out


@kernel("void(f4[:, ::1], f4[::1], b1, b1, f4[:, ::1], f4[:, ::1])")
def _separable(values: Array, taps: Array, most: bool, repeat_border: bool, room: Array, out: Array) -> None:
    """One long loop over the padded rows runs far faster than a short one for each row."""
    rows, columns = values.shape
    reach, source, target = len(taps) // 2, room[0], room[1]
    stride, rim = columns + 2 * reach, reach * repeat_border
    for y in range(-rim, rows + rim):
        row, padded = values[min(max(y, 0), rows - 1)], source[(y + reach) * stride + reach - rim :]
        for x in range(columns + 2 * rim):
            padded[x] = row[np.uint64(min(max(x - rim, 0), columns - 1))]
    for step in (stride, 1):
        for at in range(rows * stride):
            target[at] = 0
        for tap in range(len(taps)):
            shifted, weight = source[tap * step :], taps[tap]
            for at in range(rows * stride):
                target[at] = max(target[at], shifted[at]) if most else target[at] + weight * shifted[at]
        source, target = target, source
    for y in range(rows):
        row = source[y * stride :]
        for x in range(columns):
            out[y, x] = row[x]


def soften(grey: Array) -> Array:
    """A 3x3 binomial blur of a uint8 picture."""
    out = np.empty_like(grey)
    _soften(grey, np.empty(grey.shape[1] + 2, np.uint16), out)
    return out


@kernel("void(u1[:, ::1], u2[::1], u1[:, ::1])")
def _soften(grey: Array, sums: Array, out: Array) -> None:
    height, width = grey.shape
    middle, right = sums[1:], sums[2:]
    for y in range(height):
        above, level, below, row = grey[max(y - 1, 0)], grey[y], grey[min(y + 1, height - 1)], out[y]
        for x in range(width):
            middle[x] = above[x] + below[x] + level[x] + level[x]
        sums[0], sums[width + 1] = sums[1], sums[width]
        for x in range(width):
            row[x] = np.uint16(sums[x] + right[x] + middle[x] + middle[x] + np.uint16(8)) >> np.uint16(4)
