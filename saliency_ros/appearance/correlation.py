"""A correlation filter that may use only the target's own pixels (after Lukežič et al. 2017, CSR-DCF)."""

from __future__ import annotations

import cv2
import numpy as np

from saliency_ros.arrays import Array

SIDE = 48  # samples across a window
SPAN = 3  # the window's side over the target's
MOVES = np.arange(SIDE) - SIDE // 2  # the target's offset in samples, for each row or column of a response

_HIGHEST = 11  # cycles across the window; leaving out finer detail pools the edges, as the cells of HOG do
_CELLS = 2 * _HIGHEST + 1
_PEAK_WIDTH = 1.4  # samples, σ of the wanted response
_ROUNDS = 2  # of fitting the filter and masking it
_STIFFNESS = 0.5  # of the mean power; keeps weak frequencies from being amplified
_SURELY_OWN = 0.7  # of the highest chance of being the target, from which a cell counts in full
_LEAST_TRUST = 0.15  # in a cell of the box that has the background's colours

_DOWN, _ACROSS = np.arange(-_HIGHEST, _HIGHEST + 1), np.arange(_HIGHEST + 1)
_TWICE = np.where(_ACROSS > 0, 2, 1)  # for the half of the spectrum that is left out


class _Fourier:
    """The low frequencies of planes sampled at these offsets, by two products. At this size that beats an FFT."""

    def __init__(self, offsets: Array, taper: Array | float = 1.0) -> None:
        down, across = (np.exp(-2j * np.pi / SIDE * np.outer(cycles, offsets)) * taper for cycles in (_DOWN, _ACROSS))
        self._down = down.astype(np.complex64)
        self._across = np.ascontiguousarray(across.T, np.complex64).view(np.float32)
        self._back_down = np.ascontiguousarray(self._down.conj().T / _CELLS)
        self._back_across = np.ascontiguousarray((self._across * np.repeat(_TWICE, 2) / _CELLS).T, np.float32)

    def forward(self, planes: Array) -> Array:
        return self._down @ (planes @ self._across).view(np.complex64)

    def back(self, spectra: Array) -> Array:
        return (self._back_down @ spectra).view(np.float32) @ self._back_across


_SAMPLES, _CENTRES = MOVES + 0.5, _DOWN * SIDE / _CELLS
_WINDOW = _Fourier(_SAMPLES, np.minimum(1.5 * np.cos(np.pi * _SAMPLES / SIDE), 1))
_FILTER, _RESPONSE = _Fourier(_CENTRES), _Fourier(MOVES)
_FLAT = _WINDOW.forward(np.ones((SIDE, SIDE), np.float32))
_FLAT /= _FLAT[_HIGHEST, 0]
_WANTED = np.exp(-2 * (np.pi * _PEAK_WIDTH / SIDE) ** 2 * (_DOWN[:, None] ** 2 + _ACROSS**2)).astype(np.float32)
_ELLIPSE = (1 / (1 + (np.hypot(_CENTRES[:, None], _CENTRES) * 2 * SPAN / SIDE) ** 6)).astype(np.float32)


class CorrelationFilter:
    """Takes windows from `spectra_of`."""

    def __init__(self) -> None:
        self._seen: Array = np.zeros((), np.complex64)

    def learn(self, window: Array, offset: tuple[float, float], own: Array, rate: float) -> None:
        """Blend in a window whose target lies (x, y) samples off its centre. The first rate must be 1.

        `own` covers a window around the target, at any resolution, and weighs how surely each part is the target.
        """
        centring = np.exp(2j * np.pi / SIDE * (_DOWN[:, None] * offset[1] + _ACROSS * offset[0]), dtype=np.complex64)
        self._seen = seen = self._seen * (1 - rate) + window * (centring * rate)
        own = cv2.resize(own, (_CELLS, _CELLS)) * _ELLIPSE
        mask = np.minimum(own / (_SURELY_OWN * float(own.max()) + 1e-6), 1) * (1 - _LEAST_TRUST)
        mask += _LEAST_TRUST * _ELLIPSE
        mirrored = seen.conj()
        power = (seen * mirrored).sum(0).real
        gain = 1 / (power + (_STIFFNESS * float(power.sum()) / power.size + 1e-6))

        # ADMM: `free` gives the wanted response, `masked` lies on the target, and their gap pulls them together.
        free = seen * (_WANTED * gain)
        masked = _FILTER.forward(_FILTER.back(free) * mask)
        for _ in range(_ROUNDS - 1):
            free = masked + seen * ((_WANTED - (mirrored * (2 * masked - free)).sum(0)) * gain)
            masked = _FILTER.forward(_FILTER.back(free) * mask)
        peak = float((masked * mirrored).sum((0, 1)).real @ _TWICE) / _CELLS**2
        self._filter = masked.conj() * (1 / (peak + 1e-9))

    def respond(self, window: Array) -> Array:
        """Return (SIDE, SIDE), about 1 where the target is as it was learnt and about 0 elsewhere."""
        return _RESPONSE.back((window * self._filter).sum(0))


def spectra_of(planes: Array) -> Array:
    """The window that a filter takes, from float32 planes (any, SIDE, SIDE). Each plane's mean is left out."""
    spectra = _WINDOW.forward(planes)
    spectra -= spectra[:, _HIGHEST, :1, None] * _FLAT
    return spectra
