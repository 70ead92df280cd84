"""Measures on the three clips of `footage/`, which have no labels but the few facts below."""

from __future__ import annotations

from itertools import pairwise
from pathlib import Path

import numpy as np

from saliency_ros import Settings
from saliency_ros.evaluation.boxes import SOMETHING, Seen, watcher
from saliency_ros.evaluation.datasets import Footage
from saliency_ros.imaging.video import Video
from tools.rig.tables import show

# The first and last frame of each stretch in which nobody and nothing is in view.
_EMPTY = {"people": ((10, 50), (460, 492), (708, 734), (880, 910)), "cars": ((13, 45), (118, 172), (249, 304))}


def _watch(data: Path, name: str) -> list[Seen]:
    video, watch = Video(data / f"footage/{name}.mp4"), watcher(Settings())
    return [watch(frame, at / video.rate) for at, frame in enumerate(video)]


def _ids(stretch: list[Seen], first: int | None = None) -> int:
    return len({region.id for seen in stretch for region in seen.regions[:first]})


def footage(data: Path, _ours: bool) -> None:
    width = Footage(data / "footage/dashcam.mp4", 1).size()[0]
    verge = np.mean([seen.focus.x >= 2 / 3 * width for seen in _watch(data, "dashcam") if seen.focus])
    shares = [("dashcam: foci in the right third, which is only verge", float(verge))]
    watched = {name: _watch(data, name) for name in _EMPTY}
    for name, stretches in _EMPTY.items():
        levels = np.array([seen.activity for first, last in stretches for seen in watched[name][first : last + 1]])
        shares.append((f"{name}: empty frames that are active", float((levels >= SOMETHING).mean())))
    show("Footage", ["", "Share"], shares)

    people, rows = watched["people"], []
    for (_, last_empty), (next_empty, _) in pairwise([*_EMPTY["people"], (len(people), None)]):
        stretch = people[last_empty + 1 : next_empty]
        boxes = float(np.mean([len(seen.regions) for seen in stretch]))
        rows.append((f"{last_empty + 1}-{next_empty - 1}", boxes, _ids(stretch, 1), _ids(stretch)))
    show("people, between its empty stretches", ["Frames", "Boxes a frame", "Ids of the first box", "All ids"], rows)
