"""The best objects, as boxes in source pixels."""

from __future__ import annotations

import math

import cv2
import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.imaging.frame import CELL, Frame
from saliency_ros.objects.appraisal import Appraisal
from saliency_ros.objects.boxes import Box, cells, shared
from saliency_ros.objects.track import Track
from saliency_ros.result import Region
from saliency_ros.settings.model import Regions


def best_regions(
    objects: list[Appraisal], focused: Track | None, allowed: Array | None, frame: Frame, rule: Regions
) -> list[Region]:
    """The focus's object first, then the others by score. Edges where `allowed` is wholly 0 are cut off."""
    room = rule.max_area * math.prod(frame.source_size) if rule.max_area else math.inf
    regions: list[Region] = []
    for each in sorted(objects, key=lambda each: (each.track is not focused, -each.score)):
        if len(regions) == rule.count or (each.score < rule.min_score and each.track is not focused):
            break
        x, y, width, height = _in_source(each.box, allowed, frame, rule)
        if 0 < width * height <= room:
            room -= width * height
            track = each.track
            regions.append(Region(x, y, width, height, each.score, track.id, each.motion, each.novelty, track.match))
    return regions


def _in_source(box: Box, allowed: Array | None, frame: Frame, rule: Regions) -> tuple[int, int, int, int]:
    across, down = (side / CELL for side in frame.cell_size)
    left, right = _padded(box[0] * across, box[2] * across, frame.source_size[0], rule)
    top, bottom = _padded(box[1] * down, box[3] * down, frame.source_size[1], rule)
    if allowed is None:
        return left, top, right - left, bottom - top
    rows, columns = cells((left / across, top / down, right / across, bottom / down))
    if np.count_nonzero(own := allowed[rows, columns]) < own.size:
        x, y, width, height = cv2.boundingRect((own > 0).view(np.uint8))
        x, y = (x + columns.start) * CELL, (y + rows.start) * CELL
        free = (
            math.ceil(x * across),
            math.ceil(y * down),
            int((x + width * CELL) * across),
            int((y + height * CELL) * down),
        )
        left, top, right, bottom = map(int, shared((left, top, right, bottom), free))
    return left, top, max(right - left, 0), max(bottom - top, 0)


def _padded(low: float, high: float, limit: int, rule: Regions) -> tuple[int, int]:
    """At the frame's border, a box slides inwards only as far as its least size needs."""
    size = max(round((high - low) * (1 + 2 * rule.padding)), rule.min_size)
    start = round((low + high - size) / 2)
    return max(min(start, limit - rule.min_size), 0), min(max(start + size, rule.min_size), limit)
