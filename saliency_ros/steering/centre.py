"""The preference for the centre of the image."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.observation import Observation

_SIGMA = 0.19  # of each side


def centre_bias(observation: Observation) -> Array | None:
    """1 - g + gG of eq. 4."""
    g = observation.settings.dynamics.center_bias
    return _bias(observation.frame.grid, g) if g else None


@lru_cache(maxsize=4)
def _bias(grid: tuple[int, int], g: float) -> Array:
    rows, columns = (((np.arange(side) + 0.5) / side - 0.5) / _SIGMA for side in grid)
    return (1 - g + g * np.exp(-(rows[:, None] ** 2 + columns**2) / 2)).astype(np.float32)
