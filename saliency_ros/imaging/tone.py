"""Brings 16-bit frames to 8 bits, whether they use 10 bits, 12, or a narrow thermal band."""

from __future__ import annotations

import cv2
import numpy as np

from saliency_ros.arrays import Array

_LEVELS_OF_NOISE = 2.0  # the most grey levels that the sensor's noise is stretched to
_PATIENCE = 150  # frames for which a window must be far too wide before it narrows
_OUTLIERS = 0.03  # share of the picture, at each end, that may be dead pixels or a small hot object
_SAMPLES = 5000  # about as many as are looked at in each frame


class ToneWindow:
    """The span of values that maps to 0..255. It widens at once and narrows rarely, so the picture does not pump."""

    def __init__(self) -> None:
        self._low = self._span = 0.0
        self._least_span = 0.0
        self._wide_for = 0

    def fit(self, reduced: Array, source: Array) -> tuple[float, float]:
        """Return the low end and the span for a frame. `source` is a plane of it before any averaging."""
        self._least_span = self._least_span or _least_span(source)
        low, high = _extremes(reduced, self._least_span)
        fits = self._span > 0 and self._low <= low and high <= self._low + self._span
        self._wide_for = self._wide_for + 1 if high - low < self._span / 4 else 0
        if not fits or self._wide_for > _PATIENCE:
            if not fits and self._span:
                # Leave room for the next excursion too.
                margin = (high - low) / 8
                low, high = low - margin * (low < self._low), high + margin * (high > self._low + self._span)
            self._least_span = _least_span(source)
            self._low, self._span = _window(max(low, 0), min(high, 65535), self._least_span)
            self._wide_for = 0
        return self._low, self._span


def without_stuck_pixels(image: Array, low: float, span: float) -> Array:
    """Give a sample that lies a whole span outside the window its neighbours' median. An object keeps its value."""
    least, most = cv2.minMaxLoc(image.reshape(len(image), -1))[:2]
    if low - span <= least and most <= low + 2 * span:
        return image
    stuck = (image < max(int(low - span), 0)) | (image > min(int(low + 2 * span), 65535))
    return np.where(stuck, cv2.medianBlur(image, 3).reshape(image.shape), image)


def apply_window(image: Array, low: float, span: float) -> Array:
    return cv2.addWeighted(image, 255 / span, image, 0, -255 * low / span, dtype=cv2.CV_8U)


def _extremes(rows: Array, least_span: float) -> tuple[float, float]:
    """The lowest and highest values, but for a few that lie so far out that they would flatten all the rest."""
    # A stride with no factor of 2 or 3 meets every colour of a pixel or a mosaic.
    stride = 6 * round((rows.size / _SAMPLES) ** 0.5 / 6) + 1
    values = np.sort(rows[::stride, ::stride], axis=None, kind="stable")
    spare = int(_OUTLIERS * len(values))
    low, high = float(values[spare]), float(values[-1 - spare])
    reach = max(high - low, least_span)
    first, last = np.searchsorted(values, (low - reach, high + reach))
    return float(values[first]), float(values[last - 1])


def _window(low: float, high: float, least_span: float) -> tuple[float, float]:
    span = max(1.5 * (high - low), least_span)
    for bits in (8, 10, 12, 14, 16):
        top = 2.0**bits - 1
        # A picture that fills much of a common depth is only shifted, and so matches its 8-bit form.
        if high <= top and (span >= top / 2) and (span <= 1.5 * top or bits == 16):
            return 0, top
    return max(0, (low + high - span) / 2), span


def _least_span(plane: Array) -> float:
    """The narrowest window that stretches neither the sensor's noise nor single counts too far."""
    return 255 * max(_noise(plane) / _LEVELS_OF_NOISE, 1)


def _noise(plane: Array) -> float:
    """Estimate σ from second differences along the calmest rows, where the scene adds least."""
    rows = plane[:: max(1, len(plane) // 16)].astype(np.float32)
    bends = np.sort(np.abs(np.diff(rows, 2, axis=1)).reshape(len(rows), -1))
    # The largest tenth may be from dead pixels. For Gaussian noise, the mean of the rest is 1.61 σ.
    roughness = bends[:, : max(bends.shape[1] * 9 // 10, 1)].mean(axis=1)
    return float(np.quantile(roughness, 0.25)) / 1.61
