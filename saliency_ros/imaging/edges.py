"""Where a picture shows anything at all."""

from __future__ import annotations

import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.imaging.filters import spread
from saliency_ros.imaging.frame import CELL, Frame
from saliency_ros.runtime.jit import kernel

_ROUNDING, _CLEAR = 2.0, 3.0  # grey levels: what rounding alone bends by, and what is surely an edge beyond the noise


def near_an_edge(frame: Frame, noise: float) -> Array:
    """On the grid: 0 where the cells nearby are as smooth as noise and vignetting leave them, and 1 by an edge."""
    bends = np.zeros(frame.grid, np.float32)
    _bends(frame.cells, _ROUNDING + 4 * noise / CELL, bends)
    return spread(bends, 2)


@kernel("void(u1[:, :, ::1], f4, f4[:, ::1])")
def _bends(cells: Array, floor: float, bends: Array) -> None:
    """Second differences, which shading does not have."""
    for y in range(len(bends) - 2):
        above, level, below, out = cells[y], cells[y + 1], cells[y + 2], bends[y + 1]
        for x in range(bends.shape[1] - 2):
            most = np.float32(0)
            for colour in range(3):
                around = above[x + 1, colour] + below[x + 1, colour] + level[x, colour] + level[x + 2, colour]
                most = max(most, abs(np.float32(level[x + 1, colour]) - np.float32(around) / np.float32(4)))
            out[x + 1] = min(max((most - floor) / _CLEAR, 0), 1)
