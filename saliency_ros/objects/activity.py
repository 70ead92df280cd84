"""Whether anything is happening: something travels by itself, or is new."""

from __future__ import annotations

import math

import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.channels import SOMETHING
from saliency_ros.channels.stack import Stack
from saliency_ros.imaging.filters import BINOMIAL, smooth
from saliency_ros.motion.carry import carry
from saliency_ros.observation import Observation
from saliency_ros.runtime.jit import kernel

_RECALL = 1.0  # seconds over which a path is added up
_SWAY, _JOURNEY = 1.0, 2.0  # cells: what sways never gets further than the first, and motion counts fully at the second


class Activity:
    def __init__(self) -> None:
        self._paths: Array | None = None  # how far each moving cell has come

    def step(self, observation: Observation, channels: Stack) -> float:
        """Return a value in 0..1, where `SOMETHING` or more means that something is happening."""
        flow, motion, novelty = observation.flow, channels.of_role("motion"), channels.of_role("novelty")
        travel = 0.0
        if flow is None or motion.item(motion.argmax()) < SOMETHING / 10:
            self._paths = None
        else:
            self._paths = np.zeros_like(flow.total) if self._paths is None else carry(self._paths, flow.total, 0.0)
            travel = _travel(flow.relative, motion, math.exp(-observation.elapsed / _RECALL), self._paths)
        if novelty.item(novelty.argmax()):
            novelty = smooth(novelty, BINOMIAL)  # one faint cell, such as a sheet of paper that slid, wakes nothing
        return max(travel, novelty.item(novelty.argmax()))


@kernel("f8(f4[:, :, ::1], f4[:, ::1], f4, f4[:, :, ::1])")
def _travel(steps: Array, motion: Array, kept: float, paths: Array) -> float:
    """Add this frame's steps to the paths. Return the most motion of anything that has come far."""
    most = 0.0
    for y in range(motion.shape[0]):
        for x in range(motion.shape[1]):
            moves = motion[y, x] > SOMETHING / 10
            down, right = (
                (kept * paths[0, y, x] + steps[0, y, x]) * moves,
                (kept * paths[1, y, x] + steps[1, y, x]) * moves,
            )
            paths[0, y, x], paths[1, y, x] = down, right
            most = max(
                most, motion[y, x] * min((math.sqrt(down * down + right * right) - _SWAY) / (_JOURNEY - _SWAY), 1)
            )
    return most
