"""How well a map predicts fixations. docs/evaluation.md defines each figure."""

from __future__ import annotations

from functools import cached_property

import cv2
import numpy as np
from scipy.special import rel_entr

from saliency_ros.arrays import Array

SCORING_WIDTH = 160
HEAT_SIGMA = 0.045  # of the width: Courboulay and Perreira Da Silva, section 2.5.2
CUMULATIVE_COUNTS = (5, 10, 15, 20)
ROC_STEPS = 20
_CUMULATIVE_RADIUS = 0.3 / 11  # of the width: a square of 0.6°, on Le Meur's clips of 11°
_FIXATED = 0.25  # share of the priority map's peak above which the ROC counts a place as fixated
_EPSILON = 2.2e-16


def standardise(values: Array) -> Array:
    spread = values.std()
    return (values - values.mean()) / spread if spread > 1e-7 * np.abs(values).max() else np.zeros_like(values)


def as_density(values: Array) -> Array:
    return values / values.sum() if values.any() else np.full_like(values, 1 / values.size)


def divergence(of: Array, from_: Array) -> float:
    """KL(of | from_) of two densities."""
    return float(rel_entr(of, from_ + _EPSILON).sum())


def area_under_roc(positives: Array, negatives: Array) -> float:
    """The chance that a positive outranks a negative, with ties as a half."""
    ordered = np.sort(negatives)
    below, not_above = (np.searchsorted(ordered, positives, side).mean() for side in ("left", "right"))
    return float((below + not_above) / (2 * len(negatives)))


def scoring_shape(size: tuple[int, ...]) -> tuple[int, int]:
    return max(round(SCORING_WIDTH * size[1] / size[0]), 1), SCORING_WIDTH


def centre_prior(shape: tuple[int, ...]) -> Array:
    rows, columns = ((np.arange(side) + 0.5) / side - 0.5 for side in shape)
    return np.exp(-14 * (rows[:, None] ** 2 + columns**2))


class Scorer:
    """Scores maps of any size against the points (x, y) looked at in one picture. Points outside it are left out."""

    def __init__(self, points: Array, size: tuple[int, ...]) -> None:
        self.shape = scoring_shape(size)
        shares = (np.reshape(points, (-1, 2)) + 0.5) / size
        self.shares = shares[((shares >= 0) & (shares < 1)).all(axis=1)]

    def resized(self, values: Array) -> Array:
        if values.shape == self.shape:
            return values.astype(float, copy=False)
        method = cv2.INTER_AREA if values.shape[1] > SCORING_WIDTH else cv2.INTER_LINEAR
        return cv2.resize(values.astype(float), self.shape[::-1], interpolation=method)

    def _cells(self, shares: Array) -> tuple[Array, Array]:
        return (shares[:, 1] * self.shape[0]).astype(int), (shares[:, 0] * self.shape[1]).astype(int)

    @cached_property
    def priority(self) -> Array:
        """The points' density (Le Meur, section 2.5)."""
        counts = np.zeros(self.shape)
        np.add.at(counts, self._cells(self.shares), 1)
        return as_density(cv2.GaussianBlur(counts, (0, 0), HEAT_SIGMA * SCORING_WIDTH, borderType=cv2.BORDER_CONSTANT))

    def nss(self, values: Array) -> float:
        return float(standardise(self.resized(values))[self._cells(self.shares)].mean())

    def nss_with_prior(self, values: Array) -> float:
        return self.nss(self.resized(values) * centre_prior(self.shape))

    def cc(self, values: Array) -> float:
        """Le Meur's eq. 12."""
        return float((standardise(self.resized(values)) * standardise(self.priority)).mean())

    def kl(self, values: Array) -> float:
        """KL(people | map), as today's benchmarks have it."""
        return divergence(self.priority, as_density(self.resized(values)))

    def kl_le_meur(self, values: Array) -> float:
        """KL(map | people), Le Meur's eq. 13."""
        return divergence(as_density(self.resized(values)), self.priority)

    def auc(self, values: Array) -> float:
        values = self.resized(values)
        return area_under_roc(values[self._cells(self.shares)], values.ravel())

    def shuffled_auc(self, values: Array, other_shares: Array) -> float:
        """The negatives are where people looked in other pictures, so a centre prior gains nothing."""
        values = self.resized(values)
        return area_under_roc(values[self._cells(self.shares)], values[self._cells(other_shares)])

    def roc(self, values: Array) -> Array:
        """Return false-alarm and hit rates, (2, ROC_STEPS), against the thresholded priority map (section 4.5)."""
        values, fixated = self.resized(values), self.priority > _FIXATED * self.priority.max()
        thresholds = np.linspace(values.min(), values.max(), ROC_STEPS)
        groups = (np.sort(values[~fixated]), np.sort(values[fixated]))
        return np.array([1 - np.searchsorted(group, thresholds) / max(len(group), 1) for group in groups])

    @cached_property
    def _peak_rank(self) -> Array:
        """For each place, the number of the first priority peak whose square covers it."""
        reach, left = round(_CUMULATIVE_RADIUS * SCORING_WIDTH), self.priority.copy()
        rank = np.full(self.shape, np.inf)
        for number in range(1, max(CUMULATIVE_COUNTS) + 1):
            row, column = divmod(int(left.argmax()), self.shape[1])
            square = np.s_[max(row - reach, 0) : row + reach + 1, max(column - reach, 0) : column + reach + 1]
            left[square], rank[square] = -1, np.minimum(rank[square], number)
        return rank

    def cumulative(self, values: Array, count: int) -> float:
        """Le Meur's eq. 14: the map's mass around the `count` best places of the priority map, each place once."""
        return float(as_density(self.resized(values))[self._peak_rank <= count].sum())
