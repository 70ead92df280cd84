"""Scores of `hold` and `search`, on clips with one target each. docs/evaluation.md defines each measure."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd
from tqdm import tqdm

from saliency_ros.arrays import Array
from saliency_ros.attention import Attention
from saliency_ros.evaluation.box_sets import Clip
from saliency_ros.evaluation.boxes import FIRST_SCORED, Seen, Watcher, on_box, watching
from saliency_ros.settings import Settings

_SEARCHED_EVERY = 15  # frames
_LOOKS, _LOOK_RATE = 5, 30.0  # steps for which a searched frame is shown, and their Hz
_FOUND = 0.5  # the match from which a region is called found
_LEAST_EXAMPLE = 4  # pixels a side, as `Attention.search` asks


class Steerable(NamedTuple):
    """Two ways to start a new run of a model. None is for what it cannot do."""

    hold: Callable[[Array, Array], Watcher] | None = None  # from frame 0 and a box in it
    search: Callable[[Array], Watcher] | None = None  # from an example


def _hold(settings: Settings, frame: Array, box: Array) -> Watcher:
    attention = Attention(settings)
    attention.step(frame, 0.0)
    attention.hold(tuple(box.tolist()))
    return watching(attention)


def _search(settings: Settings, example: Array) -> Watcher:
    attention = Attention(settings)
    attention.search(example)
    return watching(attention)


def have_one_target(clips: Sequence[Clip]) -> bool:
    """Whether each is a video that labels one object, which is there in frame 0."""
    return all(
        clip.rate
        and 0 in clip.labels
        and all(list(labels.ids) == [clip.labels[0].ids[0]] for labels in clip.labels.values())
        for clip in clips
    )


def _example(clip: Clip) -> Array:
    """The target in frame 0, with a little more if it is too small for a search."""
    box, size = clip.labels[0].boxes[0], np.array(clip.size())
    left, top = start = np.clip(box[:2].round(), 0, size - _LEAST_EXAMPLE).astype(int)
    right, bottom = np.maximum((box[:2] + box[2:]).round().astype(int), start + _LEAST_EXAMPLE)
    return next(clip.frames())[top:bottom, left:right].copy()


def _held(hold: Callable[[Array, Array], Watcher], clip: Clip) -> dict[str, float]:
    frames, hits = clip.labelled_frames(), []
    first, labels = next(frames)
    watch = hold(first, labels.boxes[0])
    for at, (frame, labels) in enumerate(frames, start=1):
        focus = watch(frame, at / (clip.rate or 1)).focus
        if at >= FIRST_SCORED and len(labels.boxes):
            hits.append(on_box(focus, labels.boxes, frame.shape[1]))
    return {"held": float(np.mean(hits))} if hits else {}


def _look(watch: Watcher, frame: Array) -> Seen:
    return [watch(frame, at / _LOOK_RATE) for at in range(_LOOKS)][-1]


def _called_found(seen: Seen) -> float:
    return np.nan if seen.regions is None else float(any(region.match >= _FOUND for region in seen.regions))


def _found(search: Callable[[Array], Watcher], clip: Clip, other: Clip) -> dict[str, float]:
    own, absent, rows = _example(clip), _example(other), []
    for frame, labels in islice(clip.labelled_frames(), _SEARCHED_EVERY, None, _SEARCHED_EVERY):
        if len(labels.boxes):
            seen = _look(search(own), frame)
            row = {"found": on_box(seen.focus, labels.boxes, frame.shape[1]), "called_found": _called_found(seen)}
            if other is not clip and seen.regions is not None:
                row["other_called_found"] = _called_found(_look(search(absent), frame))
            rows.append(row)
    return dict(pd.DataFrame(rows).mean())


def score_targets(clips: Sequence[Clip], models: Mapping[str, Settings | Steerable]) -> pd.DataFrame:
    """Return a row for each model and clip. The example that should not be found is the target of the clip before."""
    rows = []
    for at, clip in enumerate(tqdm(clips, unit="clip", disable=None)):
        for name, model in models.items():
            hold, search = (partial(_hold, model), partial(_search, model)) if isinstance(model, Settings) else model
            scores = (_held(hold, clip) if hold else {}) | (_found(search, clip, clips[at - 1]) if search else {})
            rows.append({"model": name, "stimulus": clip.path.name, **scores})
    return pd.DataFrame(rows)
