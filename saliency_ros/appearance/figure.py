"""An example of one flat colour. Many things share a colour, so it has to be told by its outline."""

from __future__ import annotations

import cv2
import numpy as np

from saliency_ros.appearance.patches import TONES, pooling
from saliency_ros.arrays import Array

_SAME_TONE = 0.02  # the distance in tones within which a colour is flat
_FLAT = (0.5, 0.7)  # the share of the example with that colour, from which it starts to be a figure, and is one
_CONTRAST = (0.06, 0.14)  # the least and most distance in tones from a figure to what counts as its background
_UNBOUNDED = 0.25  # how much a crop without any background is a figure: it may be only a sample of a colour
_MISFIT = 0.018  # the squared difference of two silhouettes over their area; a disc and a square have twice this


class Figure:
    """Made from the example's tones (TONES, side, side), and each sample's weight in the object.

    It is compared with patches of planes that are wider by `margin` on each side. `flatness`, 0..1, says how far to
    trust that.
    """

    def __init__(self, tones: Array, weights: Array, margin: int) -> None:
        samples = tones.reshape(TONES, -1).T
        gaps = np.linalg.norm(samples[::3, None] - samples, axis=2)
        shares = (gaps < _SAME_TONE) @ weights.ravel() / weights.sum()
        self._tone = samples[::3][shares.argmax(), :, None, None]
        others = gaps[shares.argmax()]
        others = others[others > _CONTRAST[0]]
        self._contrast = float(np.clip(np.median(others), *_CONTRAST)) if len(others) else _CONTRAST[1]
        self.flatness = float(np.interp(shares.max(), _FLAT, (0, 1))) * (1 if len(others) else _UNBOUNDED)
        self.plain = self.flatness > 0.5

        silhouette = self._silhouettes(tones[None])
        left, top, width, height = cv2.boundingRect((silhouette[0] > 0.5).astype(np.uint8))
        self.extent = np.array([left, top, left + width, top + height]) / len(weights)  # as shares of the example
        silhouette = np.pad(silhouette, ((0,), (margin,), (margin,)))
        side = silhouette.shape[1]
        self._pool = pooling(side)
        self._shape = self._pool.T @ silhouette @ self._pool
        down, across = (np.indices((side, side)).reshape(2, -1) + 0.5) / side - 0.5
        self._powers = np.stack([across, down, np.ones(side**2)], 1).astype(np.float32)
        self._centre, self._area = self._moments(silhouette)

    def fit(self, planes: Array) -> Array:
        """How well the outline in each patch is the example's, 0..1."""
        shapes = self._pool.T @ self._silhouettes(planes) @ self._pool
        misfit = ((shapes - self._shape) ** 2).sum((1, 2)) / self._shape.sum()
        return 1 / (1 + (misfit / _MISFIT) ** 3)

    def align(self, planes: Array, places: Array) -> Array:
        """Move and scale the patches' places, so that the colour in each has the example's centre and area."""
        centres, areas = self._moments(self._silhouettes(planes))
        zoom = np.sqrt(areas / self._area).clip(0.7, 1.4)
        return np.hstack([places[:, :2] + (centres - self._centre * zoom) * places[:, 2:], places[:, 2:] * zoom])

    def _silhouettes(self, planes: Array) -> Array:
        tones = planes[:, :TONES]
        # The light may differ, so each patch has its own version of the colour.
        near = np.maximum(self._contrast**2 - ((tones - self._tone) ** 2).sum(1, keepdims=True), 0) ** 4
        tone = (tones * near).sum((2, 3), keepdims=True) / (near.sum((2, 3), keepdims=True) + 1e-20)
        gaps = np.sqrt(((tones - tone) ** 2).sum(1))
        return (1.75 - gaps * (2.5 / self._contrast)).clip(0, 1)  # falls from 1 to 0 around half of the contrast

    def _moments(self, silhouettes: Array) -> tuple[Array, Array]:
        sums = silhouettes.reshape(len(silhouettes), -1) @ self._powers
        areas = sums[:, 2:] + 1e-3
        return sums[:, :2] / areas, areas
