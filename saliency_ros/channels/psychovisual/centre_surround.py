"""Centre-surround (Le Meur, section 3.1.1.2): how far a subband's amplitude exceeds that of its surroundings."""

from __future__ import annotations

from functools import lru_cache

import cv2
import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.imaging.pooling import pool


def centre_surround(bands: Array, centre: float, surround: float) -> Array:
    """Take (bands, 2 * rows, 2 * columns) to (bands, rows, columns), each 0 or more.

    A band is pooled with a Gaussian of σ = `centre` cells, and loses its mean over `ring(surround)`. With mirrored
    borders a symmetric filter is a product in the cosine transform, which is far cheaper than so wide a kernel.
    """
    count, rows, columns = len(bands), bands.shape[1] // 2, bands.shape[2] // 2
    cells = pool(bands.reshape(-1, 2 * columns), 2).reshape(count, rows, columns)
    (down, back_down), (across, back_across) = _transforms(rows, centre), _transforms(columns, centre)
    contrast = down @ cells @ across.T * _less_ring(rows, columns, surround)
    return np.maximum(back_down @ contrast @ back_across.T, 0)


def ring(sigma: float) -> Array:
    """The positive part of a difference of Gaussians whose σ are 4 `sigma` and `sigma`, with sum 1."""
    reach = int(np.ceil(8 * sigma))
    squared = np.add.outer(*[np.arange(-reach, reach + 1.0) ** 2] * 2)
    weights = np.maximum(np.exp(-squared / (32 * sigma**2)) / 16 - np.exp(-squared / (2 * sigma**2)), 0)
    return weights / weights.sum()


def _cosines(side: int, places: Array) -> Array:
    return np.cos(np.pi / side * np.outer(np.arange(side), places))


@lru_cache(maxsize=8)
def _transforms(side: int, sigma: float) -> tuple[Array, Array]:
    """Matrices along one side: the blur and then the cosine transform; and the inverse transform."""
    blur = cv2.sepFilter2D(np.eye(side), -1, np.ones(1), cv2.getGaussianKernel(round(8 * sigma + 1) | 1, sigma))
    basis = _cosines(side, np.arange(side) + 0.5)
    basis /= np.linalg.norm(basis, axis=1, keepdims=True)
    return (basis @ blur).astype(np.float32), basis.T.astype(np.float32)


@lru_cache(maxsize=4)
def _less_ring(rows: int, columns: int, sigma: float) -> Array:
    """The gain at each cosine of taking off the ring's mean."""
    weights = ring(sigma)
    offsets = np.arange(len(weights)) - len(weights) // 2
    return (1 - _cosines(rows, offsets) @ weights @ _cosines(columns, offsets).T).astype(np.float32)
