"""Splits a colour component into the amplitudes |R| of its subbands, in units of the visibility threshold."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.channels.psychovisual.subbands import subbands
from saliency_ros.runtime.jit import kernel

STRIDE = 4  # working pixels for each sample of |R|
_MARGIN = 8  # mirrored pixels, so that opposite borders do not meet
_LEAST_GAIN = 1e-3  # frequencies that a band passes less than this are left out of it


class _Plan(NamedTuple):
    """How one band is cut from the spectrum, and folded into a smaller one."""

    runs: Array  # see `_runs`
    gain: Array
    shape: tuple[int, int]  # of the folded spectrum
    stride: int  # working pixels for each sample of its inverse


class Decomposition:
    """Each oriented band is taken from one half of the spectrum. The modulus of its inverse is then the envelope,
    which is smooth, so the spectrum is folded and inverted at a fraction of the size."""

    def __init__(
        self, shape: tuple[int, int], pixels_per_degree: float, csf: Callable[..., Array], crowns: int
    ) -> None:
        self._shape = shape
        rows, columns = (STRIDE * cv2.getOptimalDFTSize((side + 2 * _MARGIN) // STRIDE) for side in shape)
        self._padding = (_MARGIN, rows - shape[0] - _MARGIN, _MARGIN, columns - shape[1] - _MARGIN)
        down, right = np.meshgrid(np.fft.fftfreq(rows), np.fft.fftfreq(columns), indexing="ij")
        f, theta = np.hypot(down, right) * pixels_per_degree, np.arctan2(down, right)
        sensitivity = csf(f, theta) * (f > 0) / (rows * columns)
        bands = subbands(f, theta, crowns)
        self.crowns = np.array([band.crown for band in bands])
        self._plans = []
        for band in bands:
            stride = STRIDE // 2 if band.crown == 3 else STRIDE
            half = 2 * (np.cos(theta - band.angle) > 0) if band.crown > 1 else 1
            y, x = np.nonzero(band.gain * half > _LEAST_GAIN)
            # The phase ramp puts each sample in the middle of the pixels that it stands for.
            centred = np.exp(1j * np.pi * (stride - 1) * (down[y, x] + right[y, x]))
            gain = ((band.gain * half * sensitivity)[y, x] * centred).astype(np.complex64)
            small = (rows // stride, columns // stride)
            runs = _runs(y * columns + x, y % small[0] * small[1] + x % small[1])
            self._plans.append(_Plan(runs, gain, small, stride))
        # The RMS amplitude that white noise of σ = 1 leaves in each band.
        self._noise_gains = [float(np.linalg.norm(plan.gain)) * (rows * columns) ** 0.5 for plan in self._plans]

    def amplitudes(self, component: Array, noise: float = 0.0) -> Array:
        """Return (bands, rows / STRIDE, columns / STRIDE), less what white noise of σ = `noise` leaves in each band."""
        packed = cv2.dft(cv2.copyMakeBorder(component, *self._padding, cv2.BORDER_REFLECT))
        spectrum = np.empty(packed.shape, np.complex64)
        _unpack(packed, spectrum)
        result = np.empty((len(self._plans), *(side // STRIDE for side in self._shape)), np.float32)
        for plan, noise_gain, amplitude in zip(self._plans, self._noise_gains, result, strict=True):
            folded = np.zeros((*plan.shape, 2), np.float32)
            _fold(spectrum.ravel(), plan.runs, plan.gain, folded.view(np.complex64).ravel())
            _envelope(cv2.idft(folded, folded), plan.stride, noise * noise_gain, amplitude)
        return result


def _runs(sources: Array, targets: Array) -> Array:
    """A row for each stretch in which both indices count up by one: source, target, place in the list, length."""
    starts = np.flatnonzero((np.diff(sources, prepend=-2) != 1) | (np.diff(targets, prepend=-2) != 1))
    return np.stack([sources[starts], targets[starts], starts, np.diff(starts, append=len(sources))], 1).astype("u4")


@kernel("void(f4[:, ::1], c8[:, ::1])")
def _unpack(packed: Array, spectrum: Array) -> None:
    """From OpenCV's packed half spectrum (CCS) of even sides to the whole. Its own unpacking costs three transforms."""
    rows, columns = packed.shape
    half = columns // 2
    for y in range(rows):
        source, own, opposite = packed[y], spectrum[y], spectrum[-y]
        for x in range(1, half):
            own[x] = complex(source[2 * x - 1], source[2 * x])
        for x in range(1, half):
            opposite[columns - x] = complex(source[2 * x - 1], -source[2 * x])
    for x, stored in ((0, 0), (half, columns - 1)):  # these two are packed down their columns
        spectrum[0, x], spectrum[rows // 2, x] = packed[0, stored], packed[rows - 1, stored]
        for y in range(1, rows // 2):
            spectrum[y, x] = complex(packed[2 * y - 1, stored], packed[2 * y, stored])
            spectrum[-y, x] = spectrum[y, x].conjugate()


@kernel("void(c8[::1], u4[:, ::1], c8[::1], c8[::1])")
def _fold(spectrum: Array, runs: Array, gain: Array, folded: Array) -> None:
    for run in range(len(runs)):
        source, target, factor = spectrum[runs[run, 0] :], folded[runs[run, 1] :], gain[runs[run, 2] :]
        for at in range(runs[run, 3]):
            target[at] += source[at] * factor[at]


@kernel("void(f4[:, :, ::1], i8, f4, f4[:, ::1])")
def _envelope(inverse: Array, stride: int, floor: float, amplitude: Array) -> None:
    """amplitude = max(mean |inverse| - floor, 0), inside the margin.

    `cv2.magnitude` would not do: its last bit depends on where its arrays lie in memory, so replay would differ.
    """
    start, pooled, columns = _MARGIN // stride, STRIDE // stride, amplitude.shape[1]
    moduli = np.empty(pooled * columns, np.float32)
    for y in range(amplitude.shape[0]):
        moduli[:] = 0
        for below in range(pooled):
            pairs = inverse[start + pooled * y + below, start:].reshape(-1)
            for x in range(len(moduli)):
                moduli[x] += math.sqrt(pairs[2 * x] * pairs[2 * x] + pairs[2 * x + 1] * pairs[2 * x + 1])
        row = amplitude[y]
        if pooled == 1:
            for x in range(columns):
                row[x] = max(moduli[x] - floor, np.float32(0))
        else:
            for x in range(columns):
                row[x] = max((moduli[2 * x] + moduli[2 * x + 1]) / np.float32(4) - floor, np.float32(0))
