"""A change of light between two frames: of exposure, or the rolling bands that mains light gives."""

from __future__ import annotations

import math

import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.runtime.jit import kernel

_LEAST_CHANGE = 0.01  # share of the brightness; block matching is blind to less
_AGREEMENT = 1.2  # times the scatter along a row, that the change must exceed
_VEIL = 4  # grey levels added to both sides of a ratio, so that black has a say of none


def relight(before: list[Array], now: list[Array], shift: Array) -> list[Array]:
    """Return the pyramid `before` under the light of `now`. `shift` is the camera's, as (down, right) in pixels."""
    level = min(2, len(now) - 1)
    gains = np.empty(len(now[level]), np.float32)
    down, right = (round(each / 2**level) for each in shift.tolist())
    if not _row_gains(now[level], before[level], down, right, gains):
        return before
    relit = [np.empty_like(each) for each in before]
    for old, new in zip(before, relit, strict=True):
        _apply(old, gains, new)
    return relit


@kernel("void(u1[:, ::1], f4[::1], u1[:, ::1])")
def _apply(picture: Array, gains: Array, relit: Array) -> None:
    for y in range(len(picture)):
        place = min(max((y + 0.5) * len(gains) / len(picture) - 0.5, 0), len(gains) - 1.001)
        gain = np.float32(gains[int(place)] + (place - int(place)) * (gains[int(place) + 1] - gains[int(place)]))
        for x in range(picture.shape[1]):
            relit[y, x] = np.int32(min(gain * np.float32(picture[y, x]) + np.float32(0.5), np.float32(255)))


@kernel("b1(u1[:, ::1], u1[:, ::1], i8, i8, f4[::1])")
def _row_gains(now: Array, before: Array, down: int, right: int, gains: Array) -> bool:
    """Fill in each row's ratio, by a mean that discounts outliers. Return whether light explains the change."""
    rows, columns = now.shape
    first, last, change, scatter = max(right, 0), min(columns + right, columns), 0.0, 0.0
    for row in range(rows if last > first else 0):
        source = min(max(row, down), rows + down - 1)  # a row that has left the view takes its neighbour's
        if not 0 <= source < rows:
            return False
        old, new = before[source, first:last], now[source - down, first - right : last - right]
        gain, spread, closeness = np.float32(1), np.float32(1e3), np.float32(0)
        for _ in range(3):
            total = weights = closeness = np.float32(0)
            for x in range(len(old)):
                base = np.float32(old[x]) + np.float32(_VEIL)
                ratio = (np.float32(new[x]) + np.float32(_VEIL)) / base
                weight = np.float32(1) / (spread + abs(ratio - gain))
                total, weights, closeness = total + weight * base * ratio, weights + weight * base, closeness + weight
            gain, spread = total / weights, np.float32(_LEAST_CHANGE)
        gains[row] = gain
        change, scatter = change + float(gain - 1) ** 2, scatter + float(len(old) / closeness - spread) ** 2
    return math.sqrt(change) > max(_LEAST_CHANGE * math.sqrt(rows), _AGREEMENT * math.sqrt(scatter))
