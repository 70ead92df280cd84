"""Paints over part of a picture, so that what is there has no say in anything."""

from __future__ import annotations

from functools import lru_cache

import cv2
import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.imaging.frame import CELL
from saliency_ros.imaging.pooling import pool


def hidden(bgr: Array, shown: Array) -> Array:
    """Return a copy in which the cells where `shown` is 0 take the colours around them, and so make no edge."""
    if not shown.any():
        return np.zeros_like(bgr)
    nearest, cover = _plan((shown == 0).tobytes(), shown.shape)
    colours = pool(bgr, CELL).reshape(-1, 3)[nearest]
    return cv2.copyTo(cv2.resize(cv2.blur(colours, (5, 5)), bgr.shape[1::-1]), cover, bgr.copy())


@lru_cache(maxsize=2)
def _plan(gone: bytes, grid: tuple[int, ...]) -> tuple[Array, Array]:
    """The index of the nearest shown cell for each, and the pixels to cover."""
    cells = np.frombuffer(gone, np.uint8).reshape(grid)
    labels = cv2.distanceTransformWithLabels(cells, cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL)[1]
    return np.append(0, np.flatnonzero(cells == 0))[labels], cells.repeat(CELL, 0).repeat(CELL, 1)
