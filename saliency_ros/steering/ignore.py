"""Ignored objects. The tracker follows them, and their looks keep it from being led astray."""

from __future__ import annotations

import math
from dataclasses import dataclass

from saliency_ros.arrays import Array
from saliency_ros.objects.boxes import Box, iou, share_in
from saliency_ros.objects.track import SEEN, Track
from saliency_ros.objects.tracker import Tracker
from saliency_ros.observation import Observation
from saliency_ros.steering.anchor import Anchor
from saliency_ros.steering.halo import unignored
from saliency_ros.steering.moves import stretched, with_scene

MAX_IGNORED = 64
_TAKEN_IN, _AS_WIDE = 0.7, 1.5  # a part's share that lies in the whole; and the ratio of their nearest sides
_STRAYED = 0.6  # IoU of a track and its anchor, under which something may have carried it off
_NEAR, _AFTER_A_CUT = 6.0, 40.0  # pixels from the anchor within which the look is sought
_UNMOVED, _RECOGNISED = 0.85, 0.7  # correlations: to overrule the tracker, and where it knows no better
_RETRY = 0.2  # seconds between checks of one object; after a failed search, that for each object that is ignored


@dataclass
class _Order:
    anchor: Anchor
    set_aside: bool = False  # not seen since a cut, and so kept from the tracker
    moves: bool = False  # by itself, so that more of it may come into view
    next_try: float = -math.inf


class Ignored:
    def __init__(self, tracker: Tracker) -> None:
        self._tracker = tracker
        self._orders: dict[Track, _Order] = {}
        self._newest = 0  # the highest id of an object that is known to be none of these

    def __contains__(self, track: Track) -> bool:
        return track in self._orders

    def add(self, track: Track, picture: Array, until: float) -> None:
        """`picture` is the latest. Past `MAX_IGNORED`, the one that would expire first makes room."""
        track.ignored_until, self._newest = until, self._tracker.last_id
        if track not in self._orders or track not in self._tracker.directions:
            self._orders[track] = _Order(Anchor(picture, track.box))
        if len(self._orders) > MAX_IGNORED:
            self.remove(min(self._orders, key=lambda each: each.ignored_until))

    def remove(self, track: Track) -> None:
        track.ignored_until = -math.inf
        self._orders.pop(track, None)

    def clear(self) -> None:
        for track in list(self._orders):
            self.remove(track)

    def cut(self, before: Array, size: tuple[int, int]) -> None:
        """Take the picture before a cut, and the size of those after it. Only what is seen again stays ignored."""
        for track, order in self._orders.items():
            if track in self._tracker.tracks:
                self._tracker.tracks.remove(track)
                order.anchor.learn(before, track.box)
                order.set_aside = True
            order.anchor.box = stretched(order.anchor.box, (before.shape[1], len(before)), size)
            order.next_try = -math.inf

    def step(self, observation: Observation, held: Track | None) -> Array | None:
        """Return 0 on and around each ignored object in view, and 1 elsewhere. None stands for all ones."""
        field = None if observation.flow is None or observation.flow.at_rest else observation.scene_flow
        in_view = []
        for track, order in list(self._orders.items()):
            if track.ignored_until <= observation.now:
                self.remove(track)
            elif track not in self._tracker.directions:
                if field is not None:
                    order.anchor.box = with_scene(order.anchor.box, field)
                if observation.now >= order.next_try:
                    self._bring_back(track, order, observation)
                if not order.set_aside:
                    in_view.append(track)
        if not in_view:
            return None
        self._grow(in_view)
        others = [track.box for track in self._tracker.tracks if track.objectness > SEEN and track not in self._orders]
        return unignored([track.box for track in in_view], others, held.box if held else None, observation.frame.grid)

    def _bring_back(self, track: Track, order: _Order, observation: Observation) -> None:
        """A track that is lost, or that a passer-by took along, goes to where its object still stands."""
        anchor, picture = order.anchor, observation.frame.bgr
        if order.set_aside:
            found = anchor.find(picture, anchor.box, _AFTER_A_CUT, _RECOGNISED)
        elif track.slack:
            found = anchor.find(picture, track.box, track.slack + _NEAR, _RECOGNISED)
        elif iou(track.box, anchor.box) < _STRAYED:
            found = anchor.find(picture, track.box, _NEAR, _UNMOVED)
            order.moves |= found is not None and iou(found, anchor.box) < _STRAYED
            found = found or anchor.find(picture, anchor.box, _NEAR, _UNMOVED)
        else:
            order.next_try = observation.now + _RETRY
            return
        if found is None:
            order.next_try = observation.now + _RETRY * len(self._orders)
            return
        if order.set_aside:
            self._tracker.tracks.append(track)
        has_grown = order.moves and share_in(found, track.box) > _TAKEN_IN
        if order.set_aside or track.slack or not has_grown:
            track.box = found
        track.slack, anchor.box, order.set_aside = 0.0, found, False

    def _grow(self, ignored: list[Track]) -> None:
        """What was only partly in view comes to be seen whole, which the tracker takes for a new object."""
        objects = [track for track in self._tracker.tracks if track.confidence > SEEN and track not in self._orders]
        for new in objects:
            if new.id > self._newest and not new.held:
                for part in ignored:
                    if _continues(part.box, new.box):
                        part.box, part.objectness, part.blob = new.box, new.objectness, new.blob
                        self._tracker.tracks.remove(new)
                        break
        self._newest = max([self._newest, *(track.id for track in objects)])


def _continues(part: Box, whole: Box) -> bool:
    """Whether a box takes in another, and is larger in one direction only."""
    widths, heights = ((whole[at + 2] - whole[at]) / max(part[at + 2] - part[at], 1) for at in (0, 1))
    return share_in(part, whole) > _TAKEN_IN and min(widths, heights) < _AS_WIDE
