"""The camera's noise, measured in each frame."""

from __future__ import annotations

import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.imaging.frame import CELL, Frame, everywhere
from saliency_ros.imaging.pooling import pool
from saliency_ros.runtime.jit import kernel

_LEAST = 1.2  # grey levels; compression hides noise that it then lets through as flicker
_CALM_SHARE = 0.25  # of the picture, taken to show more noise than detail
_ROUGHNESS = 19.0  # that quantile of a run's roughness, under white noise of σ = 1
_DARK, _BRIGHT = 2, 253  # a clipped pixel hides its noise


def measure_noise(frame: Frame, mask: Array | None) -> float:
    """Return σ of a working pixel in grey levels, such that the mean of n of them has σ / √n.

    The cells where `mask` is 0 are left out.
    """
    enlarged = min(CELL / min(frame.cell_size), 2.5)
    # Enlarging smooths the noise of single pixels, but not that of their means.
    picture, scale = (pool(frame.bgr, 2), 2) if enlarged > 1.2 else (frame.bgr, 1)
    shown = everywhere(frame.grid) if mask is None else mask
    counts = np.zeros(1024, np.int32)
    return max(_calm_roughness(picture, shown, counts) / _ROUGHNESS * scale, 1.5 * enlarged * (scale - 1), _LEAST)


@kernel("i8(u1[:, :, ::1], f4[:, ::1], i4[::1])")
def _calm_roughness(bgr: Array, shown: Array, counts: Array) -> int:
    """Immerkaer's 3x3 operator, which cancels shading and straight edges, summed over runs of six green pixels."""
    total, cell = 0, len(bgr) // len(shown)
    for y in range(3, bgr.shape[0] - 1, 16):
        for start in range(0, bgr.shape[1] - 7, 16):
            if shown[y // cell, start // cell] and _DARK < bgr[y, start, 1] < _BRIGHT:
                roughness = left = middle = np.int64(0)
                for x in range(start, start + 8):
                    right = np.int64(bgr[y - 1, x, 1]) + np.int64(bgr[y + 1, x, 1]) - 2 * np.int64(bgr[y, x, 1])
                    roughness += abs(left - 2 * middle + right) * (x > start + 1)
                    left, middle = middle, right
                counts[min(int(roughness), len(counts) - 1)] += 1
                total += 1
    at, below = 0, counts[0]
    while below < _CALM_SHARE * total:
        at += 1
        below += counts[at]
    return at
