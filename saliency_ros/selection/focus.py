"""The focus: the peak of interest, with hysteresis and a dwell time. Places are (row, column), in cells."""

from __future__ import annotations

import math

import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.objects.appraisal import Appraisal
from saliency_ros.objects.track import Track
from saliency_ros.observation import Observation
from saliency_ros.runtime.jit import helper, kernel
from saliency_ros.selection.offer import Offer
from saliency_ros.selection.wishes import steered

_FOLLOW_REACH = 5  # cells that a target may move against the scene in one frame
_SAME_TARGET = 1.5  # cells


class FocusKeeper:
    def __init__(self) -> None:
        self.place: tuple[float, float] | None = None
        self.track: Track | None = None
        self._dwelt = 0.0

    def follow(self, observation: Observation, saliency: Array) -> None:
        """Move with the target."""
        scene, offsets = observation.scene_flow, observation.memory_flow
        if self.place and scene is not None and offsets is not None:
            row, column = _follow(scene, offsets, saliency, *self.place)
            self.place = (row, column) if row > -1 else None

    def choose(self, interest: Array, offer: Offer, among_objects: bool, observation: Observation) -> None:
        """`interest` must be 0 wherever the focus may not go."""
        rule, steering = observation.settings.focus, offer.steering
        self._dwelt += observation.elapsed
        target = _find(offer, steering.target)
        if target or steering.holding:
            self.place, self.track = (target.place, target.track) if target else (None, None)
            self._dwelt = 0.0
            return
        snap = rule.snap and among_objects
        if own := _find(offer, self.track) if snap else None:
            self.place = self._same_part(own, interest, offer) if observation.settings.feedback.gain > 0 else own.place
            most = _interest_in(own, interest, offer)
        else:
            most = self._settle(self.place, interest, offer, snap, rule.snap) if self.place else 0.0
        if not most:
            self.place = self.track = None
        elif self._dwelt < rule.min_dwell - 1e-6:
            return
        peak = int(interest.argmax())
        # A gain of +1 holds on outright, since the predators at its target swing by more than any margin.
        loyalty = 1 - max(observation.settings.feedback.gain, 0) * among_objects
        if interest.item(peak) * loyalty > (1 + rule.hysteresis) * most or (interest.item(peak) and not most):
            before, track = self.place, self.track
            self._settle(divmod(peak, interest.shape[1]), interest, offer, snap, rule.snap)
            stayed = before and self.place and math.dist(before, self.place) <= _SAME_TARGET
            if not (self.track is track if snap and track else stayed):
                self._dwelt = 0.0

    def _same_part(self, own: Appraisal, interest: Array, offer: Offer) -> tuple[float, float]:
        """A gain that keeps a person keeps the face, however the hands wave."""
        if self.place is None:
            return own.place
        peak = _climb(interest, offer.saliency, *self.place, True)[:2]
        return peak if _under(offer, peak) is own else own.place

    def _settle(
        self, place: tuple[float, float], interest: Array, offer: Offer, to_objects: bool, to_peaks: bool
    ) -> float:
        """Go to a place, or to its object or its saliency peak. Return the interest there."""
        most = 0.0
        if not (to_objects and _under(offer, place)):
            heights = steered(offer.saliency, offer.steering) if offer.steering.graded else offer.saliency
            row, column, most = _climb(interest, heights, *place, to_peaks)
            place = (row, column)
        own = _under(offer, place)
        self.place, self.track = place, own.track if own else None
        if own and to_objects:
            self.place, most = own.place, _interest_in(own, interest, offer)
        return most


def _find(offer: Offer, track: Track | None) -> Appraisal | None:
    return next((each for each in offer.objects if each.track is track), None) if track else None


def _under(offer: Offer, place: tuple[float, float]) -> Appraisal | None:
    owner = offer.owners.item(int(place[0] + 0.5), int(place[1] + 0.5))
    return offer.objects[owner] if owner >= 0 else None


def _interest_in(own: Appraisal, interest: Array, offer: Offer) -> float:
    return _most_owned(interest, offer.owners, offer.objects.index(own))


@kernel("f8(f4[:, ::1], i1[:, ::1], i8)")
def _most_owned(interest: Array, owners: Array, owner: int) -> float:
    most = np.float32(0)
    for y in range(interest.shape[0]):
        for x in range(interest.shape[1]):
            if owners[y, x] == owner:
                most = max(most, interest[y, x])
    return float(most)


@kernel("UniTuple(f8, 2)(f4[:, :, ::1], f4[:, :, ::1], f4[:, ::1], f8, f8)")
def _follow(scene: Array, offsets: Array, stimulus: Array, row: float, column: float) -> tuple[float, float]:
    """Of the cells that came from (row, column), go to the most salient. Return (-1, -1) if it has left the view."""
    rows, columns = stimulus.shape
    y, x = int(row + 0.5), int(column + 0.5)
    new_row, new_column = row - scene[0, y, x], column - scene[1, y, x]
    y, x, best = int(new_row + 0.5), int(new_column + 0.5), -1.0
    for near_y in range(max(y - _FOLLOW_REACH, 0), min(y + _FOLLOW_REACH + 1, rows)):
        for near_x in range(max(x - _FOLLOW_REACH, 0), min(x + _FOLLOW_REACH + 1, columns)):
            to_y, to_x = row - offsets[0, near_y, near_x], column - offsets[1, near_y, near_x]
            if abs(to_y - near_y) < 1 and abs(to_x - near_x) < 1 and stimulus[near_y, near_x] > best:
                best, new_row, new_column = stimulus[near_y, near_x], to_y, to_x
    if -0.5 < new_row < rows - 0.5 and -0.5 < new_column < columns - 0.5:
        return new_row, new_column
    return -1.0, -1.0


@helper
def _vertex(before: float, peak: float, after: float) -> float:
    """Where a parabola through three values peaks, kept well inside the middle one's cell."""
    curve = 2 * peak - before - after
    return min(max(0.5 * (after - before) / curve, -0.45), 0.45) if curve > 0 else 0.0


@kernel("UniTuple(f8, 3)(f4[:, ::1], f4[:, ::1], f8, f8, b1)")
def _climb(interest: Array, stimulus: Array, row: float, column: float, snap: bool) -> tuple[float, float, float]:
    """Return a place, moved uphill to the nearest peak if `snap`, and the most interest met on the way."""
    rows, columns = stimulus.shape
    y, x = int(row + 0.5), int(column + 0.5)
    most = interest[y, x]
    if not snap:
        return row, column, most
    while True:
        from_y, from_x = y, x
        for near_y in range(max(from_y - 1, 0), min(from_y + 2, rows)):
            for near_x in range(max(from_x - 1, 0), min(from_x + 2, columns)):
                most = max(most, interest[near_y, near_x])
                if interest[near_y, near_x] > 0 and stimulus[near_y, near_x] > stimulus[y, x]:
                    y, x = near_y, near_x
        if y == from_y and x == from_x:
            break
    down = _vertex(stimulus[y - 1, x], stimulus[y, x], stimulus[y + 1, x]) if 0 < y < rows - 1 else 0.0
    right = _vertex(stimulus[y, x - 1], stimulus[y, x], stimulus[y, x + 1]) if 0 < x < columns - 1 else 0.0
    return y + down, x + right, most if interest[y, x] > 0 else 0.0
