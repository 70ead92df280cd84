"""From maps and objects to a focus, with all the memory that this takes."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.channels import SOMETHING
from saliency_ros.channels.stack import Stack
from saliency_ros.objects.appraisal import Appraisal
from saliency_ros.objects.boxes import cells
from saliency_ros.objects.track import Track
from saliency_ros.observation import Observation
from saliency_ros.selection.focus import FocusKeeper
from saliency_ros.selection.offer import Offer, Selector
from saliency_ros.selection.prey_per_channel import PreyPerChannel
from saliency_ros.selection.prey_predator import PreyOnObjects
from saliency_ros.selection.visited import Visited
from saliency_ros.selection.winner_takes_all import WinnerTakesAll
from saliency_ros.steering.halo import without_spill
from saliency_ros.steering.orders import Steering

_SELECTORS: dict[str, Callable[[Observation], Selector]] = {
    "prey_predator": PreyOnObjects,
    "prey_per_channel": PreyPerChannel,
    "winner_takes_all": WinnerTakesAll,
}
_SINGLED_OUT = 1.25  # times the wish for a box as a whole


class Selected(NamedTuple):
    place: tuple[float, float] | None  # the focus, as (row, column)
    track: Track | None  # the object under it
    interest: Array
    visited: Array


class Selection:
    def __init__(self, grid: tuple[int, int]) -> None:
        self._keeper, self._visited = FocusKeeper(), Visited(grid)
        self._kind, self._frames = "", 0

    def step(
        self, observation: Observation, channels: Stack, saliency: Array, steering: Steering, objects: list[Appraisal]
    ) -> Selected:
        """`saliency` is as in `Offer`. Notes the time of the visit on the track that has the focus."""
        if self._kind != observation.settings.dynamics.selector:
            self._kind = observation.settings.dynamics.selector
            self._selector = _SELECTORS[self._kind](observation)
        self._frames += 1
        if (
            self._frames == 2
            and observation.memory_flow is not None
            and channels.of_role("motion").max() > SOMETHING / 3
        ):
            self._take_back_the_first_choice(observation)
        saliency = without_spill(saliency, steering.unignored)
        owners = _owners(objects, saliency.shape, steering.prior if steering.graded else None)
        self._keeper.follow(observation, saliency)
        offer = Offer(
            channels, saliency, steering, objects, owners, self._visited.follow(observation), self._keeper.place
        )
        interest = self._selector.interest(offer, observation)
        interest /= max(interest.item(interest.argmax()), 1e-30)
        self._keeper.choose(interest, offer, self._selector.among_objects, observation)
        place, track = self._keeper.place, self._keeper.track
        if track:
            track.visited_at = observation.now
        return Selected(place, track, interest, self._visited.add(place, objects, observation))

    def _take_back_the_first_choice(self, observation: Observation) -> None:
        """It knew nothing of motion, so neither dwell nor feedback may hold on to it."""
        if self._keeper.track:
            self._keeper.track.visited_at = -np.inf
        self._keeper, self._visited = FocusKeeper(), Visited(observation.frame.grid)


def _owners(objects: list[Appraisal], grid: tuple[int, ...], prior: Array | None) -> Array:
    """Objects come largest first, so a small one is not lost in a large one.

    A part of a box that a top-down map wants more than the rest is left free: it is the cup, and not who holds it.
    """
    owners = np.full(grid, -1, np.int8)
    for at, each in enumerate(objects):
        span = cells(each.box)
        owners[span][... if prior is None else prior[span] <= _SINGLED_OUT * _wish_for(prior[span])] = at
    for at, each in enumerate(objects):
        cell = int(each.place[0] + 0.5), int(each.place[1] + 0.5)
        if prior is None or owners[cell] >= 0:
            owners[cell] = at
    return owners


def _wish_for(prior: Array) -> float:
    """How much a box is wanted as a whole, from the map over it."""
    mean = float(prior.sum()) / (int(np.count_nonzero(prior)) or 1)
    return max(mean, prior.item(len(prior) // 2, prior.shape[1] // 2))
