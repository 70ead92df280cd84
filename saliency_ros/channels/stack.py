"""All channels of a frame, in one array."""

from __future__ import annotations

from functools import cache
from importlib import import_module
from operator import mul
from typing import Any

import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.channels import ROLES, SOURCES
from saliency_ros.observation import Observation
from saliency_ros.runtime.jit import kernel

_ROLES = tuple(dict.fromkeys(ROLES.values()))


class Stack:
    """`maps` is float32 (len(names), rows, columns) in 0..1, and `weights` has one value for each."""

    def __init__(self, names: tuple[str, ...], maps: Array, weights: Array) -> None:
        self.names, self.maps, self.weights = names, maps, weights
        sums = np.zeros((len(_ROLES) + 1, *maps.shape[1:]), np.float32)
        _add_up(maps.reshape(len(maps), -1), weights, _members(names), sums.reshape(len(sums), -1))
        self._roles, self._strongest = dict(zip(_ROLES, sums, strict=False)), sums[-1]

    def named(self) -> dict[str, Array]:
        return dict(zip(self.names, self.maps, strict=True))

    def of_role(self, role: str) -> Array:
        """The weighted sum of the channels that have this role, which is all zero if none does."""
        return self._roles[role]

    def weight_of(self, role: str) -> float:
        return sum(
            weight for name, weight in zip(self.names, self.weights.tolist(), strict=True) if ROLES[name] == role
        )

    def times(self, gains: Array | None) -> Stack:
        return self if gains is None else Stack(self.names, self.maps * gains, self.weights)

    def visible(self, threshold: float) -> Array:
        """Where some weighted channel is over `threshold`."""
        return self._strongest > threshold

    def mean_at(self, row: int, column: int) -> float:
        weights = self.weights.tolist()
        return min(sum(map(mul, self.maps[:, row, column].tolist(), weights)) / max(sum(weights), 1e-12), 1.0)


@cache
def _members(names: tuple[str, ...]) -> Array:
    return np.array([_ROLES.index(ROLES[name]) for name in names], np.int64)


@kernel("void(f4[:, ::1], f4[::1], i8[::1], f4[:, ::1])")
def _add_up(maps: Array, weights: Array, roles: Array, sums: Array) -> None:
    """Add each weighted map to its role's, and keep the largest of all in the last of `sums`."""
    for channel in range(len(maps)):
        own, total, strongest, weight = maps[channel], sums[roles[channel]], sums[len(sums) - 1], weights[channel]
        for at in range(len(own)):
            total[at] += weight * own[at]
            strongest[at] = max(strongest[at], weight * own[at])


def load(names: tuple[str, ...]) -> list[tuple[Any, list[int]]]:
    """Import and compile what makes these channels. Return each class, and which of its maps are wanted."""
    makers = []
    for source in SOURCES:
        if wanted := [at for at, name in enumerate(source.names) if name in names]:
            module, _, maker = source.maker.rpartition(".")
            makers.append((getattr(import_module(f"{__package__}.{module}"), maker), wanted))
    return makers


class Channels:
    """The channels in use, with all that they remember of one scene."""

    def __init__(self, names: tuple[str, ...]) -> None:
        self._names = names
        self._makers = [(maker(), wanted) for maker, wanted in load(names)]

    def step(self, observation: Observation) -> Stack:
        maps, at = np.empty((len(self._names), *observation.frame.grid), np.float32), 0
        for maker, wanted in self._makers:
            made = maker.step(observation)
            maps[at : at + len(wanted)] = made if len(made) == len(wanted) else made[wanted]
            at += len(wanted)
        if observation.mask is not None:
            maps *= observation.mask
        weights = [getattr(observation.settings.weights, name) for name in self._names]
        return Stack(self._names, maps, np.array(weights, np.float32))
