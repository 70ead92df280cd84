"""Maps that users give, over the whole view and of any size."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import cv2
import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.imaging.files import read_image
from saliency_ros.imaging.frame import check_size


def checked_map(values: Any, what: str) -> Array:
    """Return a float32 copy whose maximum is 1, or 0 if all of it is."""
    array = np.asarray(values)
    array = array[..., 0] if array.shape[2:] == (1,) else array
    if array.ndim != 2 or array.dtype.kind not in "biuf":
        raise ValueError(f"{what} must be a 2-D array of numbers, not {array.dtype} {array.shape}")
    check_size(array.shape[1], len(array), min_side=1)
    low, high = float(array.min()), float(array.max())
    if not (np.isfinite(low) and np.isfinite(high)):
        raise ValueError(f"{what} holds NaN or infinity")
    if low < 0:
        raise ValueError(f"{what} holds {low:g}, but its values must be 0 or more")
    return (array / np.float64(high or 1)).astype(np.float32)


def _to_grid(values: Array, grid: tuple[int, int]) -> Array:
    """Area means. OpenCV takes them only when neither side grows, so each side goes on its own."""
    values = cv2.resize(values, (values.shape[1], grid[0]), interpolation=cv2.INTER_AREA)
    return cv2.resize(values, grid[::-1], interpolation=cv2.INTER_AREA)


class CameraMap:
    """A map over the whole view, of any size, that is brought to the grid when first needed."""

    def __init__(self, values: Array, is_mask: bool = False) -> None:
        self._values = (values == 0).astype(np.float32) if is_mask else values
        self._is_mask = is_mask
        self._on_grid: Array = np.empty((0, 0), np.float32)

    def on_grid(self, grid: tuple[int, int]) -> Array:
        if self._on_grid.shape != grid:
            means = _to_grid(self._values, grid)
            # A cell is masked if any of its pixels is, so that no focus can fall on one.
            self._on_grid = (means < 1e-7).astype(np.float32) if self._is_mask else means / (means.max() or 1)
        return self._on_grid


def read_map_file(name: str, path: str, is_mask: bool = False) -> CameraMap | None:
    """Read the image that the parameter `name` gives, if it gives one."""
    if not path:
        return None
    try:
        return CameraMap(checked_map(read_image(Path(path), cv2.IMREAD_GRAYSCALE | cv2.IMREAD_ANYDEPTH), path), is_mask)
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from error


def product(*maps: Array | None) -> Array | None:
    """None stands for a map of ones."""
    result = None
    for each in maps:
        if each is not None:
            result = each if result is None else result * each
    return result
