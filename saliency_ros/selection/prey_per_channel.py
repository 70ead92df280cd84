"""The paper's selector: one prey for each channel (eqs 4, 6 and 7)."""

from __future__ import annotations

import cv2
import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.observation import Observation
from saliency_ros.selection.offer import Offer
from saliency_ros.selection.populations import MIN_POPULATION, PreyPredator
from saliency_ros.steering.feedback import feedback
from saliency_ros.steering.maps import product

_ALIVE = 1.001 * MIN_POPULATION
_ENTROPY_BINS = 256
_HAS_CONTENT = 0.99  # orderliness


class PreyPerChannel:
    among_objects = False

    def __init__(self, observation: Observation) -> None:
        settings = observation.settings
        self._system = PreyPredator(len(settings.channel_names), observation.frame.grid, settings.seed)

    def interest(self, offer: Offer, observation: Observation) -> Array:
        settings, channels = observation.settings, offer.channels
        weights = channels.weights * orderliness(channels.maps) if settings.dynamics.entropy else channels.weights
        gain = np.ones_like(channels.maps) * weights[:, None, None]
        if (
            steer := product(offer.steering.gains, offer.steering.wish, feedback(offer.visited, settings.feedback))
        ) is not None:
            gain *= steer
        predators = self._system.advance(channels.maps, gain, observation)
        open_to_focus = gain.any(axis=0) & (offer.saliency > 0 if settings.focus.threshold else True)
        return predators * (open_to_focus & (predators > _ALIVE))


def orderliness(channels: Array) -> Array:
    """1 - e of eq. 4 for each channel, relative to the most orderly one with content, which would otherwise starve."""
    order = np.ones(len(channels), np.float32)
    for at, channel in enumerate(channels):
        shares = cv2.calcHist([channel], [0], None, [_ENTROPY_BINS], [0, 1.0001]).ravel() / channel.size
        shares = shares[shares > 0]
        order[at] = 1 + (shares @ np.log(shares)) / np.log(_ENTROPY_BINS)
    content = order[order < _HAS_CONTENT]
    return np.minimum(order / content.max(initial=1e-3), 1) if len(content) else np.ones_like(order)
