"""The psychovisual model's filters in the frequency domain. `f` is in cycles per degree, `theta` in radians."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from saliency_ros.arrays import Array

_CROWN_EDGES = (1.5, 5.7, 14.2)  # crown IV takes all above, which ends at 28.2 on the finest screen
_ORIENTATIONS = (1, 4, 6, 6)
_LUMINANCE, _AREA, _DISTANCE = 100.0, 475.0, 0.81  # cd/m², square degrees, metres


class Subband(NamedTuple):
    crown: int  # from 1
    angle: float
    gain: Array


def achromatic_csf(f: Array, theta: Array) -> Array:
    """Daly's, for contrast."""
    a, b = 0.801 * (1 + 0.7 / _LUMINANCE) ** -0.2, 0.3 * (1 + 100 / _LUMINANCE) ** 0.15

    def shape(f: Array) -> Array:
        f = np.maximum(f, 1e-6)
        low = ((3.23 * (f * f * _AREA) ** -0.3) ** 5 + 1) ** -0.2
        return low * a * 0.9 * f * np.exp(-0.9 * b * f) * np.sqrt(1 + 0.06 * np.exp(0.9 * b * f))

    return 250 * np.minimum(shape(f), shape(f / (0.856 * _DISTANCE**0.14 * (0.11 * np.cos(4 * theta) + 0.89))))


def red_green_csf(f: Array, theta: Array) -> Array:
    return 33 / (1 + (f / 5.52) ** 1.72) * (1 - 0.27 * np.abs(np.sin(2 * theta)))


def blue_yellow_csf(f: Array, theta: Array) -> Array:
    return 5 / (1 + (f / 4.12) ** 1.64) * (1 - 0.24 * np.abs(np.sin(2 * theta)))


def low_pass(f: Array, edge: float) -> Array:
    """A raised cosine that falls from 1 to 0 over two thirds of the edge frequency."""
    return 0.5 + 0.5 * np.cos(np.pi * np.clip(1.5 * f / edge - 1, 0, 1))


def subbands(f: Array, theta: Array, crowns: int) -> list[Subband]:
    """Rings times fans. Four crowns give 17 bands that sum to 1; two give the 5 of a colour component."""
    below = [np.zeros_like(f), *(low_pass(f, edge) for edge in _CROWN_EDGES), np.ones_like(f)]
    bands = []
    for crown, count in enumerate(_ORIENTATIONS[:crowns], start=1):
        for angle in np.arange(count) * np.pi / count:
            apart = np.abs((theta - angle + np.pi / 2) % np.pi - np.pi / 2) * count / np.pi
            fan = 0.5 + 0.5 * np.cos(np.pi * np.minimum(apart, 1)) if count > 1 else 1
            bands.append(Subband(crown, float(angle), (below[crown] - below[crown - 1]) * fan))
    return bands
