"""The psychovisual front end as a source of channels."""

from __future__ import annotations

from saliency_ros.arrays import Array
from saliency_ros.channels.psychovisual.maps import psychovisual_channels
from saliency_ros.channels.retina import retinal_windows
from saliency_ros.observation import Observation


class PsychovisualChannels:
    def step(self, observation: Observation) -> Array:
        """Return achromatic, red_green and blue_yellow, as (3, rows, columns)."""
        return psychovisual_channels(
            observation.frame, observation.settings, observation.noise, retinal_windows(observation)
        )
