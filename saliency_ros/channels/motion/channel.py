"""The motion channel, by Le Meur's affine model or with parallax."""

from __future__ import annotations

import math

import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.channels.motion.le_meur import motion_contrast
from saliency_ros.channels.motion.own import own_motion
from saliency_ros.channels.motion.support import with_unsupported
from saliency_ros.imaging.filters import BINOMIAL, smooth
from saliency_ros.imaging.frame import CELL
from saliency_ros.motion.carry import Smoother, carry
from saliency_ros.observation import Observation
from saliency_ros.runtime.jit import kernel

_UNCONFIRMED = 0.08  # the most that one pair of frames can show, which is under the level that means something
_CONFIRMS = 2.5  # motion counts up to so many times what the same thing did before, in the same direction
_RECALL = 0.07  # seconds


class MotionChannel:
    def __init__(self) -> None:
        self._smoother = Smoother()
        self._velocity: Array | None = None  # of each cell lately, as a share of `full_speed`

    def step(self, observation: Observation) -> Array:
        flow, elapsed, settings = observation.flow, observation.elapsed, observation.settings
        if flow is None:
            latest: Array = np.zeros(observation.frame.grid, np.float32)
        elif settings.motion.camera == "affine":
            latest = motion_contrast(flow, elapsed, settings.pixels_per_degree, settings.motion.full_speed)
        else:
            latest = self._confirmed(observation, flow.total)
        return self._smoother.add(latest, flow and flow.total, elapsed, settings.motion.smoothing)[None]

    def _confirmed(self, observation: Observation, offsets: Array) -> Array:
        """A mismatch, a flicker or a wobble does not go on in one direction, and a mover does."""
        settings, elapsed = observation.settings, observation.elapsed
        scale = CELL / settings.pixels_per_degree / elapsed / settings.motion.full_speed
        velocity = with_unsupported(observation, own_motion(observation), 1 / scale)
        speed = np.empty(offsets.shape[1:], np.float32)
        first = self._velocity is None
        self._velocity = np.zeros_like(velocity) if self._velocity is None else carry(self._velocity, offsets)
        _confirm(velocity, scale, 1.0 if first else 1 - math.exp(-elapsed / _RECALL), self._velocity, speed)
        if first:
            speed = _UNCONFIRMED * np.hypot(*self._velocity)
        return smooth(speed, BINOMIAL)


@kernel("void(f4[:, :, ::1], f4, f4, f4[:, :, ::1], f4[:, ::1])")
def _confirm(latest: Array, scale: float, share: float, mean: Array, speed: Array) -> None:
    """Fill in `speed`, in 0..1, and move `mean` by `share` to the latest velocity."""
    zero, one = np.float32(0), np.float32(1)
    for y in range(speed.shape[0]):
        for x in range(speed.shape[1]):
            down, right = scale * latest[0, y, x], scale * latest[1, y, x]
            length = math.sqrt(down * down + right * right) + np.float32(1e-9)
            before = (down * mean[0, y, x] + right * mean[1, y, x]) / length
            speed[y, x] = min(length, one, max(np.float32(_CONFIRMS) * before, zero))
            for axis in range(2):
                value = mean[axis, y, x] + share * (scale * latest[axis, y, x] / max(length, one) - mean[axis, y, x])
                mean[axis, y, x] = value if abs(value) > np.float32(1e-6) else zero  # subnormals are slow
