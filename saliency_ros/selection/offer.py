"""What a selector chooses from."""

from __future__ import annotations

from typing import NamedTuple, Protocol

from saliency_ros.arrays import Array
from saliency_ros.channels.stack import Stack
from saliency_ros.objects.appraisal import Appraisal
from saliency_ros.observation import Observation
from saliency_ros.steering.orders import Steering


class Offer(NamedTuple):
    """Maps are float32 on the grid, in 0..1."""

    channels: Stack  # bottom-up
    saliency: Array  # after each channel's own top-down map; 0 where no channel reaches `focus.threshold`
    steering: Steering
    objects: list[Appraisal]
    owners: Array  # the index in `objects` of the one that covers each cell, or -1
    visited: Array
    focus: tuple[float, float] | None


class Selector(Protocol):
    among_objects: bool  # or else the focus goes to places, as in the papers

    def interest(self, offer: Offer, observation: Observation) -> Array:
        """Return a new map of any scale, whose peak draws the focus. It is 0 where the focus may not go."""
