"""Turns the network's boxes and blobs into tracks, which follow the flow between sightings."""

from __future__ import annotations

import math

import numpy as np

from saliency_ros.motion.carry_boxes import AT_THE_BORDER, follow_boxes
from saliency_ros.motion.flow import Flow
from saliency_ros.objects.boxes import Box, hull, iou, share_in
from saliency_ros.objects.directions import Directions
from saliency_ros.objects.matching import explain, is_cut_off, pair_up
from saliency_ros.objects.track import SEEN, Sighting, Track
from saliency_ros.observation import Observation

MAX_TRACKS = 16  # in view, besides those that are held or ignored
_LIFE = 2.0  # seconds for which a track with no sign can be taken up again
_OUT_OF_VIEW = 0.15  # share of its box that is still in the frame
_WORTH_A_TRACK = 0.7 * SEEN  # a second sighting may make an object of it
_COURSE = 0.2  # time constant of a track's velocity, in seconds
_INERTIA, _COASTING = 0.02, 20.0  # its weight against the flow, in cells: usually, and while it is behind another
_PASSING, _OVERLAP = 8.0, 0.125  # pixels a second and IoU, from which one track may be passing behind another
_NEW_BOX, _NEW_CONFIDENCE = 0.8, 0.55  # shares of a sighting in a track's box, and in its objectness
_BLOB_RISE, _BLOB_FALL = 0.05, 0.15  # time constants, in seconds
_OUTLINED = 0.21  # objectness from which the network knows the extent better than a blob
_SURELY_WHOLE = 0.5  # the same for one at the border, which may be coming into view
_PULL = 10.0  # per second: how fast a new blob corrects the box of an object that the network wholly doubts
_GROWTH = 0.7  # share of a blob's pull with which it widens the network's box


class Tracker:
    def __init__(self) -> None:
        self.tracks: list[Track] = []  # in view, though some may be hidden
        self.directions = Directions()
        self.last_id = 0
        self._view: Box = (0, 0, 0, 0)

    def add(self, box: Box) -> Track:
        self.last_id += 1
        self.tracks.append(Track(self.last_id, box))
        return self.tracks[-1]

    def every(self) -> list[Track]:
        """The tracks in view and out of it."""
        return self.tracks + self.directions.tracks()

    def outlined(self) -> tuple[Box, ...]:
        """The boxes of the objects that the network is sure of."""
        return tuple(track.box for track in self.tracks if track.objectness > _OUTLINED)

    def follow(self, observation: Observation) -> None:
        """Move the tracks to this frame, and take in the network's boxes if it has any."""
        if observation.flow is None:
            self._start_scene(observation)
        elif self.tracks:
            self._move(observation.flow, observation.elapsed)
        self.tracks += self.directions.step(observation)
        if observation.prediction:
            self._take_detections([Sighting(tuple(row[:4]), row[4]) for row in observation.prediction.boxes.tolist()])
        self._prune(observation)

    def take_blobs(self, blobs: list[Sighting], observation: Observation) -> None:
        """A blob that no outlined object explains is an object of its own."""
        outlined = [track for track in self.tracks if self._knows_extent(track)] if blobs else []
        filled, loose = explain(blobs, outlined)
        found = self._pair([track for track in self.tracks if track not in outlined], loose, are_blobs=True)
        elapsed = observation.elapsed if observation.flow else math.inf
        rise, fall = (1 - math.exp(-elapsed / each) for each in (_BLOB_RISE, _BLOB_FALL))
        for track in self.tracks:
            sighting = found.get(track) or filled.get(track)
            if sighting and track in found:
                self._sight(track, sighting.box, rise)
            elif sighting and observation.change is None:  # the network's box grows to all that moves with it
                self._sight(track, hull(track.box, sighting.box), rise * _GROWTH)
            elif sighting and sighting.is_new:  # its changed pixels are an outline on every frame
                self._sight(track, sighting.box, min(rise, _PULL * (1 - track.objectness) * elapsed))
            track.blob += rise * (sighting.confidence - track.blob) if sighting else -fall * track.blob

    def _knows_extent(self, track: Track) -> bool:
        """What is coming into view grows from frame to frame, which its blob shows before the network's next run."""
        entering = is_cut_off(track.box, self._view) and track.objectness < min(track.blob, _SURELY_WHOLE)
        return track.held or (track.objectness > _OUTLINED and not entering)

    def _move(self, flow: Flow, elapsed: float) -> None:
        """The flow in a box that is partly hidden is that of what hides it, so such a box keeps its own course."""
        sure = [track.box for track in self.tracks if track.objectness > _OUTLINED]
        expected = []
        for track in self.tracks:
            across, along = track.velocity
            behind = abs(across) + abs(along) > _PASSING and _is_behind(track.box, sure)
            expected.append((across * elapsed, along * elapsed, _COASTING if behind else _INERTIA))
        moved, steps = follow_boxes(np.array([track.box for track in self.tracks], float), np.array(expected), flow)
        share = 1 - math.exp(-elapsed / _COURSE)
        for track, box, (right, down, _) in zip(self.tracks, moved.tolist(), steps.tolist(), strict=True):
            across, along = track.velocity
            track.velocity = (across + share * (right / elapsed - across), along + share * (down / elapsed - along))
            track.box, track.unseen = tuple(box), track.unseen + elapsed

    def _take_detections(self, detections: list[Sighting]) -> None:
        found = self._pair(self.tracks, detections, are_blobs=False)
        for track in self.tracks:
            if (sighting := found.get(track)) is None:
                track.objectness *= 1 - _NEW_CONFIDENCE
            else:
                box, confidence = sighting.box, sighting.confidence
                self._sight(track, box, _NEW_BOX * min(confidence / max(track.confidence, 1e-3), 1.2))
                track.objectness += (_NEW_CONFIDENCE if track.objectness else 1) * (confidence - track.objectness)

    def _pair(self, tracks: list[Track], sightings: list[Sighting], are_blobs: bool) -> dict[Track, Sighting]:
        """A sighting that fits no track begins one."""
        pairs, others = pair_up(tracks, sightings, self._view, are_blobs)
        for sighting in others:
            if sighting.confidence > _WORTH_A_TRACK and share_in(sighting.box, self._view) > 2 * _OUT_OF_VIEW:
                pairs[self.add(sighting.box)] = sighting
        return pairs

    def _sight(self, track: Track, box: Box, share: float) -> None:
        share = 1.0 if track.slack or track.unseen > _LIFE / 2 else share
        edges = zip(track.box, box, self._view, (-1, -1, 1, 1), strict=True)
        left, top, right, bottom = (
            old if side * (old - border) > 0 and abs(new - border) < AT_THE_BORDER else old + share * (new - old)
            for old, new, border, side in edges
        )
        track.box, track.unseen, track.slack = (left, top, right, bottom), 0.0, 0.0

    def _start_scene(self, observation: Observation) -> None:
        """After a cut, only what a user asked for is kept. It may have been a hand over the lens."""
        self._view = (0, 0, *observation.frame.size)
        self.tracks = [track for track in self.tracks if track.held or track.ignored_until > observation.now]
        for track in self.tracks:
            track.objectness = track.blob = 0.0

    def _prune(self, observation: Observation) -> None:
        asked, others = [], []
        for track in self.tracks:
            is_asked = track.held or track.ignored_until > observation.now
            if share_in(track.box, self._view) < _OUT_OF_VIEW:
                if is_asked or track.confidence > SEEN / 2 or track.visited_at > observation.now - _LIFE:
                    self.directions.remember(track, observation)
            elif is_asked:
                asked.append(track)
            elif track.unseen < _LIFE:
                others.append(track)
        if len(others) > MAX_TRACKS:
            others = sorted(others, key=lambda track: -track.confidence - track.slack)[:MAX_TRACKS]
        self.tracks = asked + others


def _is_behind(box: Box, others: list[Box]) -> bool:
    """Whether it overlaps something of its own size whose foot is lower in the picture, and so nearer."""
    return any(other[3] > box[3] and iou(box, other) > _OVERLAP for other in others)
