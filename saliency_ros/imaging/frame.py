"""The working frame, and the one place where grid cells become source pixels."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cached_property, lru_cache

import cv2
import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.imaging.pooling import pool

CELL = 8  # working pixels along a cell of the grid that all maps share
MIN_SIDE = 16
MAX_PIXELS = 64_000_000
_MIN_CELLS = 4


def check_size(width: int, height: int, min_side: int = MIN_SIDE) -> None:
    if min(width, height) < min_side:
        raise ValueError(f"the image is {width}x{height}, under the minimum of {min_side}x{min_side}")
    if width * height > MAX_PIXELS:
        raise ValueError(f"the image is {width}x{height}, over the limit of {MAX_PIXELS // 10**6} megapixels")


@lru_cache(maxsize=8)
def working_size(width: int, height: int, working_width: int) -> tuple[int, int]:
    """Whole cells, in the source's shape and with the area of a 4:3 frame, so that every shape costs the same."""
    cells = 0.75 * (working_width / CELL) ** 2
    columns, rows = (math.sqrt(cells * ratio) for ratio in (width / height, height / width))
    columns, rows = (min(max(side, _MIN_CELLS), cells / _MIN_CELLS) for side in (columns, rows))
    return round(columns) * CELL, round(rows) * CELL


def pooling_factor(spare: float) -> int:
    """The greatest power of two that does not exceed `spare`, or else 1."""
    return 1 << (int(spare) // 2).bit_length()


def pooled_towards(image: Array, size: tuple[int, int]) -> Array:
    """Shrink to less than twice `size`, from where interpolation misses no pixel."""
    return pool(image, pooling_factor(min(image.shape[1] / size[0], image.shape[0] / size[1])))


def shrink(image: Array, size: tuple[int, int]) -> Array:
    image = pooled_towards(image, size)
    return image if image.shape[1::-1] == size else cv2.resize(image, size)


@lru_cache(maxsize=8)
def everywhere(grid: tuple[int, ...]) -> Array:
    """A float32 map of ones, which all share and none may change."""
    return np.ones(grid, np.float32)


class Frame:
    """A frame at working size, as uint8 BGR, that knows its source.

    `full()` gives the source as uint8 BGR or grey. It reads the caller's buffer, so call it before that is reused.
    """

    def __init__(
        self,
        bgr: Array,
        source_size: tuple[int, int],
        full: Callable[[], Array],
        window: tuple[float, float] | None = None,
    ) -> None:
        self.bgr = bgr
        self.full = full
        self.window = window  # the low end and the span that a 16-bit source was mapped through
        self.source_size = source_size
        self.size = (bgr.shape[1], bgr.shape[0])
        self.grid = (bgr.shape[0] // CELL, bgr.shape[1] // CELL)
        self.cell_size = (source_size[0] / self.grid[1], source_size[1] / self.grid[0])

    @cached_property
    def cells(self) -> Array:
        """The mean colour of each cell."""
        return pool(self.bgr, CELL)

    @cached_property
    def grey(self) -> Array:
        return cv2.cvtColor(self.bgr, cv2.COLOR_BGR2GRAY)

    @cached_property
    def half_grey(self) -> Array:
        return pool(self.grey, 2)

    def replace_pixels(self, bgr: Array) -> Frame:
        """Return a frame of the same source with the working image `bgr`."""
        return Frame(bgr, self.source_size, self.full, self.window)

    def to_source(self, row: float, column: float) -> tuple[float, float]:
        """Return x and y. Whole numbers are the centres of cells and of pixels."""
        x, y = (column + 0.5) * self.cell_size[0] - 0.5, (row + 0.5) * self.cell_size[1] - 0.5
        return min(max(x, 0.0), self.source_size[0] - 1.0), min(max(y, 0.0), self.source_size[1] - 1.0)
