"""Habituation. Without it, a weak object whose populations swing in step with a strong one's would never win."""

from __future__ import annotations

from saliency_ros.arrays import Array
from saliency_ros.settings.model import Dynamics


def habituation(visited: Array, rule: Dynamics) -> Array:
    return 1 - rule.habituation * visited
