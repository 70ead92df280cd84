"""Runs the network a little on each frame, so that no frame is slow, and moves its answer to the present."""

from __future__ import annotations

import math
from typing import NamedTuple

import cv2
import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.imaging.frame import CELL
from saliency_ros.motion.carry import carry
from saliency_ros.motion.carry_boxes import carry_boxes
from saliency_ros.motion.flow import Flow
from saliency_ros.network import shipped
from saliency_ros.network.decoding import decode_boxes
from saliency_ros.network.own import OwnNetwork

_SHARPNESS = 1.6  # it hedges its bets, so a power of its density predicts held-out photos better
_MAX_AGE = 0.29  # seconds from one run to the next, so that a slow camera never sees a stale map
_PATIENCE = 4  # times as long, once both views of an unchanging scene have been seen
_ONE_SLICE = 0.0401  # seconds; a slower camera's frames each take more of a run, as more changes between them


class Prediction(NamedTuple):
    gaze: Array  # on the grid: about 0.01 on a bare wall, and some hundreds on a face
    boxes: Array  # (n, 5): left, top, right and bottom in working pixels, and confidence in 0..1


class Predictor:
    """Every other run sees the frame mirrored. The mean of two predicts better than either, at no more cost."""

    def __init__(self, own: OwnNetwork | None) -> None:
        self._own, self._slices = own, len(shipped.load_parts()) + 2  # with preparing and decoding
        self._run: _Run | None = None
        self._flows: list[Flow] = []  # since the last run began
        self._age, self._mirrored = 0.0, False
        self._due = self._pace = 0  # slices of the run: owed by now, and for each frame
        self._still_runs = 0  # that began since anything changed

    def step(self, bgr: Array, flow: Flow | None, elapsed: float, interval: int, still: bool) -> Prediction | None:
        """Return a prediction on the frames where a run ends. The first frame of a scene gets both views whole.

        `still` says that nothing differs from the scene as it has been.
        """
        if flow is None:
            self._run, self._flows, self._age, self._still_runs, self._mirrored = None, [], 0.0, 0, True
            plain, mirrored = (_Run(bgr, view, self._own).finish() for view in (False, True))
            return Prediction((plain.gaze + mirrored.gaze) / 2, plain.boxes)
        self._flows.append(flow)
        self._age += elapsed
        self._still_runs *= still
        if self._run is None:
            patience = _PATIENCE if self._still_runs >= 2 else 1
            if len(self._flows) < patience * interval and self._age < patience * _MAX_AGE:
                return None
            self._run, self._flows, self._age, self._due = _Run(bgr, self._mirrored, self._own), [], 0.0, 0
            self._mirrored, self._still_runs = not self._mirrored, self._still_runs + 1
        self._pace = math.ceil(max(self._slices / interval, min(elapsed / _ONE_SLICE, self._slices) ** 2.2))
        self._due += self._pace
        if self._due < self._slices:
            self._run.advance(self._due)
            return None
        (gaze, boxes), self._run = self._run.finish(), None
        for each in self._flows:
            gaze, boxes = carry(gaze[None], each.total)[0], carry_boxes(boxes, each)
        return Prediction(abs(gaze), boxes)

    def work_ahead(self) -> None:
        """Do the next frame's share of the run now. Its answer comes on the same frame either way."""
        if self._run:
            self._run.advance(min(self._due + self._pace, self._slices - 1))


class _Run:
    """One inference in slices: preparing the input, each part of the network, and decoding."""

    def __init__(self, bgr: Array, mirrored: bool, own: OwnNetwork | None) -> None:
        self._bgr, self._mirrored, self._own = cv2.flip(bgr, 1) if mirrored else bgr, mirrored, own
        self._tensors: dict[str, Array] = {}
        self._done_count = 0

    def advance(self, slice_count: int) -> None:
        """Run slices until `slice_count` are done. Decoding is left to `finish`."""
        for index in range(self._done_count, slice_count):
            if index == 0:
                self._tensors = shipped.prepare_input(self._bgr)
            else:
                part = shipped.load_parts()[index - 1]
                self._tensors[part.output_name] = part.run(self._tensors)
            self._done_count += 1

    def finish(self) -> Prediction:
        parts, (height, width) = shipped.load_parts(), self._bgr.shape[:2]
        self.advance(len(parts) + 1)
        maps, size = self._tensors[parts[-1].output_name][0], (width // CELL, height // CELL)
        log_density = cv2.resize(maps[0], size, interpolation=cv2.INTER_CUBIC)
        if self._own:  # its map has no scale of its own, so it takes the shipped one's peak
            custom = cv2.resize(self._own.predict(self._bgr), size, interpolation=cv2.INTER_CUBIC)
            log_density = (custom - custom.max()) / _SHARPNESS + log_density.max()
        gaze, boxes = np.exp(np.clip(_SHARPNESS * log_density, -20, 20)), decode_boxes(maps[1:], (width, height))
        if self._mirrored:
            gaze, boxes[:, [2, 0]] = cv2.flip(gaze, 1), width - boxes[:, [0, 2]]
        return Prediction(gaze, boxes)
