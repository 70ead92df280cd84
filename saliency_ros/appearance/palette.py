"""The colours that make an example what it is."""

from __future__ import annotations

import numpy as np

from saliency_ros.appearance.patches import COLOURS, LEVELS, bell
from saliency_ros.arrays import Array

_SWATCHES = 8
_PRESENCE = 0.25  # the power on a colour's amount: that it is there matters more than how much of it
_LIGHT_PLAY, _HUE_PLAY = 1.0, 0.8  # bins, σ of how a colour differs from one view to the next
_BACKGROUND = 0.3  # a colour with less chance than this of being the object's is not used
_RIM = 2  # samples along the edge of a crop, which are likelier to be background than the rest

# Smaller weights would multiply into subnormal numbers, which are slow.
_GAPS = np.minimum(np.abs(np.subtract.outer(np.arange(LEVELS), np.arange(LEVELS))), 5)
_LIGHTS, _HUES = (np.exp(-0.5 * (_GAPS / play) ** 2).astype(np.float32) for play in (_LIGHT_PLAY, _HUE_PLAY))


def density(colours: Array, weights: Array | None = None) -> Array:
    """For each bin, the share of the samples that are about that colour."""
    counts = np.bincount(colours.ravel(), None if weights is None else weights.ravel(), COLOURS).astype(np.float32)
    cube = _HUES @ (counts / counts.sum()).reshape(LEVELS, LEVELS, LEVELS) @ _HUES
    return (_LIGHTS @ cube.reshape(LEVELS, -1)).ravel()


class Palette:
    """Made from the colour bins of a square patch that the example fills."""

    def __init__(self, colours: Array) -> None:
        middle = bell(len(colours), 0.27)
        rim = np.ones(colours.shape)
        rim[_RIM:-_RIM, _RIM:-_RIM] = 0
        inside = density(colours, middle)[colours]
        self.own: Array = inside / (inside + density(colours, rim)[colours])  # each sample's chance of being object
        self.weights = weights = middle * np.maximum(self.own - _BACKGROUND, 1e-3)
        self.density = density(colours, weights)

        swatches, shares = [], []
        for _ in range(_SWATCHES):  # each takes the commonest colour that the others have left
            commonest = colours.flat[density(colours, weights)[colours].argmax()]
            swatches.append(density(np.array([commonest])))
            taken = weights * np.sqrt(swatches[-1][colours])
            shares.append(taken.sum())
            weights = weights - taken + 1e-9
        self._swatches = np.stack(swatches, 1)
        self._shares = np.array(shares, np.float32) / sum(shares)
        self._amounts = middle.ravel() @ self._swatches[colours.ravel()]
        self.middle = middle

    def cover(self, colours: Array, regions: Array) -> Array:
        """How fully each region of each patch of bins holds the example's colours, 0..1.

        `regions` has a row of weights over a patch's samples for each, and the result is (patches, regions).
        """
        amounts = regions @ self._swatches.take(colours.reshape(len(colours), -1), axis=0)
        return np.minimum(amounts / self._amounts, 1) ** _PRESENCE @ self._shares
