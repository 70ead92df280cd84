"""The novelty channel: what differs from the scene as it has been."""

from __future__ import annotations

import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.observation import Observation

_HALF_LEVEL = 24.0  # the evidence at which the channel is a half, so that two clear pixels reach 0.1


class NoveltyChannel:
    def step(self, observation: Observation) -> Array:
        if observation.change is None:
            return np.zeros((1, *observation.frame.grid), np.float32)
        evidence, age = observation.change.evidence, observation.change.age
        return (evidence / (evidence + _HALF_LEVEL) * np.maximum(1 - age * age, 0))[None]
