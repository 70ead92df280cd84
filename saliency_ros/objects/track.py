"""One object, followed from frame to frame."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

from saliency_ros.objects.boxes import Box

SEEN = 0.23  # the confidence from which a track is an object


class Sighting(NamedTuple):
    box: Box
    confidence: float  # 0..1
    is_new: bool = False  # it was plainly not there before
    is_fast: bool = False


@dataclass(eq=False)
class Track:
    """The tracker owns the box and the evidence. Steering owns what users ask of it, and selection its visits."""

    id: int
    box: Box  # may reach outside the frame
    objectness: float = 0.0  # 0..1: how sure the network has lately been of it
    blob: float = 0.0  # 0..1: the same, for blobs of a map
    velocity: tuple[float, float] = (0.0, 0.0)  # against the scene, as (right, down) in working pixels a second
    unseen: float = 0.0  # seconds since there was any sign of it
    slack: float = 0.0  # working pixels by which its place may be wrong, after a time out of view
    match: float = 0.0  # 0..1: how much it looks like the example
    held: bool = False
    ignored_until: float = -math.inf  # on the model's clock
    visited_at: float = -math.inf

    @property
    def confidence(self) -> float:
        return max(self.objectness, self.blob)
