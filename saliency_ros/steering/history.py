"""The last few frames, so that a command that comes late applies to the frame that it was made from."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass

from saliency_ros.arrays import Array
from saliency_ros.motion.flow import Flow
from saliency_ros.objects.boxes import Box
from saliency_ros.objects.track import Track
from saliency_ros.observation import Observation

FRAMES = 128
_PICTURES, _PICTURE_LIFE = 42, 0.7  # frames and seconds; pictures are most of the memory
_SAME_STAMP = 1e-6


@dataclass
class Moment:
    """One frame, in the words of `Observation`."""

    stamp: float
    now: float
    elapsed: float
    size: tuple[int, int]  # at working size
    source_size: tuple[int, int]
    flow: Flow | None
    scene_flow: Array | None
    tracks: list[tuple[Track, Box]]  # the objects, where they were then
    picture: Array | None  # only the latest are kept


class History:
    def __init__(self) -> None:
        self.moments: deque[Moment] = deque(maxlen=FRAMES)
        self._pictured: deque[Moment] = deque()

    def add(self, seen: Observation, tracks: list[Track]) -> None:
        if self.moments and self.moments[-1].size != seen.frame.size:
            self.moments.clear()
        boxes, sizes = [(track, track.box) for track in tracks], (seen.frame.size, seen.frame.source_size)
        self.moments.append(
            Moment(seen.stamp, seen.now, seen.elapsed, *sizes, seen.flow, seen.scene_flow, boxes, seen.frame.bgr)
        )
        self._pictured.append(self.moments[-1])
        while len(self._pictured) > _PICTURES or self._pictured[0].now < seen.now - _PICTURE_LIFE:
            self._pictured.popleft().picture = None

    def latest(self) -> tuple[Array, float]:
        """The last frame's picture and time."""
        moment = self.moments[-1]
        assert moment.picture is not None
        return moment.picture, moment.now

    def since(self, stamp: float | None) -> list[Moment]:
        """The frame with this stamp, or else the last one before it, and all later ones. Or all, if none is as old."""
        moments = list(self.moments)
        if stamp is None:
            return moments[-1:]
        # Stamps that jitter are out of order, so the very frame may come before one with an earlier stamp.
        same = [at for at, moment in enumerate(moments) if abs(moment.stamp - stamp) < _SAME_STAMP]
        earlier = [at for at, moment in enumerate(moments) if moment.stamp < stamp]
        return moments[max(same or earlier, default=0) :]
