"""A mean picture of the scene, and how much each part of it usually changes."""

from __future__ import annotations

import math
from typing import NamedTuple

import cv2
import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.background.cells import (
    ADAPTING,
    AGE,
    BLUE,
    DIFFERS,
    EVIDENCE,
    GREY,
    KNOWN,
    LEARNING,
    RED,
    UNREST,
    fill_rates,
    update_cells,
)
from saliency_ros.background.pixels import FAINTEST, LIGHT, LIMIT, OWN_LIGHT, RATE, SURROUNDINGS, VEIL, compare_pixels
from saliency_ros.background.pose import Pose
from saliency_ros.imaging.filters import BINOMIAL, BOX, smooth, spread
from saliency_ros.imaging.frame import CELL, Frame, shrink
from saliency_ros.imaging.pooling import pool
from saliency_ros.motion.flow import Flow

_TOO_FAST = 60.0  # pixels a second; perspective and blur then change the scene faster than it can be learnt
_PANNING, _ADAPTING_IN_A_PAN = 0.1, 0.6  # pixels a frame, and seconds; small errors of alignment must not add up
_JOLT = 12.0  # pixels in one frame
_PERIOD = 0.05  # seconds; a faster camera's frames are not all compared
_SOLID = 60.0  # evidence that only a thing gives, and no shadow or reflection
_SUDDEN = 4.0  # factor by which evidence may grow from one comparison to the next; a codec's flicker lasts one frame
_SAME_LIGHT, _RELIT = 0.025, 0.03  # a cell's change of brightness; and the share of calm cells that must show more
_WHILES = (0.09, 0.16, 0.12, 0.19)  # seconds over which unrest is measured; uneven, or a rhythm could hide in them
_RISE, _FALL = 0.16, 0.012  # steps of unrest, which make it a high quantile of the last ten seconds or so
_PASSING = 3.0  # evidence of a passer-by, which says nothing of the place
_STILL, _FAST_FALL = 0.2, 0.15  # a place this far under its unrest was crossed, and does not sway
_OVER_UNREST, _OVER_NOISE = 2.2, 2.5  # a difference counts from so many times either
_GUST = 1.3  # times the unrest around a cell, since a gust reaches leaves that had been still
_STRAY, _CALM = 0.5, 3.0  # evidence that a restless area gives anyway, for each grey level of unrest over a calm one's
_EMPTY = 2.6  # evidence, just under that at which the novelty channel shows something
_BLIND = 60.0  # grey levels; where only a greater difference counts, most things would pass unseen
_NEIGHBOURS = np.ones((3, 3), np.uint8)


class Change(NamedTuple):
    evidence: Array  # on the grid: about the number of pixels that differ clearly, up to three times over
    age: Array  # on the grid: the share of `fade` for which the cell has differed
    outline: Array  # uint8 at working size: 1 where a pixel differs
    empty: Array  # on the grid: True where the place surely shows the scene as it has been


class Background:
    def __init__(self) -> None:
        self._scene: _Scene | None = None

    def compare(self, frame: Frame, flow: Flow | None, noise: float, elapsed: float, fade: float) -> Change | None:
        """Without `flow`, the scene is forgotten. What has differed for `fade` seconds is no longer new."""
        if flow is None or flow.drift > _TOO_FAST * max(elapsed, 1 / 30) or flow.reach > _JOLT:
            self._scene = None
            return None
        if self._scene is None:
            self._scene, self._waited = _Scene(frame), _PERIOD
        else:
            self._scene.pose.follow(flow)
            self._waited += elapsed
        if self._waited >= _PERIOD:
            self._change, self._waited = self._scene.compare(frame, flow, noise, self._waited, fade), 0.0
        return self._change


class _Scene:
    def __init__(self, frame: Frame) -> None:
        self.pose = Pose(frame.size)
        self._mean: Array = frame.grey.astype(np.float32)
        self._cells: Array = np.zeros((7, *frame.grid), np.float32)
        self._cells[GREY] = pool(frame.grey, CELL)
        self._given = np.empty((5, *frame.grid), np.float32)
        self._earlier, self._due, self._interval_index = frame.grey, 0.0, 0

    def compare(self, frame: Frame, flow: Flow, noise: float, elapsed: float, fade: float) -> Change:
        if self.pose.is_far:
            self._move_to(frame)
        grey, cells, given = self.pose.as_remembered(frame.grey, self._mean), self._cells, self._given
        # Parts of a thing may look like what is behind it, and must not be learnt for that.
        nearby = spread(cells[EVIDENCE], 1)
        covered = np.maximum(cells[EVIDENCE], spread(nearby, 1) - _SOLID)
        self._due -= elapsed
        if self._due <= 0:
            self._measure_unrest(grey, covered, noise)
        self._measure_light(grey)
        pans = flow.drift >= _PANNING
        usual = 1 - math.exp(-elapsed / (_ADAPTING_IN_A_PAN if pans else ADAPTING))
        fill_rates(cells, covered, elapsed, usual, fade, given[RATE])
        evidence, outline = compare_pixels(grey, self._mean, given, usual, cells[GREY])
        evidence -= self._stray
        update_cells(
            frame.cells, self.pose.is_aligned, given[LIMIT], given[RATE], flow.near_movers, elapsed, evidence, cells
        )
        evidence = np.minimum(cells[EVIDENCE], _SUDDEN * nearby) * flow.usable
        # In a pan the scene is learnt so fast that only the leading part of a mover differs.
        empty = (evidence < _EMPTY) & (cells[KNOWN] >= LEARNING) & (given[LIMIT] <= _BLIND) & (not pans)
        return Change(evidence, cells[AGE] / np.float32(fade), outline, empty)

    def _move_to(self, frame: Frame) -> None:
        self._mean = self.pose.picture_as_now(self._mean, frame.grey)
        self._earlier = cv2.convertScaleAbs(self.pose.picture_as_now(self._earlier, frame.grey))
        self._cells = self.pose.maps_as_now(self._cells)
        self._cells[GREY], self._cells[[BLUE, RED]] = shrink(self._mean, frame.grid[::-1]), np.nan
        self.pose = Pose(frame.size)

    def _measure_unrest(self, grey: Array, covered: Array, noise: float) -> None:
        """Leaves and water change again and again, while a thing that was put down changed once."""
        known, unrest = self._cells[KNOWN], self._cells[UNREST]
        change = pool(cv2.dilate(cv2.absdiff(grey, self._earlier), _NEIGHBOURS), CELL)
        rise = 1 + _RISE / (1 + covered / _PASSING)
        fall = np.where(change < _STILL * unrest, 1 - _FAST_FALL, 1 - _FALL)
        stepped = np.where(change > unrest, np.minimum((unrest + 1) * rise - 1, change), unrest * fall)
        unrest[:] = np.where(known < 1.5 * LEARNING, np.maximum(unrest, change), stepped)
        around = _GUST * smooth(unrest, BOX, repeat_border=True)
        self._given[LIMIT] = FAINTEST + np.maximum(_OVER_UNREST * np.maximum(unrest, around), _OVER_NOISE * noise)
        self._given[SURROUNDINGS] = smooth(self._cells[GREY], BOX, repeat_border=True)
        self._stray = _STRAY * np.maximum(around - _CALM, 0)
        self._earlier, self._due = grey, _WHILES[self._interval_index]
        self._interval_index = (self._interval_index + 1) % len(_WHILES)

    def _measure_light(self, grey: Array) -> None:
        """Its change over a wide area is a median, over more cells than most objects cover."""
        ratios = (pool(grey, CELL) + np.float32(VEIL)) / (self._cells[GREY] + np.float32(VEIL))
        self._given[OWN_LIGHT], self._given[LIGHT] = smooth(ratios, BINOMIAL, repeat_border=True), 1
        changed = self._cells[EVIDENCE] > DIFFERS
        if np.count_nonzero(abs(ratios - 1) > _SAME_LIGHT) > _RELIT * ratios.size + np.count_nonzero(changed):
            sample = ratios[1::3, 1::3].ravel()
            ratios[changed] = np.partition(sample, len(sample) // 2)[len(sample) // 2]
            medians = cv2.medianBlur(np.ascontiguousarray(ratios[::2, ::2]), 5)
            self._given[LIGHT] = cv2.resize(medians, ratios.shape[::-1])
