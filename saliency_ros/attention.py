"""The model: one frame in, one `Result` out."""

from __future__ import annotations

import math
import numbers
from collections.abc import Mapping, Sequence
from typing import Any

from saliency_ros.arrays import Array
from saliency_ros.channels.stack import Channels, Stack, load
from saliency_ros.fusion import fuse
from saliency_ros.imaging.encodings import FrameReader
from saliency_ros.imaging.frame import Frame
from saliency_ros.motion.carry import Smoother
from saliency_ros.network.own import OwnNetwork
from saliency_ros.objects import blobs
from saliency_ros.objects.activity import Activity
from saliency_ros.objects.appraisal import Appraisal, appraise
from saliency_ros.objects.regions import best_regions
from saliency_ros.objects.tracker import Tracker
from saliency_ros.observation import Observation
from saliency_ros.observer import Observer
from saliency_ros.result import Focus, Result
from saliency_ros.runtime.clock import check_stamp
from saliency_ros.runtime.floating_point import ignore_float_errors
from saliency_ros.selection.selection import Selected, Selection
from saliency_ros.settings import Settings
from saliency_ros.settings.schema import walk
from saliency_ros.steering.maps import CameraMap, checked_map, product, read_map_file
from saliency_ros.steering.orders import Orders, Steering
from saliency_ros.steering.search import checked_example, read_example


class _Scene:
    """All that is kept on the grid, and so starts again at a cut, or when the frame's shape changes."""

    def __init__(self, observation: Observation) -> None:
        self.channels = Channels(observation.settings.channel_names)
        self.saliency, self.activity = Smoother(), Activity()
        self.selection = Selection(observation.frame.grid)
        self.focus: tuple[float, float] | None = None


class Attention:
    """Bad input of any kind raises ValueError, and changes nothing."""

    @ignore_float_errors
    def __init__(self, settings: Settings | None = None) -> None:
        self._settings = settings = settings or Settings()
        load(settings.channel_names)  # so that no frame waits for the compiler
        uses_own = settings.learned.file and "learned" in settings.channel_names
        self._own_network = OwnNetwork(settings.learned) if uses_own else None
        self._fixed_prior = read_map_file("top_down.file", settings.top_down.file)
        self._fixed_mask = read_map_file("mask.file", settings.mask.file, is_mask=True)
        self._fixed_example = read_example(settings.search.file)
        self._given_mask: CameraMap | None = None
        self._focal_length: float | None = None
        self.reset()

    @property
    def settings(self) -> Settings:
        return self._settings

    @ignore_float_errors
    def step(self, frame: Any, stamp: float) -> Result:
        """Take a uint8 or uint16 array of any size, BGR or grey, or an image message; and its time in seconds."""
        stamp = check_stamp(stamp)
        self._orders.replay_hold()
        restarted = self._observer.clock.jumps_back(stamp)
        seen = self._observe(self._read(frame, restarted), stamp)
        channels = self._scene.channels.step(seen)
        saliency = self._fuse(seen, channels)
        steering = self._orders.steer(seen, channels, saliency, self._fixed_prior)
        steered = channels.times(steering.gains)
        stimulus = self._stimulus(steered, saliency if steered is channels else fuse(steered, seen.settings))
        objects = self._find_objects(seen, steered, stimulus, steering)
        selected = self._scene.selection.step(seen, channels, stimulus, steering, objects)
        self._scene.focus = selected.place
        return Result(
            saliency=_masked(saliency, seen.mask),
            interest=selected.interest,
            visited=_masked(selected.visited, seen.mask),
            channels=channels.named(),
            focus=_focus(selected, steered, steering, seen.frame),
            regions=best_regions(objects, selected.track, steering.prior, seen.frame, seen.settings.regions),
            frame=seen.frame.replace_pixels(seen.frame.bgr.copy()),
            mask=None if seen.mask is None else seen.mask.copy(),
            restarted=restarted,
            activity=self._scene.activity.step(seen, channels),
            hold=self._orders.held.state,
            direction=self._orders.held.direction,
            is_scene_start=seen.flow is None,
        )

    @ignore_float_errors
    def work_ahead(self) -> None:
        """Do some of the next step now, such as after sending this one's result. It changes no result."""
        self._observer.work_ahead()

    @ignore_float_errors
    def hold(self, target: Any, stamp: float | None = None) -> None:
        """Keep the focus on an object until it is lost, or until `hold(None)`.

        `target` is a Region or its id, a point (x, y), or a box (x, y, width, height), in the pixels of the latest
        frame or of the one with `stamp`.
        """
        self._orders.hold(target, _optional(stamp))

    def ignore(self, target: Any, stamp: float | None = None) -> None:
        """Give an object no focus and no box for `ignore.timeout`. Calls add up, and None forgets them all.

        `target` and `stamp` are as for `hold`.
        """
        self.ignore_each([] if target is None else [target], stamp)

    @ignore_float_errors
    def ignore_each(self, targets: Sequence[Any], stamp: float | None = None) -> None:
        """Ignore several objects, all or none. An empty list forgets them all."""
        self._orders.ignore(list(targets), _optional(stamp), self._settings.ignore.timeout)

    @ignore_float_errors
    def search(self, example: Array | None) -> None:
        """Draw the focus to what looks like a uint8 BGR or grey crop of 4x4 or more, until `search(None)`."""
        self._example = None if example is None else checked_example(example)
        self._orders.search(self._example)

    @ignore_float_errors
    def set_top_down(self, prior: Array, channel: str | None = None, stamp: float | None = None) -> bool:
        """Steer attention by a map over the whole view, whose maximum is neutral and whose zeros are never attended.

        `stamp` is that of the frame that the map describes, by default the latest. Returns False if that is so long
        ago that the map has already expired.
        """
        if channel is not None and channel not in self._settings.channel_names:
            raise ValueError(f"there is no channel {channel!r}; there are {', '.join(self._settings.channel_names)}")
        prior = checked_map(prior, "a top-down map")
        return self._orders.top_down(prior, channel, _optional(stamp), self._settings.top_down.timeout)

    @ignore_float_errors
    def set_mask(self, mask: Array | None) -> None:
        """Never attend where `mask` is 0. It is fixed to the camera, and stays until it is replaced."""
        self._given_mask = None if mask is None else CameraMap(checked_map(mask, "a mask"), is_mask=True)

    def set_focal_length(self, pixels: float | None) -> None:
        """Make `Result.direction` exact. Without this, the camera is taken to see 67° across."""
        if pixels is not None and not (isinstance(pixels, numbers.Real) and 1 <= pixels < math.inf):
            raise ValueError(f"the focal length must be a number of pixels, 1 or more, not {pixels!r}")
        self._focal_length = pixels

    @ignore_float_errors
    def update(self, changes: Mapping[str, Any]) -> None:
        """Change settings by their dotted names, all or nothing, keeping the memory."""
        new = self._settings.updated(changes)
        for (name, spec, value), (_, _, old) in zip(walk(new), walk(self._settings), strict=True):
            if not spec.live and value != old:
                raise ValueError(f"{name} is read-only: it stays {old!r}, and cannot become {value!r} while running")
        prior, mask = self._fixed_prior, self._fixed_mask
        if "top_down.file" in changes:
            prior = read_map_file("top_down.file", new.top_down.file)
        if "mask.file" in changes:
            mask = read_map_file("mask.file", new.mask.file, is_mask=True)
        if "search.file" in changes:
            self._fixed_example = read_example(new.search.file)
            self.search(self._fixed_example)
        self._fixed_prior, self._fixed_mask, self._settings = prior, mask, new

    @ignore_float_errors
    def reset(self) -> None:
        """Forget all frames, objects, top-down maps and commands. Settings and the mask stay."""
        self._example = self._fixed_example
        self._forget(FrameReader(self._settings.working_width))

    def _forget(self, reader: FrameReader) -> None:
        self._reader, self._observer = reader, Observer(self._settings, self._own_network)
        self._tracker = Tracker()
        self._orders = Orders(self._tracker, self._example)

    def _read(self, picture: Any, restarted: bool) -> Frame:
        """Memory is cleared only once the picture is known to be good."""
        reader = FrameReader(self._settings.working_width) if restarted else self._reader
        frame = reader.read(picture)
        if restarted:
            held = self._orders.held
            held.release("lost")
            self._forget(reader)
            self._orders.held.state = held.state
        return frame

    def _observe(self, frame: Frame, stamp: float) -> Observation:
        mask = product(*(each.on_grid(frame.grid) for each in (self._fixed_mask, self._given_mask) if each))
        seen = self._observer.observe(frame, stamp, mask, self._focal_length, self._tracker.outlined(), self._settings)
        if seen.flow is None:
            self._scene = _Scene(seen)
            self._orders.cut(frame)
        self._tracker.follow(seen)
        return seen._replace(objects=self._tracker.outlined(), focus=self._scene.focus)

    def _fuse(self, seen: Observation, channels: Stack) -> Array:
        offsets, smoothing = seen.flow and seen.flow.total, seen.settings.fusion.smoothing
        return self._scene.saliency.add(fuse(channels, seen.settings), offsets, seen.elapsed, smoothing)

    def _stimulus(self, channels: Stack, saliency: Array) -> Array:
        return saliency * channels.visible(self._settings.focus.threshold)

    def _find_objects(self, seen: Observation, channels: Stack, saliency: Array, steering: Steering) -> list[Appraisal]:
        self._tracker.take_blobs(blobs.find(seen, channels, saliency), seen)
        objects = appraise(seen, self._tracker.tracks, channels, saliency, steering.prior, steering.target)
        self._orders.record(seen, [each.track for each in objects])
        return objects


def _optional(stamp: float | None) -> float | None:
    return None if stamp is None else check_stamp(stamp)


def _masked(values: Array, mask: Array | None) -> Array:
    """Always a copy, since the caller may draw on it."""
    return values.copy() if mask is None else values * mask


def _focus(selected: Selected, channels: Stack, steering: Steering, frame: Frame) -> Focus | None:
    if selected.place is None:
        return None
    row, column = (int(at + 0.5) for at in selected.place)
    wanted = 1.0 if steering.prior is None else steering.prior.item(row, column)
    return Focus(*frame.to_source(*selected.place), channels.mean_at(row, column) * wanted)
