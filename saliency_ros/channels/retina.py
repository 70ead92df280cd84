"""The retinal filter: each finer scale is seen only in a smaller window around the focus."""

from __future__ import annotations

import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.observation import Observation

SCALES = 3


def retinal_windows(observation: Observation) -> Array | None:
    """Return weights (SCALES, rows, columns), finest first, or None if the filter is off.

    Without a focus, the eye rests on the centre.
    """
    grid, radius = observation.frame.grid, observation.settings.retina.reach
    if not radius:
        return None
    row, column = observation.focus or ((grid[0] - 1) / 2, (grid[1] - 1) / 2)
    distance = np.hypot(np.arange(grid[0])[:, None] - row, np.arange(grid[1]) - column) / max(grid)
    reach = radius * 2.0 ** np.arange(SCALES)[:, None, None]
    # A soft rim, since a hard one would itself be a contour.
    return np.clip(1.5 - distance / reach, 0, 1).astype(np.float32)
