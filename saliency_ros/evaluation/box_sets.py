"""Data sets of labelled boxes: a folder with `videos/` or `images/`, and `boxes.csv`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from saliency_ros.arrays import Array
from saliency_ros.evaluation.datasets import Folder, Footage, check_in_pixels
from saliency_ros.evaluation.tables import read_table, refuse

_BOX = ["x", "y", "width", "height"]
_VIDEO_SUFFIXES = {".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mpg", ".mpeg", ".wmv"}
_LEAST_AREA = 0.01  # of a photo; a smaller label is left out


class Labels(NamedTuple):
    """The objects of one frame: boxes (n, 4) as x, y, width and height in pixels, and ids that are "" if unknown."""

    boxes: Array
    ids: Sequence[str]


_EMPTY = Labels(np.empty((0, 4)), ())


@dataclass(frozen=True)
class Clip(Footage):
    """A video or a photo, with the labels of each frame that is not empty."""

    labels: dict[int, Labels]

    def labelled_frames(self) -> Iterator[tuple[Array, Labels]]:
        count = 0
        for count, frame in enumerate(self.frames(), start=1):
            yield frame, self.labels.get(count - 1, _EMPTY)
        if max(self.labels, default=0) >= count:
            raise ValueError(
                f"boxes.csv has frame {max(self.labels)} of {self.path}, which has {count} frames; they count from 0"
            )


def load_boxes(root: Path, only: Sequence[str] = ()) -> list[Clip]:
    """Read a data set, or its clips named in `only`. A video with no row is empty throughout."""
    folder, path = Folder(root), root / "boxes.csv"
    if folder.kind == "video":
        table = read_table(path, ["video", "id"], ["frame", *_BOX], gaps=["id"], may_be_empty=True)
        unlabelled = {name for name in folder.names if Path(name).suffix.lower() in _VIDEO_SUFFIXES}
    else:
        table, unlabelled = read_table(path, ["image"], _BOX).assign(frame=0, id=""), set()
    refuse(path, table["frame"], (table["frame"] < 0) | (table["frame"] % 1 > 0), "is not a whole number from 0 up")
    for side in ("width", "height"):
        refuse(path, table[side], table[side] <= 0, "is not more than 0")
    rows = folder.split(table, path)
    names = folder.chosen(only) or set(rows) | unlabelled
    if not names:
        raise ValueError(f"{folder.path} has no videos")
    return [_clip(folder.footage(name), rows.get(name, table[:0])) for name in sorted(names)]


def _clip(footage: Footage, rows: pd.DataFrame) -> Clip:
    size, boxes = footage.size(), rows[_BOX].to_numpy(float)
    check_in_pixels(boxes[:, :2] + boxes[:, 2:] / 2, size, f"boxes of {footage.path}")
    if footage.rate is None:
        rows = rows[rows["width"] * rows["height"] >= _LEAST_AREA * size[0] * size[1]]
    labels = {int(at): Labels(own[_BOX].to_numpy(float), own["id"].tolist()) for at, own in rows.groupby("frame")}
    return Clip(footage.path, footage.rate, labels)
