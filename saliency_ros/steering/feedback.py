"""Feedback from the visited map: to explore, or to stay."""

from __future__ import annotations

from saliency_ros.arrays import Array
from saliency_ros.settings.model import Feedback


def feedback_map(visited: Array, gain: float) -> Array:
    """R of eq. 10."""
    return (1 + abs(gain) * (visited if gain >= 0 else 1 - visited)) / (1 + abs(gain))


def feedback(visited: Array, rule: Feedback) -> Array | None:
    """R slows growth against a fixed mortality, so its best place is raised to 1, lest everything starve."""
    if not rule.gain:
        return None
    favour = feedback_map(visited, rule.gain)
    return (favour / favour.max()) ** rule.strength
