"""Top-down maps (T of eq. 6). Each stays on the scene, and expires."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.channels import ROLES, SOMETHING
from saliency_ros.channels.stack import Stack
from saliency_ros.motion.carry import carry
from saliency_ros.motion.flow import Flow
from saliency_ros.observation import Observation
from saliency_ros.steering.history import Moment
from saliency_ros.steering.maps import CameraMap

_SAME_TIME = 1e-6
_SAME_WAY = 0.9  # the cosine of the angle between two motions
_AROUND_A_MOVER = np.ones((5, 5), np.uint8)


@dataclass
class _Sent:
    source: CameraMap
    time: float | None  # of the frame that it describes; None until there is a frame
    offsets: Array | None = None  # from each cell to its place in that frame

    def move(self, field: Array | None) -> None:
        if field is None:
            return
        if self.offsets is None or self.offsets.shape != field.shape:
            self.offsets = field
        else:
            self.offsets = carry(self.offsets, field) + field

    def on_grid(self, grid: tuple[int, int]) -> Array:
        """Always from the original, which repeated small moves would blur."""
        prior = self.source.on_grid(grid)
        if self.offsets is None or self.offsets.shape[1:] != grid:
            return prior
        rows, columns = self.offsets + np.indices(grid, np.float32)
        moved = cv2.remap(prior, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        # A cell is new only once its centre is well outside, so that a shaking camera opens no neutral rim.
        moved[(abs(2 * rows + 1 - grid[0]) > grid[0] + 2) | (abs(2 * columns + 1 - grid[1]) > grid[1] + 2)] = 1
        return moved


class TopDownMaps:
    def __init__(self) -> None:
        self._sent: dict[str | None, _Sent] = {}

    def add(self, prior: Array, channel: str | None, late: float, moments: list[Moment], timeout: float) -> bool:
        """Take a map of the first of `moments`, or of `late` seconds before it, unless it has expired already."""
        sent = _Sent(CameraMap(prior), moments[0].now - late if moments else None)
        if sent.time is not None and moments[-1].now - sent.time > timeout:
            return False
        for moment in moments[1:]:
            sent.move(_with_near_scenery(moment.scene_flow, moment.flow))
        self._sent[channel] = sent
        return True

    def step(self, observation: Observation) -> dict[str | None, Array]:
        """Return the maps by channel, with None for all channels. What has newly come into view is neutral."""
        settings = observation.settings
        for channel, sent in list(self._sent.items()):
            if sent.time is None:
                sent.time = observation.now
            elif observation.now - sent.time > settings.top_down.timeout + _SAME_TIME:
                del self._sent[channel]
            elif settings.dynamics.memory != "camera":
                sent.move(_with_near_scenery(observation.scene_flow, observation.flow))
        return {channel: sent.on_grid(observation.frame.grid) for channel, sent in self._sent.items()}


def _with_near_scenery(field: Array | None, flow: Flow | None) -> Array | None:
    """What streams with the scene, only faster, may be near scenery that is too small to show as parallax."""
    if flow is None or flow.at_rest or field is flow.total:
        return field
    beyond = flow.total - flow.dominant
    along = (beyond * flow.dominant).sum(axis=0)
    return np.where(along > _SAME_WAY * np.hypot(*beyond) * np.hypot(*flow.dominant), flow.total, flow.dominant)


def channel_gains(channels: Stack, priors: dict[str | None, Array]) -> Array | None:
    """Return each channel's own map, as (channels, rows, columns), or None if none has one."""
    if priors.keys() <= {None}:
        return None
    gains = np.ones_like(channels.maps)
    for at, name in enumerate(channels.names):
        gains[at] = priors.get(name, 1)
        if ROLES[name] == "novelty" and "motion" in priors:
            # A mover is new wherever it goes, which would undo a map for motion.
            moving = cv2.dilate(channels.of_role("motion"), _AROUND_A_MOVER) > SOMETHING / 10
            gains[at][moving] *= priors["motion"][moving]
    return gains
