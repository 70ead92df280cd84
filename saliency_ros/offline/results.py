"""Writes the files of `saliency run`. Nothing here grows with the length of the recording."""

from __future__ import annotations

import csv
import math
from collections import deque
from collections.abc import Iterable, Sequence
from contextlib import closing, nullcontext, suppress
from pathlib import Path

import cv2
import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.imaging.files import VideoWriter, write_image, writing
from saliency_ros.offline.result_files import HEATMAP, OVERLAY, map_file, remove_results
from saliency_ros.offline.tables import TABLES, Outcome
from saliency_ros.result import Result
from saliency_ros.runtime.overlay import Overlay, backdrop, draw_path, focus_share, with_heat
from saliency_ros.settings import Maps

_HEAT_BINS = 96
_SACCADE = 0.05  # of the frame's sides: a shorter move adds no point to the scanpath
_SCANPATH_POINTS = 60


class ResultWriter:
    """Touches the folder only at the first good frame, so that a run that cannot start loses nothing.

    `earlier` are the files that are removed then. A failed write raises OSError, with the file's name.
    """

    def __init__(self, folder: Path, earlier: list[Path], rate: float, maps: Maps | None) -> None:
        self.frames = self.processed = 0
        self._folder, self._earlier, self._maps = folder, earlier, maps
        self._waiting: list[Outcome] = []
        self._video = VideoWriter(folder / OVERLAY, rate)
        self._overlay = Overlay()
        self._heat = np.zeros((_HEAT_BINS, _HEAT_BINS), np.float32)
        self._scanpath: deque[tuple[float, float]] = deque(maxlen=_SCANPATH_POINTS)
        self._backdrop: Array | None = None

    def add_unused(self, stamp: float, status: str) -> None:
        """Record a frame that has no result."""
        self._record(Outcome(self.frames, stamp, status))

    def add(self, stamp: float, result: Result) -> None:
        """Record a frame in every file."""
        if not self.processed:
            self._start()
        self._draw(result)
        if self._maps:
            for name, values in result.maps.items():
                path = map_file(self._folder, name, self.frames, self._maps.encoding)
                path.parent.mkdir(parents=True, exist_ok=True)
                write_image(path, result.render(values, self._maps))
        self.processed += 1
        self._record(Outcome(self.frames, stamp, "focus" if result.focus else "none", result))

    def __enter__(self) -> ResultWriter:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        """Finish the video and the heat map, each even if the other fails, without hiding an earlier failure."""
        with suppress(OSError) if failure else nullcontext(), closing(self._video):
            if self._backdrop is not None:
                write_image(self._folder / HEATMAP, self._heat_map(self._backdrop))

    def _start(self) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        remove_results(self._earlier, self._folder)
        for name, table in TABLES.items():
            self._write_rows(name, [table.columns], "x")

    def _record(self, outcome: Outcome) -> None:
        self._waiting.append(outcome)
        self.frames += 1
        if self.processed:
            for name, table in TABLES.items():
                self._write_rows(name, (row for each in self._waiting for row in table.rows(each)), "a")
            self._waiting.clear()

    def _write_rows(self, name: str, rows: Iterable[Sequence[object]], mode: str) -> None:
        path = self._folder / name
        with writing(path), path.open(mode, encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(rows)

    def _draw(self, result: Result) -> None:
        self._backdrop = backdrop(result.frame)
        self._overlay.add(result)
        self._video.write(self._overlay.draw(result, self._backdrop))
        if share := focus_share(result):
            self._heat[int(share[1] * _HEAT_BINS), int(share[0] * _HEAT_BINS)] += 1
            if not self._scanpath or math.dist(share, self._scanpath[-1]) > _SACCADE:
                self._scanpath.append(share)

    def _heat_map(self, picture: Array) -> Array:
        height, width = picture.shape[:2]
        sigma = 0.03 * _HEAT_BINS * max(width, height)
        heat = cv2.GaussianBlur(self._heat, (0, 0), sigma / width, sigmaY=sigma / height)
        picture = with_heat(picture, np.sqrt(heat / (heat.max() or 1)))
        draw_path(picture, self._scanpath)
        return picture
