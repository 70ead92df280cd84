"""Scores against labelled boxes. docs/evaluation.md defines each measure."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.ndimage import maximum_filter1d
from tqdm import tqdm

from saliency_ros.arrays import Array
from saliency_ros.attention import Attention
from saliency_ros.evaluation.box_sets import Clip, Labels
from saliency_ros.settings import Settings

FIRST_SCORED = 3  # frame of a video
SOMETHING = 0.1  # the level at which a channel, or activity, says that something is there
_TOLERANCE = 0.02  # of the frame's width
_BOXES_SCORED = 3
_LEAST_OVERLAP = 0.5  # intersection over union
_SAME_SIGHTING = 1.0  # seconds; after a longer gap, a new id is no fault
_SETTLING = 1.0  # seconds at a clip's start in which activity is not scored
_DOUBTFUL = 0.5  # seconds before and after an occupied frame, in which an object may be partly in view


class Box(NamedTuple):
    """What is scored of a region, whichever model gave it."""

    x: float
    y: float
    width: float
    height: float
    id: int = 0
    match: float = 0.0


class Seen(NamedTuple):
    """What a model makes of one frame. None is for what it does not offer, but a focus of None is a miss."""

    focus: Sequence[float] | None
    regions: Sequence[Box] | None = None
    motion: Array | None = None  # a map of any size, over the whole frame
    activity: float | None = None


Watcher = Callable[[Array, float], Seen]  # takes a frame and its stamp
Model = Settings | Callable[[], Watcher]


def watcher(model: Model) -> Watcher:
    """A new run of a parameter set, or of another model."""
    return watching(Attention(model)) if isinstance(model, Settings) else model()


def watching(attention: Attention) -> Watcher:
    def watch(frame: Array, stamp: float) -> Seen:
        result = attention.step(frame, stamp)
        regions = [Box(*region[:4], region.id, region.match) for region in result.regions]
        return Seen(result.focus, regions, result.channels.get("motion"), result.activity)

    return watch


def on_box(point: Sequence[float] | None, boxes: Array, width: int) -> bool:
    """Whether a point (x, y) lies in one of the boxes (n, 4), grown by 2% of the frame's `width`."""
    if point is None:
        return False
    inside = np.asarray(point[:2]) - boxes[:, :2]
    return bool(((inside >= -_TOLERANCE * width) & (inside <= boxes[:, 2:] + _TOLERANCE * width)).all(axis=1).any())


def highest_point(values: Array, size: tuple[int, ...]) -> tuple[float, float] | None:
    """The middle of a map's highest cell, in pixels of a frame of `size`. An all-zero map has none."""
    row, column = divmod(int(values.argmax()), values.shape[1])
    x, y = (column + 0.5) * size[0] / values.shape[1] - 0.5, (row + 0.5) * size[1] / values.shape[0] - 0.5
    return (x, y) if values.any() else None


def lit(values: Array, box: Array, size: tuple[int, ...]) -> bool:
    """Whether a map reaches `SOMETHING` in a cell that the box touches."""
    scale = np.divide(values.shape[::-1], size)
    (left, top), (right, bottom) = np.maximum([np.floor(box[:2] * scale), np.ceil((box[:2] + box[2:]) * scale)], 0)
    return bool((values[int(top) : int(bottom), int(left) : int(right)] >= SOMETHING).any())


def matches(regions: Sequence[Box], boxes: Array) -> dict[int, Box]:
    """Pair each of the first three regions with the free label that it overlaps most, if by a half or more."""
    found: dict[int, Box] = {}
    for region in regions[:_BOXES_SCORED] if len(boxes) else ():
        own = np.array(region[:4], float)
        sides = np.minimum(own[:2] + own[2:], boxes[:, :2] + boxes[:, 2:]) - np.maximum(own[:2], boxes[:, :2])
        shared = np.maximum(sides, 0).prod(axis=1)
        overlaps = shared / (own[2:].prod() + boxes[:, 2:].prod(axis=1) - shared)
        overlaps[list(found)] = 0
        if overlaps.max() >= _LEAST_OVERLAP:
            found[int(overlaps.argmax())] = region
    return found


def _frame_scores(seen: Seen, boxes: Array, size: tuple[int, ...]) -> list[tuple[str, float]]:
    if not len(boxes):
        return [] if seen.motion is None else [("empty_frames_lit", seen.motion.max() >= SOMETHING)]
    scores: list[tuple[str, float]] = [("focus_on_object", on_box(seen.focus, boxes, size[0]))]
    if seen.regions is not None:
        scores.append(("whole_boxes", len(matches(seen.regions, boxes)) / min(len(boxes), _BOXES_SCORED)))
    if seen.motion is not None:
        scores.append(("motion_on_object", on_box(highest_point(seen.motion, size), boxes, size[0])))
        scores += [("objects_lit", lit(seen.motion, box, size)) for box in boxes]
    return scores


def id_changes(frames: Sequence[tuple[Seen, Labels]], rate: float) -> dict[str, float]:
    """How often an object is matched under another id than it last was, for each second that objects are matched."""
    last: dict[str, tuple[float, int]] = {}
    changes = matched = 0
    for at, (seen, labels) in enumerate(frames):
        for label, region in matches(seen.regions or (), labels.boxes).items():
            if name := labels.ids[label]:
                then, id_then = last.get(name, (-math.inf, 0))
                changes += at - then <= _SAME_SIGHTING * rate and region.id != id_then
                matched += 1
                last[name] = at, region.id
    return {"id_changes_per_s": changes * rate / matched, "id_changes_per_s_weight": matched / rate} if matched else {}


def activity(levels: Sequence[float], occupied: Array, rate: float) -> dict[str, float]:
    """The shares of occupied and of empty frames that are active. `levels` and `occupied` have a value a frame."""
    active, settled = np.asarray(levels) >= SOMETHING, np.arange(len(levels)) >= _SETTLING * rate
    empty = settled & ~maximum_filter1d(occupied, 2 * int(_DOUBTFUL * rate) + 1)
    scores = {"occupied_active": active[settled & occupied].mean()} if (settled & occupied).any() else {}
    return scores | ({"empty_active": active[empty].mean(), "empty_active_weight": empty.sum()} if empty.any() else {})


def score_clip(model: Model, clip: Clip) -> dict[str, float]:
    """Each measure that the clip and the model allow, as its mean over the clip."""
    watch, size = watcher(model), clip.size()
    frames = [
        (watch(frame, at / (clip.rate or 1)), labels) for at, (frame, labels) in enumerate(clip.labelled_frames())
    ]
    # A photo shows no motion.
    scored = frames[FIRST_SCORED:] if clip.rate else [(seen._replace(motion=None), labels) for seen, labels in frames]
    if not scored:
        raise ValueError(f"{clip.path} ends before frame {FIRST_SCORED}, which is the first that is scored")
    values: dict[str, list[float]] = {}
    for seen, labels in scored:
        for name, value in _frame_scores(seen, labels.boxes, size):
            values.setdefault(name, []).append(value)
    means = {name: float(np.mean(each)) for name, each in values.items()}
    if clip.rate:
        means |= id_changes(frames, clip.rate)
        if levels := [seen.activity for seen, _ in frames if seen.activity is not None]:
            means |= activity(levels, np.array([len(labels.boxes) > 0 for _, labels in frames]), clip.rate)
    return means


def score_boxes(clips: Sequence[Clip], models: Mapping[str, Model]) -> pd.DataFrame:
    """Return a row for each model and clip."""
    return pd.DataFrame(
        {"model": name, "stimulus": clip.path.name, **score_clip(model, clip)}
        for clip in tqdm(clips, unit="clip", disable=None)
        for name, model in models.items()
    )
