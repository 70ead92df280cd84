"""All that users have asked for, and what it comes to in each frame."""

from __future__ import annotations

from typing import Any, NamedTuple

from saliency_ros.arrays import Array
from saliency_ros.channels.stack import Stack
from saliency_ros.imaging.frame import Frame
from saliency_ros.objects.track import Track
from saliency_ros.objects.tracker import Tracker
from saliency_ros.observation import Observation
from saliency_ros.steering.centre import centre_bias
from saliency_ros.steering.history import History
from saliency_ros.steering.hold import Hold
from saliency_ros.steering.ignore import MAX_IGNORED, Ignored
from saliency_ros.steering.maps import CameraMap, product
from saliency_ros.steering.search import Search
from saliency_ros.steering.targets import Target, find_target, resolve_tracks
from saliency_ros.steering.top_down import TopDownMaps, channel_gains


class Steering(NamedTuple):
    """Maps are on the grid, in 0..1. None stands for a map of ones."""

    gains: Array | None  # (channels, rows, columns): each channel's own top-down map
    prior: Array | None  # for the focus and the boxes. Where it is 0 there is neither
    wish: Array | None  # the same, times what bears on the focus alone
    unignored: Array | None  # the part of `prior` that comes from ignored objects
    graded: bool  # a top-down map is in force, so `prior` may hold more than 0 and 1
    target: Track | None  # takes the focus outright
    holding: bool  # the focus goes to the target or nowhere


class Orders:
    """A command that is refused raises ValueError, and changes nothing."""

    def __init__(self, tracker: Tracker, example: Array | None) -> None:
        self.held, self._ignored = Hold(tracker), Ignored(tracker)
        self._tracker, self._history, self._top_down = tracker, History(), TopDownMaps()
        self._pending_hold: Target | None = None
        self._last_recorded_id = 0  # a track with a higher id was created by a command since the latest frame
        self.search(example)

    def top_down(self, prior: Array, channel: str | None, stamp: float | None, timeout: float) -> bool:
        moments = self._history.since(stamp)
        late = max(moments[0].stamp - stamp, 0) if moments and stamp is not None else 0
        return self._top_down.add(prior, channel, late, moments, timeout)

    def hold(self, given: Any, stamp: float | None) -> None:
        """Validate the target now, and defer the rest, so that only the last hold of a burst is replayed."""
        if given is None:
            self._resolve_pending_hold()
            self.held.release()
            self._drop_unused_tracks()
            return
        self._pending_hold = target = find_target(given, stamp, self._history, self._tracker)
        if target.track:
            self._ignored.remove(target.track)

    def replay_hold(self) -> None:
        """Follow the latest hold's target from its frame to the latest one. Call this before each new frame."""
        self._resolve_pending_hold()
        self.held.replay()

    def ignore(self, targets: list[Any], stamp: float | None, timeout: float) -> None:
        """An empty list forgets all that are ignored."""
        if len(targets) > MAX_IGNORED:
            raise ValueError(f"at most {MAX_IGNORED} objects can be ignored at once, not {len(targets)}")
        found = [find_target(given, stamp, self._history, self._tracker) for given in targets]
        self._resolve_pending_hold()
        if not found:
            self._ignored.clear()
        for track in resolve_tracks(found, self._tracker):
            if track.held:
                self.held.release()
            picture, now = self._history.latest()
            self._ignored.add(track, picture, now + timeout)
        self._drop_unused_tracks()

    def search(self, example: Array | None) -> None:
        self._search = None if example is None else Search(example, self._tracker)
        for track in self._tracker.every():
            track.match = 0.0

    def cut(self, frame: Frame) -> None:
        """Take the first frame of a scene, before the tracker does."""
        if self._history.moments:
            self.held.cut(self._history.moments[-1].size, frame.size)
            self._ignored.cut(self._history.latest()[0], frame.size)
        if self._search:
            self._search.start_again()

    def steer(
        self, observation: Observation, channels: Stack, saliency: Array, fixed_prior: CameraMap | None
    ) -> Steering:
        """Also moves the tracks that are held, ignored or searched for."""
        sent = self._top_down.step(observation)
        held = self.held.step(observation)
        fixed = fixed_prior.on_grid(observation.frame.grid) if fixed_prior else None
        top_down = product(sent.get(None), fixed)
        unignored = self._ignored.step(observation, held)
        prior = product(observation.mask, top_down, unignored)
        holding = self.held.track is not None
        found = self._search.step(observation, saliency, prior, not holding) if self._search else None
        wish = product(prior, centre_bias(observation))
        gains, graded = channel_gains(channels, sent), top_down is not None
        return Steering(gains, prior, wish, unignored, graded, held if holding else found, holding)

    def record(self, observation: Observation, objects: list[Track]) -> None:
        """Keep the frame for the commands that will refer to it, with its objects and those that are ignored."""
        ignored = [track for track in self._tracker.tracks if track.ignored_until > observation.now]
        self._history.add(observation, objects + ignored)
        self._last_recorded_id = self._tracker.last_id

    def _resolve_pending_hold(self) -> None:
        if target := self._pending_hold:
            (track,), self._pending_hold = resolve_tracks([target], self._tracker), None
            self._ignored.remove(track)
            self.held.take(track, target)
            self._drop_unused_tracks()

    def _drop_unused_tracks(self) -> None:
        """Drop the tracks that commands created since the latest frame, and that are no longer held or ignored."""
        self._tracker.tracks = [
            track
            for track in self._tracker.tracks
            if track.id <= self._last_recorded_id or track.held or track in self._ignored
        ]
