"""Winner-takes-all with inhibition of return: the selector that the prey/predator system replaces."""

from __future__ import annotations

import math

import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.motion.carry import carry
from saliency_ros.observation import Observation
from saliency_ros.selection.offer import Offer
from saliency_ros.selection.visited import visit
from saliency_ros.steering.feedback import feedback
from saliency_ros.steering.maps import product

_DEPTH = 0.99  # short of 1, so that a lone target keeps the focus


class WinnerTakesAll:
    among_objects = False

    def __init__(self, observation: Observation) -> None:
        self._cones: Array = np.zeros((1, *observation.frame.grid), np.float32)
        self._waited = 0.0

    def interest(self, offer: Offer, observation: Observation) -> Array:
        """Saliency, less the inhibition of recent winners."""
        rule, self._cones = observation.settings.inhibition, carry(self._cones, observation.memory_flow, 0.0)
        self._waited = self._waited + observation.elapsed if offer.focus else 0.0
        # Inhibition wears off only when the winner changes, or it would return in mid-fixation.
        if offer.focus and self._waited > rule.period - 1e-6:
            cones, kept = self._cones[0], math.exp(-self._waited / rule.recovery)
            visit(cones, *offer.focus, 2 * rule.radius * max(cones.shape), kept, cones)
            self._waited = 0.0
        stimulus = product(offer.saliency, offer.steering.wish, feedback(offer.visited, observation.settings.feedback))
        return stimulus * (1 - np.minimum(2 * self._cones[0], _DEPTH))
