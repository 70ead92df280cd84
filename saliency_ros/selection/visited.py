"""The visited map (eqs 8 and 9)."""

from __future__ import annotations

import math

import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.motion.carry import carry
from saliency_ros.objects.appraisal import Appraisal
from saliency_ros.objects.boxes import cells
from saliency_ros.observation import Observation
from saliency_ros.runtime.clock import STEP_SECONDS
from saliency_ros.runtime.jit import kernel

_FORGOTTEN = 0.02


class Visited:
    """Where the focus has been lately, in 0..1 on the grid."""

    def __init__(self, grid: tuple[int, int]) -> None:
        self._map: Array = np.zeros((1, *grid), np.float32)

    def follow(self, observation: Observation) -> Array:
        """Return the map, moved to this frame."""
        self._map = carry(self._map, observation.memory_flow, 0.0)
        return self._map[0]

    def add(self, place: tuple[float, float] | None, objects: list[Appraisal], observation: Observation) -> Array:
        """Return a new map. A visit covers its object, and stays on it, even through a time out of view."""
        rule, dynamics = observation.settings.feedback, observation.settings.dynamics
        before, self._map = self._map[0], np.empty_like(self._map)
        kept = rule.forgetting ** (observation.elapsed / STEP_SECONDS if dynamics.clock == "stamps" else 1)
        row, column = place or (0.0, 0.0)
        visit(before, row, column, rule.radius * max(before.shape) if place else 0, kept, self._map[0])
        for each in objects if dynamics.memory == "movers" else ():
            since = observation.now - each.track.visited_at
            if math.isfinite(since) and (level := rule.forgetting ** (since / STEP_SECONDS)) > _FORGOTTEN:
                covered = self._map[0][cells(each.box)]
                np.maximum(covered, level, out=covered)
        return self._map[0]


@kernel("void(f4[:, ::1], f4, f4, f4, f4, f4[:, ::1])")
def visit(before: Array, row: float, column: float, radius: float, kept: float, after: Array) -> None:
    """M = max(kept · M, 1 - distance / radius), in cells. A radius of 0 only forgets."""
    for y in range(before.shape[0]):
        for x in range(before.shape[1]):
            down, right = np.float32(y) - row, np.float32(x) - column
            cone = np.float32(1) - math.sqrt(down * down + right * right) / radius if radius > 0 else np.float32(0)
            value = max(kept * before[y, x], cone)
            after[y, x] = min(value, np.float32(1)) if value > np.float32(1e-6) else np.float32(0)
