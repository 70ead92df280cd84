"""The default fusion: what a place looks like, times how it moves or has changed."""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.channels.stack import Stack
from saliency_ros.imaging.filters import smooth
from saliency_ros.runtime.jit import kernel


class Coefficients(NamedTuple):
    """`python -m tools.training.fusion` fits these on the training sets. docs/model_card.md says how they were set."""

    contrast_share: float = 0.03
    mover_share: float = 1.5
    motion_gain: float = 4.0
    motion_power: float = 0.26
    motion_floor: float = 0.17
    novelty_share: float = 0.3
    noticed_level: float = 0.43


_FITTED = Coefficients()
_MASS = cv2.getGaussianKernel(13, 3.0, cv2.CV_32F).ravel()
_HALF_LEVEL = 0.1  # the raw peak at which the map's own is a half, so that a faint scene stays faint


def fitted(channels: Stack, fit: Coefficients = _FITTED) -> Array:
    """Each channel counts by its role: contrast adds to gaze, and motion or novelty multiplies the sum."""
    change = np.maximum(channels.of_role("motion"), fit.novelty_share * channels.of_role("novelty"))
    # Contrast alone keeps in the map what the network overlooks, and takes over as the network's weight falls.
    contrast, boost, mass, mass_share = 1 - channels.weight_of("gaze") + fit.contrast_share, change, change, 0.0
    if most := change.item(change.argmax()):
        # The middle of the largest mover counts, unless it has a face or the like that counts already.
        mass = smooth(change, _MASS)
        largest, noticed = mass.item(mass.argmax()), mass * channels.of_role("gaze")
        unnoticed = max(1 - noticed.item(noticed.argmax()) / (largest * fit.noticed_level + 1e-12), 0)
        mass_share = unnoticed * fit.mover_share / (largest + fit.motion_floor) ** 2
        boost = np.power(change, fit.motion_power)
    gain, saliency = fit.motion_gain / (most + fit.motion_floor) ** fit.motion_power, np.empty_like(change)
    maps = (channels.of_role("gaze"), channels.of_role("contrast"), change, mass, boost)
    _combine(*maps, contrast, mass_share, gain, saliency)
    return saliency


@kernel("void(f4[:, ::1], f4[:, ::1], f4[:, ::1], f4[:, ::1], f4[:, ::1], f4, f4, f4, f4[:, ::1])")
def _combine(
    gaze: Array,
    contrast: Array,
    change: Array,
    mass: Array,
    boost: Array,
    share: float,
    mass_share: float,
    gain: float,
    out: Array,
) -> None:
    peak = np.float32(0)
    for y in range(out.shape[0]):
        for x in range(out.shape[1]):
            look = gaze[y, x] + share * (contrast[y, x] + change[y, x]) + mass_share * mass[y, x] * mass[y, x]
            out[y, x] = look * (np.float32(1) + gain * boost[y, x])
            peak = max(peak, out[y, x])
    for y in range(out.shape[0]):
        for x in range(out.shape[1]):
            out[y, x] /= peak + np.float32(_HALF_LEVEL)
