"""A warp for the small motions between nearby frames."""

from __future__ import annotations

import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.runtime.jit import kernel


def warped(picture: Array, homography: Array, unseen: Array) -> Array:
    """Return float32 of `picture`'s shape, sampled at where `homography` takes each pixel (x, y, 1).

    What that takes out of the picture has the value of `unseen`.
    """
    out, width = unseen.astype(np.float32), picture.shape[1]
    source = np.ascontiguousarray(picture, np.float32)
    _warp(
        source.ravel(), homography.astype(np.float32), np.empty((2, width), np.float32), np.empty(width, np.int32), out
    )
    return out


@kernel("void(f4[::1], f4[:, ::1], f4[:, ::1], i4[::1], f4[:, ::1])")
def _warp(source: Array, matrix: Array, parts: Array, shifts: Array, out: Array) -> None:
    """Long runs of a row have the same shift in whole pixels, and can then be read with vector instructions."""
    height, width = out.shape
    zero, last_x, last_y, outside = np.float32(0), np.float32(width - 1), np.float32(height - 1), np.int32(len(source))
    rights, downs = parts[0], parts[1]
    for y in range(height):
        row = np.float32(y)
        base_x, base_y = matrix[0, 1] * row + matrix[0, 2], matrix[1, 1] * row + matrix[1, 2]
        per_x, per_y, per_w, base_w = matrix[0, 0], matrix[1, 0], matrix[2, 0], matrix[2, 1] * row + matrix[2, 2]
        for x in range(width):
            column = np.float32(np.int32(x))
            scale = np.float32(1) / (per_w * column + base_w)
            from_x, from_y = (per_x * column + base_x) * scale, (per_y * column + base_y) * scale
            inside = (from_x >= zero) & (from_x < last_x) & (from_y >= zero) & (from_y < last_y)
            left, top = np.int32(from_x), np.int32(from_y)
            rights[x], downs[x] = from_x - np.float32(left), from_y - np.float32(top)
            shifts[x] = np.int32(top * width + left - x) if inside else outside
        start = 0
        while start < width:
            shift, end = shifts[start], start + 1
            while end < width and shifts[np.uint64(end)] == shift:
                end += 1
            if shift != outside:
                above, below = source[start + shift :], source[start + shift + width :]
                right, down, run = rights[start:], downs[start:], out[y, start:]
                for x in range(end - start):
                    upper = above[x] + right[x] * (above[x + 1] - above[x])
                    run[x] = upper + down[x] * (below[x] + right[x] * (below[x + 1] - below[x]) - upper)
            start = end
