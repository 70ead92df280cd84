"""Keeps a box on a target as it moves, changes size, hides and comes back."""

from __future__ import annotations

import math

import numpy as np

from saliency_ros.appearance.patches import Box, box_of, moved, place_of
from saliency_ros.appearance.target import Sighting, Target
from saliency_ros.arrays import Array

_LEAST_SIDE = 9.0  # pixels; a smaller target is followed with its surroundings
_MEMORY = 1.0  # seconds over which the target's looks are learnt
_LESSON_GAP = 0.06  # seconds; looks change too slowly to be worth learning on each frame of a fast camera
_LONGEST_LESSON = 0.2  # seconds that one frame may stand for
_INERTIA = 0.3  # seconds over which its speed is averaged
_COASTING = 1.0  # seconds in which a hidden target is taken to slow down
_GROWTH = 0.6  # the share of a measured change of size that is believed

_FRESH = 0.8  # no later view is as like the first as that is itself
_MOST_SIGN = 1.25  # of its usual value, so that one strong sign cannot make up for the others
_WEAKEST = 0.2  # the most by which the evidence may exceed its weakest sign
_REGAIN = 0.6  # of the usual evidence, to take a hidden target up
# Less is needed to keep it: the less, the more its evidence has been changing from frame to frame.
_FLICKER, _KEEP = (0.01, 0.05), (0.58, 0.36)
_FLICKER_RATE = 0.15  # for each frame
_UNCHANGED = 0.7  # the least correlation of two views of one bystander
_TIE = 0.1  # likenesses, or evidence, this close cannot be told apart

_SPREAD = 60.0  # pixels a second by which the search for a hidden target widens
_WIDEST = 80.0  # pixels
_AIM_ERROR = 32.0  # pixels, that `look_near` allows for
_STRIDE = 1.5  # of the target's size, between windows that leave no gap
_GOLDEN_TURN = math.pi * (3 - math.sqrt(5))


class Follower:
    """Pictures are uint8 BGR, all of one size, and boxes are (left, top, right, bottom) in their pixels.

    While `visible` is False, `box` is where the target is expected, which may be outside the picture.
    """

    def __init__(self, picture: Array, box: Box) -> None:
        self._place = place_of(np.clip(box, 0, picture.shape[1::-1] * 2).tolist())  # the part that can be seen
        self._place[2:] = np.maximum(self._place[2:], _LEAST_SIDE)
        self._corners = (np.reshape(box, (2, 2)) - self._place[:2]) / self._place[2:]  # of the box, from that place
        self._target = Target(picture, self._place)
        self._usual = _FRESH * np.array(self._target.sight(picture, self._place).signs)
        self._speed = np.zeros(2)  # pixels a second, against the scene
        self._unlearnt = 0.0  # seconds
        self._tries = 0
        self._last_evidence, self._flicker = _MOST_SIGN, _FLICKER[1]
        self._see(picture, self._place)

    @property
    def box(self) -> Box:
        left, top, right, bottom = (self._place[:2] + self._corners * self._place[2:]).ravel().tolist()
        return left, top, right, bottom

    def step(self, picture: Array, shift: tuple[float, float], elapsed: float) -> None:
        """Take the next frame, `elapsed` seconds on, in which the camera's motion moved the scene by (x, y)."""
        self._scene_shift += shift
        self._unseen += elapsed
        self._place[:2] += self._speed * elapsed + shift
        if self._target.featureless:
            self.visible = _in_view(picture, self._place)
        elif self.visible:
            self._follow(picture, elapsed)
        else:
            self._speed *= math.exp(-elapsed / _COASTING)
            self._search(picture)

    def look_near(self, picture: Array, box: Box) -> bool:
        """Take the target up if it is within about 30 pixels of this box. If not, nothing changes."""
        aim = np.concatenate([place_of(box)[:2], self._place[2:]])
        if self._target.featureless:
            found = [aim] if _in_view(picture, aim) else []
        else:
            across, down = (stride * _either_way(round(_AIM_ERROR / stride)) for stride in _STRIDE * aim[2:])
            peaks = [self._target.locate(picture, moved(aim, x, y)) for x in across for y in down]
            peaks.sort(key=lambda peak: -peak.response)
            sightings = [self._target.sight(picture, peak.place) for peak in peaks[:4]]
            enough = max(_REGAIN, *(self._evidence(picture, each) - _TIE for each in sightings))
            found = [each.peak.place for each in sightings if self._evidence(picture, each) >= enough]
        if found:
            self._see(picture, min(found, key=lambda place: math.dist(place, aim)))
        return bool(found)

    def _follow(self, picture: Array, elapsed: float) -> None:
        sighting = self._target.sight(picture, self._place)
        evidence = self._evidence(picture, sighting)
        if evidence < np.interp(self._flicker, _FLICKER, _KEEP) or self._is_bystander(sighting):
            self.visible = False
            self._search(picture)
            return
        self._flicker += _FLICKER_RATE * (abs(evidence - self._last_evidence) - self._flicker)
        self._last_evidence = evidence
        place = sighting.peak.place.copy()
        self._speed += (place[:2] - self._place[:2]) / (elapsed + _INERTIA)
        self._unlearnt += elapsed
        if self._unlearnt >= _LESSON_GAP:
            growth = self._target.growth(picture, sighting)
            growth = (growth * growth.prod()) ** (_GROWTH / 3)  # size changes more readily than shape
            place[2:] = (place[2:] * growth).clip(_LEAST_SIDE, 2 * max(picture.shape))
            rate = 1 - math.exp(-min(self._unlearnt, _LONGEST_LESSON) / _MEMORY)
            self._target.learn(picture, sighting, (self._last_picture, self._back_then(sighting)), rate)
            self._usual += rate * (sighting.signs - self._usual)
            self._unlearnt = 0.0
        self._see(picture, place)

    def _search(self, picture: Array) -> None:
        """Look where it is expected, where it last was in the picture, and on a widening spiral around each."""
        starts = []
        for centre in (self._place, self._last_place):  # a camera that follows the target keeps it in place
            self._tries += 1
            reach = (centre[2:] + min(_SPREAD * self._unseen, _WIDEST)) * math.sqrt(self._tries * math.sqrt(2) % 1)
            turn = self._tries * _GOLDEN_TURN
            starts += [centre, moved(centre, reach[0] * math.cos(turn), reach[1] * math.sin(turn))]
        if _overlap(self._place, self._last_place):
            del starts[2]
        peaks = [self._target.locate(picture, start) for start in starts if _in_view(picture, start)]
        # A bystander may give the best response on every frame, so the next best gets its turn.
        for peak in sorted(peaks, key=lambda peak: -peak.response)[:2]:
            if peak.response < (_REGAIN - _WEAKEST) * self._usual[2]:
                return
            sighting = self._target.sight(picture, peak.place)
            if self._evidence(picture, sighting) >= _REGAIN and not self._is_bystander(sighting):
                self._speed /= 2
                self._see(picture, sighting.peak.place)
                return

    def _evidence(self, picture: Array, sighting: Sighting) -> float:
        """About 1 for the target as it usually looks, and 0 for something else."""
        if not _in_view(picture, sighting.peak.place):
            return 0.0
        pairs = zip(sighting.signs, self._usual.tolist(), strict=True)
        shares = [min(max(sign / max(usual, 1e-6), 0), _MOST_SIGN) for sign, usual in pairs]
        return float(min(math.prod(shares) ** (1 / 3), min(shares) + _WEAKEST))

    def _back_then(self, sighting: Sighting) -> Array:
        """Where the scene at a sighting was, when the target was last seen."""
        return moved(sighting.peak.place, *-self._scene_shift)

    def _is_bystander(self, sighting: Sighting) -> bool:
        """Whether this was there already, beside the target, when that was last seen."""
        then = self._back_then(sighting)
        if _overlap(then, self._last_place) or not _in_view(self._last_picture, then):
            return False
        before = self._target.sight(self._last_picture, then)
        if _overlap(before.peak.place, self._last_place):
            return False
        return float(before.pattern @ sighting.pattern) > max(sighting.signs[0] - _TIE, _UNCHANGED)

    def _see(self, picture: Array, place: Array) -> None:
        self.visible = True
        self._unseen: float = 0.0  # seconds
        self._scene_shift: Array = np.zeros(2)
        self._place, self._last_place, self._last_picture = place.copy(), place, picture.copy()


def _either_way(count: int) -> Array:
    return np.arange(-count, count + 1)


def _in_view(picture: Array, place: Array) -> bool:
    left, top, right, bottom = box_of(place)
    return right > 0 and bottom > 0 and left < picture.shape[1] and top < picture.shape[0]


def _overlap(one: Array, other: Array) -> bool:
    (x, y, _, _), (other_x, other_y, width, height) = one.tolist(), other.tolist()
    return abs(x - other_x) < 0.75 * width and abs(y - other_y) < 0.75 * height
