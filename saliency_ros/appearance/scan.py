"""A coarse look over much of a picture, for places that are worth comparing with an example."""

from __future__ import annotations

import math

import cv2
import numpy as np

from saliency_ros.appearance.likeness import Likeness
from saliency_ros.appearance.palette import density
from saliency_ros.appearance.patches import describe, summit
from saliency_ros.arrays import Array

_SAMPLES = 7  # across the example
_FINEST = 2.0  # pixels between samples; bounds the cost for a small example
_SURROUND = 0.8  # how much the example's colours count against a place when they lie around it
_FAINT = 0.3  # of the example's variance; a much fainter pattern is no match, however well it correlates
_RARE = 10  # times commoner in the example than in the scene, for a colour to count half


def scan(picture: Array, area: Array, size: Array, likeness: Likeness, count: int) -> Array:
    """Return up to `count` places of this size in the area, best first. Both are (x, y, width, height) by centres."""
    step = max(math.sqrt(size[0] * size[1]) / _SAMPLES, _FINEST)
    columns, rows = (max(round(side / step), 3) for side in area[2:].tolist())
    width, height = (max(int(side / step / 2) * 2 + 1, 3) for side in size.tolist())
    planes, colours = describe(picture, [area], (rows, columns), edges=False)
    promise = _colour_map(colours[0], likeness, width, height) + _pattern_map(planes[0, 0], likeness, width, height)

    left = promise.copy()
    peaks = []
    for _ in range(count):
        y, x = divmod(int(left.argmax()), columns)
        left[max(y - height // 2, 0) : y + height // 2 + 1, max(x - width // 2, 0) : x + width // 2 + 1] = -np.inf
        across = summit(*promise[y, x - 1 : x + 2].tolist()) if 0 < x < columns - 1 else 0
        down = summit(*promise[y - 1 : y + 2, x].tolist()) if 0 < y < rows - 1 else 0
        peaks.append(((x + across + 0.5) / columns - 0.5, (y + down + 0.5) / rows - 0.5, 0, 0))
    return np.array(peaks) * (area[2], area[3], 0, 0) + (area[0], area[1], size[0], size[1])


def _colour_map(colours: Array, likeness: Likeness, width: int, height: int) -> Array:
    """Blobs of colours that are commoner in the example than in the scene. The best has 1."""
    wanted = likeness.palette.density
    own = (wanted / (wanted + _RARE * density(colours[::3, ::3]) + 0.02)).take(colours)
    middle = cv2.blur(own, (int(0.7 * width) | 1, int(0.7 * height) | 1))
    blobs = cv2.scaleAdd(cv2.blur(own, (2 * width + 1, 2 * height + 1)), -_SURROUND, middle)
    return blobs / (max(float(blobs.max()), 0) + 0.01)


def _pattern_map(brightness: Array, likeness: Likeness, width: int, height: int) -> Array:
    """Normalised correlation with the example's brightness."""
    template = cv2.resize(likeness.brightness, (width, height), interpolation=cv2.INTER_AREA)
    template -= template.sum() / template.size
    spread = math.sqrt(float(np.vdot(template, template)) / template.size) + 0.003
    variance = cv2.blur(brightness * brightness, (width, height)) - cv2.blur(brightness, (width, height)) ** 2
    shared = cv2.filter2D(brightness, -1, template / (spread * template.size))
    return shared / np.sqrt(variance + _FAINT * spread**2)
