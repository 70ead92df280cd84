"""How much a place looks like an example."""

from __future__ import annotations

import cv2
import numpy as np

from saliency_ros.appearance.figure import Figure
from saliency_ros.appearance.palette import Palette
from saliency_ros.appearance.patches import TONES, bell, describe, pooling
from saliency_ros.arrays import Array

_INNER, _MARGIN = 16, 3  # samples across the example, and on each side of it
_SIDE = _INNER + 2 * _MARGIN
_WIDER = np.array([1, 1, _SIDE / _INNER, _SIDE / _INNER])
_POOL = np.pad(pooling(_INNER - 2), ((1, 1), (0, 0)))  # a crop's outermost samples have no edges
_WIDE_POOL = np.pad(_POOL, ((_MARGIN, _MARGIN), (0, 0)))
_AROUND = np.pad(np.zeros((_INNER + 2, _INNER + 2), np.float32), _MARGIN - 1, constant_values=1)
_GROUPS = np.array([[1, 0, 0], [0, 1, 0], [0, 1, 0]] + [[0, 0, 1]] * 7, np.float32)  # brightness, hues, edges
_NOISE = np.array([0.01, 0.01, 0.04], np.float32) ** 2  # in each group, the variance that counts as none

# The weights of the evidence: the example's colours inside the place and around it, and the three groups' patterns.
# Most things share their greys, so without colour the patterns have to carry it.
_IN_COLOUR = np.array([0.6, -0.3]), np.array([0.06, 0.12, 0.3])
_IN_GREY = np.array([0.5, -0.35]), np.array([0.1, 0.0, 0.45])
# For a plain figure, the outline replaces half of the patterns, and colour alone is not enough.
_OUTLINE_WEIGHT, _OUTLINE_DEMAND = 0.55, 0.3
# Evidence against score. Half is what the best place in an unrelated scene reaches in under a tenth of frames.
_EVIDENCE, _SCORE = (-0.3, 0.2, 0.61, 1.1), (0.0, 0.05, 0.5, 1.0)


class Likeness:
    """Made from a uint8 BGR crop, at the sharpness with which pictures will show it. `grey`: neither has colour."""

    def __init__(self, crop: Array, grey: bool = False) -> None:
        self._colour_weights, self._pattern_weights = _IN_GREY if grey else _IN_COLOUR
        height, width = crop.shape[:2]
        planes, colours = describe(crop, [(width / 2, height / 2, width, height)], (_INNER, _INNER))
        self.brightness = planes[0, 0]
        self.palette = Palette(colours[0])
        self._regions = np.stack([np.pad(self.palette.middle, _MARGIN).ravel(), _AROUND.ravel() / _AROUND.sum()])

        own = _POOL.T @ cv2.dilate(self.palette.own, np.ones((3, 3))) @ _POOL
        self._weights = (bell(len(own), 0.4) * (1 + own**2)).ravel()
        self._weights /= self._weights.sum()
        cells = (_POOL.T @ planes[0] @ _POOL).reshape(len(planes[0]), -1)
        cells -= (cells @ self._weights)[:, None]
        self._pattern = cells * self._weights
        self._variance = (cells * self._pattern).sum(1) @ _GROUPS + _NOISE
        self.figure = Figure(planes[0, :TONES], self.palette.weights, _MARGIN)

    def rate(self, picture: Array, places: Array) -> Array:
        """Score places (x, y, width, height), given by their centres, from 0 to 1."""
        planes, colours = describe(picture, places * _WIDER, (_SIDE, _SIDE))
        colour = self.palette.cover(colours, self._regions) @ self._colour_weights
        pattern = self._agreement(planes) @ self._pattern_weights
        if flatness := self.figure.flatness:
            pattern += flatness * (_OUTLINE_WEIGHT * self.figure.fit(planes) - _OUTLINE_DEMAND - pattern / 2)
        return np.interp(colour + pattern, _EVIDENCE, _SCORE)

    def align(self, picture: Array, places: Array) -> Array:
        """For a plain figure, whose outline must fit closely to count, bring each place onto the blob that is in it."""
        if self.figure.plain:
            for _round in range(2):
                planes, _ = describe(picture, places * _WIDER, (_SIDE, _SIDE), edges=False)
                places = self.figure.align(planes, places * _WIDER) / _WIDER
        return places

    def _agreement(self, planes: Array) -> Array:
        """Each patch's correlation with the example, for each group of planes."""
        cells = (_WIDE_POOL.T @ (planes @ _WIDE_POOL)).reshape(*planes.shape[:2], -1)
        variance = (cells**2 @ self._weights - (cells @ self._weights) ** 2) @ _GROUPS + _NOISE
        shared = np.einsum("ijk,jk->ij", cells, self._pattern) @ _GROUPS + _NOISE
        return shared / np.sqrt(variance * self._variance)
