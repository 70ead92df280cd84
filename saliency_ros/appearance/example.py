"""Finds what looks like an example crop, a little of the work on each frame."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from saliency_ros.appearance.likeness import Likeness
from saliency_ros.appearance.patches import Box, box_of, place_of, summit
from saliency_ros.appearance.scan import scan
from saliency_ros.arrays import Array
from saliency_ros.imaging.frame import shrink

FOUND = 0.5  # a score of this or more means that the example is there

_ZOOMS = (1.0, 0.73, 1.37, 0.54, 1.85)  # a scan tries one on each frame
_REST, _REST_WHEN_FOUND = 15, 30  # frames between scans
_CANDIDATES = 8  # from each frame of a scan
_OBJECTS = 3  # of the known objects, on each frame of a scan
_FINALISTS = 2
_LEAST_SIDE = 4.0  # pixels
_KEPT_SIDE = 64  # pixels; no more of a crop's detail is ever used
_KEPT_MARGIN = 1 / 16  # of the crop: one sample, since the extent is known no better
_NUDGE, _STRETCH = 0.07, 0.12  # of the size, by which a place is moved and scaled to see if it fits better
_TRIALS = np.array([[0, 0, 0], [-1, 0, 0], [1, 0, 0], [0, -1, 0], [0, 1, 0], [0, 0, -1], [0, 0, 1]], float)
_SALIENCE = 0.3  # the most score that standing out makes up for
_SLIP = 0.05  # a fall in score that suggests that the match has moved


class Match(NamedTuple):
    box: Box
    score: float  # 0..1


class Example:
    """Made from a uint8 BGR or grey crop in source pixels.

    Pictures are uint8 BGR, and boxes are (left, top, right, bottom) in their pixels.
    """

    def __init__(self, crop: Array) -> None:
        self._source_size = np.array(crop.shape[1::-1], float)
        self._grey = crop.ndim == 2
        crop = shrink(crop, (min(crop.shape[1], _KEPT_SIDE), min(crop.shape[0], _KEPT_SIDE)))
        crop = _as_grey(crop) if self._grey else crop
        self._crop = _trim(crop).copy()
        self._source_size *= np.divide(self._crop.shape[1::-1], crop.shape[1::-1])
        self._colour_camera = False
        self._made_for: tuple[object, ...] = ()
        self._scale = 1.0
        self._saliency: Array | None = None
        self._known: Array | None = None
        self._score = 0.0
        self._frames = 0  # since the scan began
        self._turn = 0  # of the objects

    def step(self, picture: Array, scale: float, objects: Sequence[Box], saliency: Array | None = None) -> Match | None:
        """Return the best place known in this frame, or None between scans that found nothing.

        `scale` is the picture's pixels per source pixel, and `objects` are boxes that are worth a try.
        `saliency` is a map in 0..1 over the picture, of any size, which helps to choose between doubtful places.
        """
        self._scale, self._saliency = scale, saliency
        picture = self._prepare(picture)
        if self._frames >= len(_ZOOMS) + (_REST_WHEN_FOUND if self._score >= FOUND else _REST):
            self._frames = 0
        self._frames += 1
        if self._frames <= len(_ZOOMS):
            self._settle(picture, self._candidates(picture, objects), _FINALISTS)
        elif self._known is not None and self._score >= FOUND:
            self._check(picture, self._known)
        else:
            self._known = None
        return None if self._known is None else Match(box_of(self._known), self._score)

    def start_again(self) -> None:
        """Forget the best place, and begin a scan on the next step."""
        self._known, self._score, self._frames = None, 0.0, 0

    def score(self, picture: Array, box: Box) -> float:
        """How much the box looks like the example, from 0 to 1."""
        picture = self._prepare(picture)
        return float(self._likeness.rate(picture, self._likeness.align(picture, place_of(box)[None]))[0])

    def _prepare(self, picture: Array) -> Array:
        """Bring the example to the picture's size, and compare the two in grey if either has no colour."""
        self._colour_camera = self._colour_camera or bool(np.diff(picture[::8, ::8]).any())
        wanted = (self._scale, picture.shape, self._colour_camera)
        if wanted != self._made_for:
            self._made_for, self._known, self._frames = wanted, None, 0
            size = self._source_size * self._scale
            self._size = np.maximum(size * min(1, *(picture.shape[1::-1] / size)), _LEAST_SIDE)
            sharpness = np.minimum(self._size.round(), self._crop.shape[1::-1]).astype(int).tolist()
            crop = cv2.resize(self._crop, sharpness, interpolation=cv2.INTER_AREA)
            grey = self._grey or not self._colour_camera
            self._likeness = Likeness(_as_grey(crop) if grey else crop, grey)
        return _as_grey(picture) if self._grey and self._colour_camera else picture

    def _candidates(self, picture: Array, objects: Sequence[Box]) -> Array:
        height, width = picture.shape[:2]
        size = np.maximum(self._size * _ZOOMS[self._frames - 1], _LEAST_SIDE)
        places = list(scan(picture, place_of((0, 0, width, height)), size, self._likeness, _CANDIDATES))
        for _ in objects[:_OBJECTS]:
            places.append(place_of(objects[self._turn % len(objects)]))
            self._turn += 1
        if self._known is not None:
            places.append(self._known)
        return np.array(places)

    def _check(self, picture: Array, known: Array) -> None:
        score = float(self._likeness.rate(picture, known[None])[0])
        if score < max(self._score - _SLIP, FOUND):
            nearby = scan(picture, known * (1, 1, 4, 4), known[2:], self._likeness, 2)
            self._settle(picture, np.vstack([nearby, known]), 1)
        else:
            self._score = score

    def _settle(self, picture: Array, places: Array, finalists: int) -> None:
        """Fit the best few places more closely, and keep the best of all."""
        places = self._likeness.align(picture, places)
        standings = self._standings(picture, places, self._likeness.rate(picture, places))
        places = places[np.argsort(-standings, kind="stable")[:finalists]]
        trials = _vary(places[:, None], _TRIALS).reshape(-1, 4)
        scores = self._likeness.rate(picture, trials)
        moves = [[summit(row[i], row[0], row[i + 1]) for i in (1, 3, 5)] for row in scores.reshape(-1, 7).tolist()]
        fitted = _vary(places, np.array(moves))
        places, scores = np.vstack([trials, fitted]), np.append(scores, self._likeness.rate(picture, fitted))
        height, width = picture.shape[:2]
        best = self._standings(picture, places, scores).argmax()
        self._known = places[best].clip((0, 0, 2, 2), (width, height, 2 * width, 2 * height))
        self._score = float(scores[best])

    def _standings(self, picture: Array, places: Array, scores: Array) -> Array:
        """What is found comes first, however dull. Of the rest, what stands out is likelier to be a thing at all."""
        if self._saliency is None:
            return scores
        last = np.subtract(self._saliency.shape[::-1], 1)
        columns, rows = (places[:, :2] * (last + 1) / picture.shape[1::-1]).clip(0, last).astype(int).T
        return scores + _SALIENCE * np.where(scores >= FOUND, 1, np.sqrt(self._saliency[rows, columns]))


def _trim(crop: Array) -> Array:
    """Cut a wide margin from around a plain figure, so that the samples go to its outline."""
    figure = Likeness(crop).figure
    if not figure.plain:
        return crop
    extent = (figure.extent + np.array([-1, -1, 1, 1]) * _KEPT_MARGIN).clip(0, 1) * np.tile(crop.shape[1::-1], 2)
    left, top, right, bottom = extent.tolist()
    return crop[int(top) : math.ceil(bottom), int(left) : math.ceil(right)]


def _vary(places: Array, moves: Array) -> Array:
    """Move places across, down and in size, by so many steps."""
    sizes = places[..., 2:]
    return np.concatenate(
        [places[..., :2] + sizes * moves[..., :2] * _NUDGE, sizes * (1 + moves[..., 2:] * _STRETCH)], -1
    )


def _as_grey(picture: Array) -> Array:
    return cv2.cvtColor(picture if picture.ndim == 2 else cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
