"""The search for what looks like an example."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from saliency_ros.appearance.example import FOUND, Example, Match
from saliency_ros.arrays import Array
from saliency_ros.imaging.files import read_image
from saliency_ros.imaging.frame import CELL, check_size
from saliency_ros.imaging.hiding import hidden
from saliency_ros.objects.boxes import Box, centre, iou
from saliency_ros.objects.track import SEEN, Track
from saliency_ros.objects.tracker import Tracker
from saliency_ros.observation import Observation

_LIKELY = 0.15  # the match from which the best place is worth a glance
_GLANCE, _ROAM = 1.0, 2.0  # seconds for which a place that is not found takes the focus, and then leaves it free
_SAME_OBJECT = 0.35  # IoU
_LEAST_SIDE = 4  # pixels
_LEISURE = 12  # frames for each one that is searched, while an object is held
_RESCORE = 1.0  # seconds after which an object other than the best is compared again


def checked_example(crop: Any) -> Array:
    """Return a uint8 copy, BGR or grey."""
    if not isinstance(crop, np.ndarray):
        raise ValueError(f"the example must be a NumPy array, not {type(crop).__name__}")
    if not crop.size:
        raise ValueError(f"the example is empty: its shape is {crop.shape}")
    if crop.ndim < 2 or crop.shape[2:] not in ((), (1,), (3,), (4,)) or crop.dtype != np.uint8:
        raise ValueError(f"the example must be uint8, and BGR or grey, not {crop.dtype} {crop.shape}")
    try:
        check_size(crop.shape[1], len(crop), _LEAST_SIDE)
    except ValueError as error:
        raise ValueError(f"the example is refused: {error}") from error
    return (crop[..., :3] if crop.shape[2:] > (1,) else crop.reshape(crop.shape[:2])).copy()


def read_example(path: str) -> Array | None:
    """Read the image that `search.file` gives, if it gives one."""
    try:
        return checked_example(read_image(Path(path), cv2.IMREAD_ANYCOLOR)) if path else None
    except ValueError as error:
        raise ValueError(f"search.file: {error}") from error


class Search:
    def __init__(self, crop: Array, tracker: Tracker) -> None:
        self._example, self._tracker = Example(crop), tracker
        self._best: Track | None = None
        self._frames, self._doubted_for = 0, 0.0
        self._distracted = False  # by something that is ruled out, which is painted over from then on
        self.start_again()

    def start_again(self) -> None:
        """Look afresh, without waiting for the next scan."""
        if self._best:
            self._best.match = 0.0
        self._example.start_again()
        self._best = None
        self._scored: dict[Track, float] = {}  # when each object was last compared

    def step(self, observation: Observation, saliency: Array, allowed: Array | None, urgent: bool) -> Track | None:
        """Keep each track's `match`. Return the one to look at, if any. Where `allowed` is 0, nothing is looked for.

        A search that cannot move the focus is not `urgent`, and works on fewer frames.
        """
        self._frames += 1
        if not urgent and self._frames % _LEISURE != 1:
            return None
        if self._best and not _is_open(self._best.box, allowed):
            self._distracted = True
            self.start_again()
        tracks = [track for track in self._tracker.tracks if track.ignored_until <= observation.now]
        objects = [track for track in tracks if track.confidence > SEEN]
        if match := self._look(observation, saliency, allowed, [track.box for track in objects]):
            self._take(match, tracks)
        elif self._best not in tracks:
            self._best = None
        self._score_one([track for track in objects if track is not self._best], observation)
        if self._best is None or self._best.match >= FOUND:
            self._doubted_for = 0.0
            return self._best
        # Some place is always the likeliest, and a head that stared at it would never find what is out of view.
        self._doubted_for += observation.elapsed
        return self._best if self._doubted_for % (_GLANCE + _ROAM) < _GLANCE else None

    def _look(
        self, observation: Observation, saliency: Array, allowed: Array | None, objects: list[Box]
    ) -> Match | None:
        frame = observation.frame
        picture = hidden(frame.bgr, allowed) if self._distracted and allowed is not None else frame.bgr
        match = self._example.step(picture, frame.size[0] / frame.source_size[0], objects, saliency)
        if match is None or _is_open(match.box, allowed):
            return match
        if self._distracted or match.score < _LIKELY:
            return match._replace(score=0.0)
        self._distracted = True
        self.start_again()
        return self._look(observation, saliency, allowed, objects)

    def _take(self, match: Match, tracks: list[Track]) -> None:
        """Give the match to the track that is there, or else to a new one."""
        before, self._best = self._best, None
        if before:
            before.match = 0.0
        if match.score < _LIKELY:
            return
        # Of two tracks on one object, the one that users know must win.
        fits = {track: iou(track.box, match.box) for track in tracks}
        there = [track for track, fit in fits.items() if fit > _SAME_OBJECT]
        best = max(there, key=lambda track: fits[track] + track.confidence + track.held, default=None)
        if best is None and before in tracks and not before.held and (before.confidence < SEEN or fits[before]):
            best, before.box = before, match.box  # it was only ever the search's own, or the flow has fallen behind
        self._best = best = best or self._tracker.add(match.box)
        best.match, best.unseen = match.score, 0.0
        if best.objectness < SEEN and not best.held:
            best.box = match.box

    def _score_one(self, objects: list[Track], observation: Observation) -> None:
        """Compare the object that has waited longest, if it is due."""
        self._scored = {track: self._scored.get(track, -math.inf) for track in objects}
        track = min(objects, key=self._scored.__getitem__, default=None)
        if track and observation.now - self._scored[track] > _RESCORE:
            track.match, self._scored[track] = self._example.score(observation.frame.bgr, track.box), observation.now


def _is_open(box: Box, allowed: Array | None) -> bool:
    """Whether the middle of a box, and so the focus that it would draw, is where attention may go."""
    if allowed is None:
        return True
    column, row = (
        min(max(int(at / CELL), 0), side - 1) for at, side in zip(centre(box), allowed.shape[::-1], strict=True)
    )
    return allowed.item(row, column) > 0
