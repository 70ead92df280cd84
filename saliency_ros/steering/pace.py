"""Runs the follower only as often as it is needed. Between its looks, the flow carries the box."""

from __future__ import annotations

import math

from saliency_ros.appearance.follower import Follower
from saliency_ros.arrays import Array
from saliency_ros.motion.blocks import ERROR, TEXTURE
from saliency_ros.motion.flow import Flow
from saliency_ros.objects.boxes import Box, area, cells, centre
from saliency_ros.steering.moves import carried, scene_shift

_AGREES = 0.05  # of the box's size; the flow did well if the follower ends this near where it had the box
_MATCHED = 0.1  # the blocks' error over their texture
_MOST_SKIPPED = 3  # frames
_LONGEST_GAP = 0.21  # seconds


class PacedFollower:
    """Boxes are in the pixels of the uint8 BGR pictures."""

    def __init__(self, picture: Array, box: Box) -> None:
        self._follower = Follower(picture, box)
        self._box = box
        self._trust = 0  # frames for which the flow alone may carry the box
        self._skipped, self._waited, self._shift = 0, 0.0, (0.0, 0.0)  # since the follower's last look

    @property
    def visible(self) -> bool:
        return self._follower.visible

    def step(self, picture: Array, flow: Flow | None, scene_flow: Array | None, elapsed: float) -> Box:
        """Return the box in this frame."""
        right, down = scene_shift(scene_flow, self._box)
        self._shift, self._waited = (self._shift[0] + right, self._shift[1] + down), self._waited + elapsed
        self._skipped += 1
        was_visible, expected = self.visible, carried(self._box, flow)
        if self._skipped <= self._trust and self._waited + elapsed < _LONGEST_GAP and _is_matched(expected, flow):
            self._box = expected
            return expected
        self._follower.step(picture, self._shift, self._waited)
        if was_visible and not self.visible and self._skipped > 1:  # it may have darted off meanwhile
            self._follower.look_near(picture, expected)
        box = self._follower.box
        agrees = math.dist(centre(box), centre(expected)) < _AGREES * math.sqrt(area(box))
        self._restart(min(self._trust + 1, _MOST_SKIPPED) if was_visible and self.visible and agrees else 0)
        return box

    def look_near(self, picture: Array, box: Box) -> Box | None:
        """Return the target's box if it is within about 30 pixels of this one."""
        if not self._follower.look_near(picture, box):
            return None
        self._restart(0)
        return self._box

    def _restart(self, trust: int) -> None:
        self._box, self._trust = self._follower.box, trust
        self._skipped, self._waited, self._shift = 0, 0.0, (0.0, 0.0)


def _is_matched(box: Box, flow: Flow | None) -> bool:
    """Whether what is in a box was found in the last frame, and so has not changed or been covered."""
    if flow is None:
        return False
    sums = flow.blocks[cells(box)].sum(axis=(0, 1))
    return bool(sums[ERROR] < _MATCHED * sums[TEXTURE])
