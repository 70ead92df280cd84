"""Gaze data sets: a folder with `images/` or `videos/`, and `fixations.csv` or `samples.csv`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from saliency_ros.arrays import Array
from saliency_ros.evaluation.fixations import detect_fixations
from saliency_ros.evaluation.tables import read_table
from saliency_ros.imaging.files import read_image
from saliency_ros.imaging.video import Video

GAZE_TABLES = ("fixations.csv", "samples.csv")
_LARGEST_SHARE = 2.0  # a share of the picture's side may pass 1 a little, and no real label lies so near the corner


@dataclass(frozen=True)
class Footage:
    """A clip or a still. A still has only frame 0, and no rate."""

    path: Path
    rate: float | None

    def size(self) -> tuple[int, ...]:
        for frame in self.frames():
            return frame.shape[1::-1]
        raise ValueError(f"{self.path} has no frames")

    def frames(self) -> Iterator[Array]:
        return iter([read_image(self.path)] if self.rate is None else Video(self.path))


@dataclass(frozen=True)
class Stimulus(Footage):
    """Footage with its fixations: frame, observer, x, y."""

    fixations: pd.DataFrame


def load_dataset(root: Path, only: Sequence[str] = (), pixels_per_degree: float | None = None) -> list[Stimulus]:
    """Read a data set, or its stimuli named in `only`. Raw samples need `pixels_per_degree`."""
    folder = Folder(root)
    kind, table_path = folder.kind, root / "fixations.csv"
    raw = not table_path.exists()
    if raw:
        table_path = root / "samples.csv"
        if not table_path.exists():
            raise ValueError(f"{root} has none of fixations.csv, samples.csv and boxes.csv")
        if pixels_per_degree is None:
            raise ValueError(f"{table_path} holds raw samples, so give --pixels-per-degree")
        table = read_table(table_path, [kind, "observer"], ["time_ms", "x", "y"], gaps=["x", "y"])
    else:
        table = read_table(table_path, [kind, "observer"], ["x", "y", "frame"] if kind == "video" else ["x", "y"])
        table["frame"] = table.get("frame", 0)

    rows_of, chosen = folder.split(table, table_path), folder.chosen(only)
    if unseen := chosen - set(rows_of):
        raise ValueError(f"{table_path} has no rows for {min(unseen)}")
    stimuli = []
    for name in sorted(chosen or rows_of):
        footage, rows = folder.footage(name), rows_of[name]
        fixations = detect_fixations(rows, pixels_per_degree, footage.rate) if raw and pixels_per_degree else rows
        fixations = fixations[["frame", "observer", "x", "y"]].astype({"frame": int})
        stimuli.append(Stimulus(footage.path, footage.rate, fixations))
    return stimuli


def check_in_pixels(points: Array, size: tuple[int, ...], what: str) -> None:
    """Refuse points (n, 2) of which most cannot be pixels of a picture of `size`, since their scores would mislead."""
    picture = "the picture, which is {}x{}".format(*size)
    if 2 * (np.abs(points) <= _LARGEST_SHARE).all(axis=1).sum() > len(points):
        raise ValueError(f"most {what} seem to be in shares of the picture, such as 0..1; give pixels of {picture}")
    outside = ((points < -0.5) | (points >= np.subtract(size, 0.5))).any(axis=1)
    if 2 * outside.sum() > len(points):
        raise ValueError(
            f"{outside.mean():.0%} of the {what} lie outside {picture}; give its own pixels, from its top left corner"
        )


class Folder:
    """A data set's `videos/` or `images/`. Finds a file by its name in a table, where 0007 may have become 7."""

    def __init__(self, root: Path) -> None:
        self.kind = "video" if (root / "videos").is_dir() else "image"
        self.path = root / f"{self.kind}s"
        if not self.path.is_dir():
            raise ValueError(f"{root} has no folder 'images' or 'videos'")
        paths = sorted(self.path.iterdir())
        self.names = [path.name for path in paths if not path.name.startswith(".")]
        self._by_key: dict[str, list[Path]] = {}
        for path in paths:
            for key in {self._key(path.stem), self._key(path.name)}:
                self._by_key.setdefault(key, []).append(path)

    def split(self, table: pd.DataFrame, table_path: Path) -> dict[str, pd.DataFrame]:
        """A table's rows, by the name of their file."""
        files = table[self.kind].map({name: self._find(name, table_path) for name in table[self.kind].unique()})
        return {str(name): rows for name, rows in table.groupby(files)}

    def chosen(self, only: Sequence[str]) -> set[str]:
        return {self._find(name, "the list of names") for name in only}

    def footage(self, name: str) -> Footage:
        return Footage(self.path / name, Video(self.path / name).rate if self.kind == "video" else None)

    @staticmethod
    def _key(name: str) -> str:
        number = re.fullmatch(r"(\d+)([.,]0+)?", name)
        return str(int(number[1])) if number else name.casefold()

    def _find(self, name: str, named_in: object) -> str:
        alike = self._by_key.get(self._key(name), [])
        matches = [path for path in alike if name in (path.stem, path.name)] or alike
        if not matches:
            raise ValueError(f"'{name}' is in {named_in}, but {self.path} has no such file")
        if len(matches) > 1:
            raise ValueError(f"'{name}' in {named_in} could be {' or '.join(path.name for path in matches)}")
        return matches[0].name
