"""From what a user names (an id, a point or a box, as of some frame) to a track."""

from __future__ import annotations

import math
import numbers
import reprlib
from typing import Any, NamedTuple

import numpy as np

from saliency_ros.motion.carry_boxes import carry_boxes
from saliency_ros.objects.boxes import Box, area, around, iou, shared
from saliency_ros.objects.track import Track
from saliency_ros.objects.tracker import Tracker
from saliency_ros.result import Focus, Region
from saliency_ros.steering.history import FRAMES, History, Moment

_PATCH = 0.1  # side of the patch around a point, as a share of the frame's longer side
_SAME_OBJECT = 0.5  # IoU
_LEAST_SIDE = 3.0  # working pixels


class Target(NamedTuple):
    track: Track | None  # None if it is nothing that we follow
    box: Box  # as of the first of `moments`
    moments: list[Moment]  # from then to the latest frame


def resolve_tracks(targets: list[Target], tracker: Tracker) -> list[Track]:
    """Return the track of each target of one command. One that has none is carried to the latest frame and gets one."""
    untracked = [target for target in targets if target.track is None]
    boxes = np.array([target.box for target in untracked], float)
    for moment in untracked[0].moments[1:] if untracked else ():
        if moment.flow:
            boxes = carry_boxes(boxes, moment.flow)
    tracks = (_match_or_add_track(tuple(box), tracker) for box in boxes.tolist())
    return [target.track or next(tracks) for target in targets]


def _match_or_add_track(box: Box, tracker: Tracker) -> Track:
    best = max(tracker.tracks, key=lambda track: iou(track.box, box), default=None)
    return best if best and iou(best.box, box) > _SAME_OBJECT else tracker.add(box)


def find_target(given: Any, stamp: float | None, history: History, tracker: Tracker) -> Target:
    """Raises ValueError for anything that names no part of a recent frame."""
    if not history.moments:
        raise ValueError("there has been no frame yet, so there is nothing to point at")
    given = given.id if isinstance(given, Region) else given[:2] if isinstance(given, Focus) else given
    known = set(tracker.every())
    if isinstance(given, numbers.Integral) and not isinstance(given, bool):
        for track in known:
            if track.id == given:
                return Target(track, track.box, history.since(None))
        raise ValueError(f"there is no object with the id {given}: it is unknown, or has been gone for too long")
    moments = history.since(stamp)
    box, size = _as_box(given, moments[0]), moments[0].size
    if stamp is not None and stamp < moments[0].stamp - moments[0].elapsed:
        raise ValueError(
            f"the stamp {stamp:.3f} is before the oldest frame that is kept, at {moments[0].stamp:.3f}; "
            f"a command may be at most {FRAMES} frames late"
        )
    then = [(track, old) for track, old in moments[0].tracks if track in known]
    if area(box):
        fits = {track: fit for track, old in then if (fit := iou(old, box)) > _SAME_OBJECT}
        return Target(max(fits, key=fits.__getitem__, default=None), box, moments)
    under = [(track, old) for track, old in then if old[0] <= box[0] <= old[2] and old[1] <= box[1] <= old[3]]
    patch = shared(around(box[0], box[1], _PATCH * max(size), _PATCH * max(size)), (0, 0, *size))
    return Target(*min(under, key=lambda each: area(each[1])), moments) if under else Target(None, patch, moments)


def _is_finite(value: Any) -> bool:
    """A whole number may be too large for a float, and NumPy counts a span of time as one."""
    try:
        return isinstance(value, numbers.Real) and math.isfinite(value)
    except (OverflowError, TypeError):
        return False


def _as_box(given: Any, frame: Moment) -> Box:
    """In working pixels. A point is a box with no area."""
    values = (
        list(given) if isinstance(given, tuple | list) or (isinstance(given, np.ndarray) and given.ndim == 1) else []
    )
    if len(values) not in (2, 4) or not all(map(_is_finite, values)):
        raise ValueError(
            f"a target is a Region, an id, (x, y) or (x, y, width, height) in finite numbers, not {reprlib.repr(given)}"
        )
    (x, y, *size), (width, height) = map(float, values), frame.source_size
    across, down = frame.size[0] / width, frame.size[1] / height
    if not size:
        if not (-0.5 <= x <= width and -0.5 <= y <= height):
            raise ValueError(f"the point ({x:g}, {y:g}) is outside the frame of {width}x{height}")
        return around(min(x + 0.5, width) * across, min(y + 0.5, height) * down, 0, 0)
    if min(size) <= 0:
        raise ValueError(f"the box is empty: its size is {size[0]:g}x{size[1]:g}")
    left, top, right, bottom = box = shared((x, y, x + size[0], y + size[1]), (0, 0, width, height))
    if not area(box):
        raise ValueError(f"the box ({x:g}, {y:g}, {size[0]:g}, {size[1]:g}) is outside the frame of {width}x{height}")
    sides = max((right - left) * across, _LEAST_SIDE), max((bottom - top) * down, _LEAST_SIDE)
    return around((left + right) / 2 * across, (top + bottom) / 2 * down, *sides)
