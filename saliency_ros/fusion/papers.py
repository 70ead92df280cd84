"""The four fusions that Le Meur compares (section 3.3): sum, global, local and coherent."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from typing import NamedTuple

import cv2
import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.imaging.frame import CELL

_FAINT = 0.02  # a map that stays under this is noise, and is not stretched to the full range
_PEAKS = 8  # K
_INHIBITED_DEGREES = 3.0  # the side of the square around a maximum
# The paper's threshold on the gradient: how far a maximum must rise above the mean of its square, as a share of the
# theoretical maximum. Motion's is small because few things move at the limit of pursuit.
_LEAST_RISE, _LEAST_MOTION_RISE = 0.4, 0.02
_LONE_PEAK = 1 / 3  # what eq. 6, scaled to 0..1, makes of a full peak in one map alone
# Eq. 9 folds from the inside out: colours, then the other still channels, and motion last.
_FOLDED_FIRST = ("red_green", "blue_yellow", "color", "achromatic", "intensity", "orientation", "learned")


def paper_fusion(method: str, channels: Array, names: Sequence[str], weights: Array, pixels_per_degree: float) -> Array:
    """Fuse channels (n, rows, columns) in 0..1 into one map (rows, columns) in 0..1.

    `names` and `weights` have one entry for each channel. `pixels_per_degree` counts the working frame's pixels.
    """
    used = [at for at in sorted(range(len(names)), key=lambda at: _fold_rank(names[at])) if weights[at] > 0]
    if not used:
        return np.zeros_like(channels[0])
    if method == "coherent":
        least = [_LEAST_MOTION_RISE if names[at] == "motion" else _LEAST_RISE for at in used]
        return coherent(channels[used], weights[used], least, _INHIBITED_DEGREES * pixels_per_degree / CELL)
    normalise = _NORMALISERS[method]
    total = sum(weights[at] * normalise(channels[at]) for at in used)
    return np.minimum(total / weights.sum(), 1).astype(np.float32)


def _fold_rank(name: str) -> int:
    return _FOLDED_FIRST.index(name) if name in _FOLDED_FIRST else len(_FOLDED_FIRST) + (name == "motion")


def full_range(values: Array) -> Array:
    """NS."""
    return (values - values.min()) / max(float(np.ptp(values)), _FAINT)


def global_competition(values: Array) -> Array:
    """Weigh a map by (M - m)², where M is its maximum and m the mean of its other local maxima."""
    values = full_range(values)
    summits = (values == cv2.dilate(values, np.ones((3, 3), np.uint8))) & (values > 0.1)
    count, labels = cv2.connectedComponents(summits.astype(np.uint8))
    heights = np.zeros(count)
    heights[labels[summits]] = values[summits]  # a plateau counts once
    others = np.sort(heights[1:])[:-1]
    return values * float(values.max() - (others.mean() if len(others) else 0)) ** 2


def local_competition(values: Array) -> Array:
    """LNLN: each place is excited by its neighbours and inhibited by a wide surround, five times over."""
    values = full_range(values)
    start, side = float(values.max()), max(values.shape)
    for _ in range(5):
        near, far = (cv2.GaussianBlur(values, (0, 0), share * side) for share in (0.02, 0.25))
        values = np.maximum(values + 0.25 * near - 2.25 * far - 0.02, 0)
    return values * (start / 1.25**5)


_NORMALISERS: dict[str, Callable[[Array], Array]] = {
    "sum": full_range,
    "global": global_competition,
    "local": local_competition,
}


def _maxima(values: Array, least_rise: float, reach: int) -> list[tuple[int, int]]:
    """The highest place, and then the steep local maxima by height. Each inhibits those within `reach` cells."""
    rise = values - cv2.blur(values, (2 * reach + 1,) * 2)
    left = values * ((rise >= least_rise) & (values == cv2.dilate(values, None)))
    found = [divmod(int(values.argmax()), values.shape[1])]
    while len(found) < _PEAKS:
        row, column = found[-1]
        left[max(row - reach, 0) : row + reach + 1, max(column - reach, 0) : column + reach + 1] = 0
        if not left.item(best := int(left.argmax())):
            break
        found.append(divmod(best, values.shape[1]))
    return found


def by_nearest_maximum(values: Array, least_rise: float, inhibited_cells: float) -> Array:
    """S / NearestMax of eqs 7 and 8, in 0..1. A map that stays under `least_rise` is divided by that instead."""
    found = _maxima(values, least_rise, max(round(inhibited_cells / 2), 1))
    if len(found) == 1:
        return values / max(values.item(found[0]), least_rise)
    rows, columns = np.array(found).T
    down, across = np.arange(values.shape[0])[:, None, None] - rows, np.arange(values.shape[1])[:, None] - columns
    nearest = (down * down + across * across).argmin(axis=2)
    return np.minimum(values / values[rows, columns][nearest], 1)


class _Operand(NamedTuple):
    values: Array
    weight: float
    least_rise: float


def coherent(channels: Array, weights: Array, least_rises: Sequence[float], inhibited_cells: float) -> Array:
    """Eqs 6 to 9, on channels that are already divided by their theoretical maxima."""

    def pair(*operands: _Operand) -> _Operand:
        one, other = (
            each.weight * by_nearest_maximum(each.values, each.least_rise, inhibited_cells) for each in operands
        )
        return _Operand((one + other + one * other) * _LONE_PEAK, max(each.weight for each in operands), _LONE_PEAK)

    return reduce(pair, map(_Operand, channels, (weights / weights.max()).tolist(), least_rises)).values
