"""Five ways from channels to one saliency map in 0..1: Le Meur's four (section 3.3), and ours."""

from __future__ import annotations

from saliency_ros.arrays import Array
from saliency_ros.channels.stack import Stack
from saliency_ros.fusion.fitted import fitted
from saliency_ros.fusion.papers import paper_fusion
from saliency_ros.settings import Settings


def fuse(channels: Stack, settings: Settings) -> Array:
    """Return float32 (rows, columns)."""
    if settings.fusion.method == "fitted":
        return fitted(channels)
    return paper_fusion(
        settings.fusion.method, channels.maps, channels.names, channels.weights, settings.pixels_per_degree
    )
