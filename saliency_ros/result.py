"""What a step returns."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import cv2

from saliency_ros.arrays import Array
from saliency_ros.imaging.frame import Frame
from saliency_ros.settings import Maps


class Focus(NamedTuple):
    """A point in source pixels, where (0, 0) is the centre of the first. The score is the channels' mean there."""

    x: float
    y: float
    score: float


class Region(NamedTuple):
    """The box `image[y : y + height, x : x + width]` of the source. It keeps its id while it is followed."""

    x: int
    y: int
    width: int
    height: int
    score: float
    id: int
    motion: float = 0.0  # 0..1, like the channel: how much it moves by itself
    novelty: float = 0.0  # 0..1, like the channel: how new it is
    match: float = 0.0  # 0..1: how much it looks like the example; from 0.5, it is found


@dataclass(frozen=True)
class Result:
    """Maps are 2-D float32 in 0..1, and cover the whole frame with one value for each 8x8 working pixels."""

    saliency: Array
    interest: Array
    visited: Array
    channels: dict[str, Array]
    focus: Focus | None
    regions: list[Region]
    frame: Frame
    mask: Array | None  # 1 where attention may go, if there is a mask
    restarted: bool  # the stamps jumped back, so memory was cleared before this frame
    activity: float  # 0..1; from 0.1, something travels by itself or is new
    hold: str  # none, holding, hidden, out of view, lost or released
    direction: tuple[float, float, float] | None  # of a held object that is out of view: a unit vector, optical frame
    is_scene_start: bool  # the first frame, or the first after a reset, a restart or a cut

    @property
    def maps(self) -> dict[str, Array]:
        """Every map, by the name of its topic."""
        own = {"saliency": self.saliency, "interest": self.interest, "visited": self.visited}
        return own | {f"conspicuity/{name}": values for name, values in self.channels.items()}

    def render(self, values: Array, style: Maps) -> Array:
        """One of the maps as it is published and saved."""
        size = self.frame.source_size if style.size == "source" else self.frame.size
        image = cv2.resize(cv2.convertScaleAbs(values, alpha=255) if style.encoding == "mono8" else values, size)
        if self.mask is not None and any(values is each for each in (self.saliency, self.interest, self.visited)):
            # Interpolation would leak into the mask.
            image *= cv2.resize(self.mask.astype(image.dtype), size, interpolation=cv2.INTER_NEAREST_EXACT)
        return image
