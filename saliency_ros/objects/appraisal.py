"""What the channels say of each object: where to look at it, and how much it matters."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.channels.stack import Stack
from saliency_ros.imaging.frame import CELL, everywhere
from saliency_ros.objects.boxes import Box, area, shared
from saliency_ros.objects.track import SEEN, Track
from saliency_ros.observation import Observation
from saliency_ros.runtime.jit import kernel

_STILL_SEEN = 0.5 * SEEN  # for an object that has just had the focus
_LEAST_ALLOWED = 0.3  # share of its box
_FILLS = 0.2  # share of its box that an object's motion or novelty is expected to fill
# Shares of the score: for being an object at all, for its look, and for moving or being new.
_BEING, _LOOKING, _CHANGING = 0.25, 0.25, 0.5
_BARELY = np.float32(1e-6)  # the look of any edge at all
_HALF_CHANGE = 0.06
_FULL_SIZE, _SIZE_POWER = 0.02, 0.28  # share of the frame; the network is wrong more often about what is smaller
_LEAST_MERIT = 0.1  # under this it is a speck or a pebble
_SMALL = 2.5 * CELL  # pixels; the middle of a box this small is a better place to look than any cell


class Appraisal(NamedTuple):
    track: Track
    box: Box  # the part that is in the frame
    place: tuple[float, float]  # where to look at it, as (row, column)
    merit: float  # 0..1, on a fixed scale
    score: float  # that, after top-down maps
    saliency: float  # at the place
    motion: float
    novelty: float
    change: float  # 0..1: how sure it is that it moves or is new


def surely_changing(level: float) -> float:
    """From a level of motion or novelty to 0..1."""
    return level**2 / (level**2 + _HALF_CHANGE**2)


def appraise(
    observation: Observation,
    tracks: list[Track],
    channels: Stack,
    saliency: Array,
    prior: Array | None,
    target: Track | None,
) -> list[Appraisal]:
    """Return the tracks that count as objects now, largest first. `target` counts whatever it looks like."""
    view, now = (0, 0, *observation.frame.size), observation.now
    boxes = {
        track: shared(track.box, view)
        for track in tracks
        if track is target
        or (track.confidence > (_STILL_SEEN if now - track.visited_at < 0.5 else SEEN) and track.ignored_until <= now)
    }
    ordered = sorted((each for each in boxes.items() if area(each[1])), key=lambda each: -area(each[1]))
    if not ordered:
        return []
    table = np.empty((len(ordered), 8))
    looks = (channels.of_role("gaze") + channels.of_role("contrast") + _BARELY) * observation.edges
    prior = everywhere(saliency.shape) if prior is None else prior
    edges = np.array([box for _, box in ordered], float) / CELL
    _pool(edges, saliency, prior, looks, channels.of_role("motion"), channels.of_role("novelty"), table)
    objects = []
    for (track, box), (row, column, peak, wanted, allowed, look, motion, novelty) in zip(
        ordered, table.tolist(), strict=True
    ):
        if not (look or track is target):  # its place is blank, so it has gone
            continue
        if allowed < _LEAST_ALLOWED and not (track is target and allowed):
            continue
        if (track is target or max(box[2] - box[0], box[3] - box[1]) < _SMALL) and allowed > 0.999:
            row, column = (box[1] + box[3]) / (2 * CELL) - 0.5, (box[0] + box[2]) / (2 * CELL) - 0.5
        change = surely_changing(max(motion, novelty))
        size = min(area(box) / area(view) / _FULL_SIZE, 1) ** _SIZE_POWER
        merit = (1 - (1 - track.objectness * size) * (1 - track.blob)) * (
            _BEING + _LOOKING * look / (look + 0.5) + _CHANGING * change
        )
        merit = max(merit, track.match if track is target else track.match**2)
        if merit > _LEAST_MERIT or track is target:
            objects.append(Appraisal(track, box, (row, column), merit, merit * wanted, peak, motion, novelty, change))
    return objects


@kernel("void(f8[:, ::1], f4[:, ::1], f4[:, ::1], f4[:, ::1], f4[:, ::1], f4[:, ::1], f8[:, ::1])")
def _pool(
    boxes: Array, saliency: Array, prior: Array, looks: Array, motion: Array, novelty: Array, table: Array
) -> None:
    """For each box in cells: its best place, saliency and prior there, allowed share, look, motion and novelty."""
    for at in range(len(boxes)):
        left, top, right, bottom = boxes[at, 0], boxes[at, 1], boxes[at, 2], boxes[at, 3]
        best, best_y, best_x = -1.0, 0, 0
        cells = allowed = look = moving = moving_squared = new = new_squared = 0.0
        for y in range(int(top), math.ceil(bottom)):
            for x in range(int(left), math.ceil(right)):
                # The middle counts most, since the corners of a box are mostly background.
                off = ((2 * y + 1 - top - bottom) / (bottom - top + 1)) ** 2 + (
                    (2 * x + 1 - left - right) / (right - left + 1)
                ) ** 2
                weight, wanted = max(1 - 0.7 * off, 0.02), prior[y, x]
                worth = (saliency[y, x] + 1e-4) * weight * wanted * wanted * wanted
                if worth > best:
                    best, best_y, best_x = worth, y, x
                cells, allowed, look = cells + weight, allowed + weight * (wanted > 0), max(look, weight * looks[y, x])
                moving, moving_squared = moving + weight * motion[y, x], moving_squared + weight * motion[y, x] ** 2
                new, new_squared = new + weight * novelty[y, x], new_squared + weight * novelty[y, x] ** 2
        table[at, 0] = min(max(best_y, top - 0.45), bottom - 0.55)
        table[at, 1] = min(max(best_x, left - 0.45), right - 0.55)
        table[at, 2], table[at, 3], table[at, 4], table[at, 5] = (
            saliency[best_y, best_x],
            prior[best_y, best_x],
            allowed / cells,
            look,
        )
        table[at, 6] = min(moving_squared / (moving + 1e-9), moving / (_FILLS * cells))
        table[at, 7] = min(new_squared / (new + 1e-9), new / (_FILLS * cells))
