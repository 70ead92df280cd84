"""The held object. It is followed by its own look, so that it need not be anything that the network knows."""

from __future__ import annotations

import math

from saliency_ros.objects.boxes import Box, around, centre, share_in
from saliency_ros.objects.directions import MEMORY, Ray, ray_to
from saliency_ros.objects.track import Track
from saliency_ros.objects.tracker import Tracker
from saliency_ros.observation import Observation
from saliency_ros.steering.moves import stretched
from saliency_ros.steering.pace import PacedFollower
from saliency_ros.steering.targets import Target

_PATIENCE = 3.0  # seconds for which it may be hidden
_IN_VIEW = 0.7  # share of its box in the frame, under which an object that is not seen has left rather than hidden
_WHOLE = 0.99  # the same, from which its look can be learnt
_WATCH = 0.1  # seconds between looks for an object whose place is in doubt


class Hold:
    """`state` is none, holding, hidden, out of view, lost or released. `direction` is set while it is out of view."""

    def __init__(self, tracker: Tracker) -> None:
        self.track: Track | None = None
        self.state = "none"
        self.direction: Ray | None = None
        self._tracker = tracker
        self._follower: PacedFollower | None = None
        self._unreplayed_target: Target | None = None
        self._in_doubt = False  # it was out of view, or there was a cut, so the follower's own place is stale
        self._camera_moved = False  # since it was last seen
        self._hidden_for = self._missing_for = self._next_look = 0.0

    def take(self, track: Track, target: Target) -> None:
        """Hold `track`. `replay` must be called before the next `step`."""
        self.release()
        self.track, track.held, self._follower = track, True, None
        self._hidden_for = self._missing_for = 0.0
        self._in_doubt = self._camera_moved = track in self._tracker.directions or track.slack > 0
        self._unreplayed_target = target

    def replay(self) -> None:
        """Learn a new target's appearance from its frame, if that is still stored, and follow it to the latest."""
        track, target, self._unreplayed_target = self.track, self._unreplayed_target, None
        if track is None or target is None:
            return
        box, moments = target.box, target.moments
        if moments[0].picture is None:
            box, moments = track.box, moments[-1:]
        if self._in_doubt and len(moments) == 1:
            return
        for moment in moments:
            assert moment.picture is not None  # the oldest are dropped first
            if self._follower is None:
                self._follower = PacedFollower(moment.picture, box)
            elif not self._in_doubt:
                box = self._follower.step(moment.picture, moment.flow, moment.scene_flow, moment.elapsed)
        if not self._in_doubt:
            track.box = box

    def release(self, why: str = "released") -> None:
        if self.track:
            self.track.held, self.track, self.state, self.direction = False, None, why, None

    def cut(self, old_size: tuple[int, int], size: tuple[int, int]) -> None:
        """It may have been a hand over the lens, or a change of the frame's shape, so the object is looked for."""
        if self.track:
            self.track.box, self._in_doubt, self._next_look = stretched(self.track.box, old_size, size), True, 0.0

    def step(self, observation: Observation) -> Track | None:
        """Move the held track to this frame. Return it while it is in view."""
        track, directions = self.track, self._tracker.directions
        if track is None:
            return None
        self._camera_moved |= observation.flow is None or not observation.flow.at_rest
        if track in directions:
            seen = self._watch_the_border(track, observation)
        elif track in self._tracker.tracks:
            seen = self._follow(track, observation)
        else:
            self.release("lost")
            return None
        self.direction = None
        if seen:
            self.state, self._in_doubt, self._camera_moved = "holding", False, False
            track.unseen = track.slack = self._hidden_for = self._missing_for = 0.0
            return track
        self._missing_for += observation.elapsed
        if track in directions or share_in(track.box, (0, 0, *observation.frame.size)) < _IN_VIEW:
            self.state, self._hidden_for = "out of view", 0.0
            self.direction = directions.direction(track) or ray_to(track.box, observation)
        else:
            self.state, self._hidden_for = "hidden", self._hidden_for + observation.elapsed
        if self._hidden_for > _PATIENCE or self._missing_for > MEMORY + _PATIENCE:
            self.release("lost")
        return self.track if self.state == "hidden" else None

    def _follow(self, track: Track, observation: Observation) -> bool:
        """Return whether it is seen. While the follower's place is in doubt, the tracker's stands."""
        picture, follower = observation.frame.bgr, self._follower
        if follower is None:  # it was taken while out of view, so its look is still to be learnt
            if track.unseen or track.slack or share_in(track.box, (0, 0, *observation.frame.size)) < _WHOLE:
                return False
            self._follower = PacedFollower(picture, track.box)
            return True
        if self._in_doubt:
            return self._look_near(track, track.box, observation)
        sighted = track.box if track.unseen == 0 else None  # by the network, maybe where the follower did not look
        track.box = follower.step(picture, observation.flow, observation.scene_flow, observation.elapsed)
        return follower.visible or (sighted is not None and self._look_near(track, sighted, observation))

    def _watch_the_border(self, track: Track, observation: Observation) -> bool:
        """What has left a resting camera's view by itself may come back the same way."""
        self._in_doubt = True
        if self._camera_moved or not self._look_near(track, _inside(track.box, observation.frame.size), observation):
            return False
        self._tracker.directions.forget(track)
        self._tracker.tracks.append(track)
        return True

    def _look_near(self, track: Track, box: Box, observation: Observation) -> bool:
        if self._follower is None or observation.now < self._next_look:
            return False
        self._next_look = observation.now + _WATCH - 1e-3
        if found := self._follower.look_near(observation.frame.bgr, box):
            track.box, self._next_look = found, -math.inf
        return found is not None


def _inside(box: Box, size: tuple[int, int]) -> Box:
    """The nearest box of the same size that is within the frame."""
    (x, y), width, height = centre(box), box[2] - box[0], box[3] - box[1]
    return around(
        min(max(x, width / 2), size[0] - width / 2), min(max(y, height / 2), size[1] - height / 2), width, height
    )
