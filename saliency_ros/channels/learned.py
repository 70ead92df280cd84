"""The learned channel: where the network expects people to look."""

from __future__ import annotations

import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.motion.carry import carry
from saliency_ros.observation import Observation
from saliency_ros.runtime.jit import kernel

_HALF_LEVEL = 13.0  # the peak of gaze at which the channel's is a half
_GONE = 20.0  # factor by which its edges fade
_LATEST = 0.6  # share of the latest run in the mean


class LearnedChannel:
    """Between runs of the network, the map moves with the scene."""

    def __init__(self) -> None:
        self._density: Array = np.empty(0, np.float32)
        self._edges: Array = self._density

    def step(self, observation: Observation) -> Array:
        flow, prediction = observation.flow, observation.prediction
        if flow:
            self._density = carry(self._density, flow.total, 0.0)
            _drop_the_blank(self._density[0], observation.edges, self._edges)
        self._edges = observation.edges
        if prediction:
            latest = prediction.gaze[None]
            self._density = _LATEST * latest + (1 - _LATEST) * self._density if flow else latest
        shown = observation.edges.item(observation.edges.argmax())  # on a blank wall, it would see only its own padding
        return self._density * (shown / (self._density.item(self._density.argmax()) + _HALF_LEVEL))


@kernel("void(f4[:, ::1], f4[:, ::1], f4[:, ::1])")
def _drop_the_blank(density: Array, edges: Array, edges_before: Array) -> None:
    """A place that has just turned blank has lost what was there. Rounding may leave a value under 0."""
    for y in range(density.shape[0]):
        for x in range(density.shape[1]):
            density[y, x] = abs(density[y, x]) * (edges[y, x] * _GONE >= edges_before[y, x])
