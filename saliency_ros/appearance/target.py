"""What a followed target looks like, learnt as it goes."""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np

from saliency_ros.appearance.correlation import MOVES, SIDE, SPAN, CorrelationFilter, spectra_of
from saliency_ros.appearance.patches import COLOURS, TONES, bell, describe, moved, pooling, summit
from saliency_ros.arrays import Array

_INNER = SIDE // SPAN  # samples across the target
_INSIDE = slice((SIDE - _INNER) // 2, (SIDE + _INNER) // 2)
_WINDOW = np.array([1, 1, SPAN, SPAN])
_MIDDLE = bell(_INNER, 0.3)
_AROUND = np.pad(np.zeros((_INNER, _INNER)), _INSIDE.start, constant_values=1 / (SIDE**2 - _INNER**2)).ravel()
_NEAR = np.exp(-0.5 * (MOVES[:, None] ** 2 + MOVES**2) / (0.4 * SIDE) ** 2).astype(np.float32)  # prefers small moves
_COLOUR_SHARE = 0.4  # of the response; the rest is the filter's
_TONE_WEIGHT = 5.0  # makes tones count about as much as edges
_OFF_CENTRE = 4  # samples; a peak further off than this is biased by the window's taper
_NOTHING_NEW = 0.96  # likeness to the last view learnt; learning one view over and over lets small errors add up
_STIR = 0.01  # a change of tones from frame to frame that is only noise

_CLOSE_SIDE = 20  # samples across a close look
_CLOSE = np.array([1, 1, 1.25, 1.25])  # its size over the target's, so that the outline is in it
_SIZE_STEP = 1.08
_STRETCHES = _SIZE_STEP ** np.array([[0, 0, 0, 0], [0, 0, -1, 0], [0, 0, 1, 0], [0, 0, 0, -1], [0, 0, 0, 1]])
_POOL = pooling(_CLOSE_SIDE)
_FOCUS = bell(_CLOSE_SIDE // 2, 0.35).ravel()
_FOCUS /= _FOCUS.max()
_BACKDROP = 0.1  # the weight of a cell that has none of the target's colours

_PLAIN = 0.012  # a spread of tones under this may be a camera's noise
_SPECK, _FAINTEST = 8.0, 0.004  # a speck stands out by this many median deviations, and by at least this much


class Peak(NamedTuple):
    """The likeliest place in a window."""

    place: Array
    response: float  # of the filter and the colours together
    offset: tuple[float, float]  # x and y in samples, from the window's centre
    window: Array
    colours: Array


class Sighting(NamedTuple):
    peak: Peak
    cells: Array
    colours: Array
    pattern: Array  # of length 1, so that a product of two is their correlation
    signs: tuple[float, float, float]  # the pattern's likeness, the colours' likeness, and the response


class Target:
    """Places are (x, y, width, height) by their centres, in the pixels of a uint8 BGR picture."""

    def __init__(self, picture: Array, place: Array) -> None:
        self._filter = CorrelationFilter()
        self._inside: Array = np.zeros(COLOURS, np.float32)
        self._around: Array = np.zeros(COLOURS, np.float32)
        self._learn_window(_centred(picture, place), np.ones((SIDE, SIDE), np.float32), 1.0)
        cells, colours = _look_closely(picture, place[None])
        self.featureless = _is_featureless(cells[0, :TONES])
        self._cells, self._figure = cells[0], np.zeros(len(_FOCUS), np.float32)
        self._learn_pattern(cells[0], colours[0], 1.0)
        self._latest = self._pattern

    def locate(self, picture: Array, place: Array) -> Peak:
        """Look within about the target's size of a place."""
        _, _, _, window, colours = _centred(picture, place)
        own = cv2.blur(self._own.take(colours), (_INNER - 4, _INNER - 4))
        response = cv2.addWeighted(self._filter.respond(window), 1 - _COLOUR_SHARE, own, _COLOUR_SHARE, 0)
        row, column = divmod(int((response * _NEAR)[1:-1, 1:-1].argmax()), SIDE - 2)
        (_, above, _), (left, peak, right), (_, below, _) = response[row : row + 3, column : column + 3].tolist()
        x = column + 1 - SIDE // 2 + summit(left, peak, right)
        y = row + 1 - SIDE // 2 + summit(above, peak, below)
        return Peak(moved(place, x * place[2] / _INNER, y * place[3] / _INNER), peak, (x, y), window, colours)

    def sight(self, picture: Array, start: Array) -> Sighting:
        """Compare the likeliest place near `start` with the target."""
        peak = self.locate(picture, start)
        if max(map(abs, peak.offset)) > _OFF_CENTRE:
            peak = self.locate(picture, peak.place)
        cells, colours = _look_closely(picture, peak.place[None])
        pattern = self._patterns(cells)[0]
        amounts = np.bincount(colours[0, 2:-2, 2:-2].ravel(), _MIDDLE.ravel(), COLOURS).astype(np.float32)
        colour = float(np.sqrt(amounts * self._inside) @ self._own)
        return Sighting(peak, cells[0], colours[0], pattern, (float(pattern @ self._pattern), colour, peak.response))

    def growth(self, picture: Array, sighting: Sighting) -> Array:
        """The factors on width and height that would fit a sighting better."""
        patterns = self._patterns(_look_closely(picture, sighting.peak.place * _STRETCHES[1:])[0])
        # Least squares: how much of the pattern's difference from the target's is what a stretch would cause.
        stretches = (patterns[1::2] - patterns[::2]) / 2
        steps = stretches @ (self._pattern - sighting.signs[0] * sighting.pattern) / ((stretches**2).sum(1) + 1e-3)
        return _SIZE_STEP ** steps.clip(-1, 1)

    def learn(self, picture: Array, sighting: Sighting, before: tuple[Array, Array], rate: float) -> None:
        """Move what is known towards a sighting by `rate`, 0..1.

        `before` is the last picture, and where in it the scene behind the sighting was.
        """
        if float(sighting.pattern @ self._latest) > _NOTHING_NEW:
            return
        self._latest = sighting.pattern
        self._learn_window(sighting.peak, _stirring((picture, sighting.peak.place), before), rate)
        self._learn_pattern(sighting.cells, sighting.colours, rate)

    def _learn_pattern(self, cells: Array, colours: Array, rate: float) -> None:
        self._cells += rate * (cells - self._cells)
        figure = _POOL.T @ cv2.dilate(self._own.take(colours), None) @ _POOL
        self._figure += rate * (figure.ravel() - self._figure)
        self._weights = _FOCUS * (self._figure / (float(self._figure.max()) + 1e-6) + _BACKDROP)
        self._mean = self._weights**2 / float(self._weights @ self._weights)
        self._pattern = self._patterns(self._cells[None])[0]

    def _patterns(self, cells: Array) -> Array:
        cells = (cells - (cells @ self._mean)[..., None]) * self._weights
        cells[:, :TONES] *= _TONE_WEIGHT
        patterns = cells.reshape(len(cells), -1)
        return patterns / np.sqrt((patterns * patterns).sum(1, keepdims=True) + 1e-3)

    def _learn_window(self, peak: Peak, stirring: Array, rate: float) -> None:
        down, across = (np.arange(SIDE) + round(offset) for offset in peak.offset[::-1])
        colours = peak.colours.take(down, 0, mode="clip").take(across, 1, mode="clip")
        weights = (_MIDDLE * stirring[_INSIDE, _INSIDE]).ravel()
        inside = np.bincount(colours[_INSIDE, _INSIDE].ravel(), weights / weights.sum(), COLOURS)
        around = np.bincount(colours.ravel(), _AROUND, COLOURS)
        for known, seen in ((self._inside, inside), (self._around, around)):
            known += rate * (seen.astype(np.float32) - known + 1e-12)  # never decays into slow subnormal numbers
        self._own = self._inside / (self._inside + 2 * self._around + 1e-3)
        self._filter.learn(peak.window, peak.offset, cv2.blur(self._own.take(colours) * stirring, (3, 3)), rate)


def _centred(picture: Array, place: Array) -> Peak:
    planes, colours = describe(picture, (place * _WINDOW)[None], (SIDE, SIDE))
    window = spectra_of(planes[0])
    window[:TONES] *= _TONE_WEIGHT
    return Peak(place, 0.0, (0.0, 0.0), window, colours[0])


def _stirring(*views: tuple[Array, Array]) -> Array:
    """Weights over a window, higher where the scene changed: what keeps still behind a mover is not the mover."""
    now, before = (
        describe(picture, (place * _WINDOW)[None], (SIDE // 2, SIDE // 2), edges=False).planes[0]
        for picture, place in views
    )
    change = cv2.blur(np.abs(now - before).sum(0), (3, 3))
    return cv2.resize(change + (_STIR + cv2.mean(change)[0] / 2), (SIDE, SIDE))


def _look_closely(picture: Array, places: Array) -> tuple[Array, Array]:
    planes, colours = describe(picture, places * _CLOSE, (_CLOSE_SIDE, _CLOSE_SIDE))
    return (_POOL.T @ (planes @ _POOL)).reshape(*planes.shape[:2], -1), colours


def _is_featureless(tones: Array) -> bool:
    deviations = np.abs(tones - np.median(tones, axis=1, keepdims=True))
    speck = deviations.max(1) > np.maximum(_SPECK * np.median(deviations, axis=1), _FAINTEST)
    return bool(tones.std(1).max() < _PLAIN and not speck.any())
