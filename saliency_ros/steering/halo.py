"""The cells that ignored objects keep from attention."""

from __future__ import annotations

import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.imaging.filters import spread
from saliency_ros.imaging.frame import CELL
from saliency_ros.objects.boxes import Box, cells, share_in

_APART = 0.3  # the most that either of two boxes may lie in the other, for them to be neighbours
_HALO, _SPILL = 1, 3  # cells that are salient because of an object


def unignored(ignored: list[Box], others: list[Box], held: Box | None, grid: tuple[int, int]) -> Array:
    """0 on and around the ignored boxes, and 1 elsewhere.

    A halo gives way to a neighbour, and all gives way to the held object, which may pass in front.
    """
    inside = np.zeros(grid, np.float32)
    for box in ignored:
        inside[cells(box)] = 1
    barred = spread(inside, _HALO)
    for box in others:
        near = [each for each in ignored if _within_reach(box, each)]
        if near and all(share_in(box, each) < _APART and share_in(each, box) < _APART for each in near):
            span = cells(box)
            barred[span] = inside[span]
    if held:
        barred[cells(held)] = 0
    return 1 - barred


def _within_reach(one: Box, other: Box, reach: float = 2 * CELL) -> bool:
    return (
        one[0] - reach < other[2]
        and other[0] - reach < one[2]
        and one[1] - reach < other[3]
        and other[1] - reach < one[3]
    )


def without_spill(saliency: Array, allowed: Array | None) -> Array:
    """Contrast spreads further than the halo. Near an ignored object, only a peak is something in its own right."""
    if allowed is None:
        return saliency
    is_peak, is_clear = saliency >= spread(saliency, _HALO), spread(1 - allowed, _SPILL) == 0
    return saliency * (is_peak | is_clear)
