"""How one box moves from frame to frame."""

from __future__ import annotations

import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.imaging.frame import CELL
from saliency_ros.motion.carry_boxes import carry_boxes
from saliency_ros.motion.flow import Flow
from saliency_ros.objects.boxes import Box


def scene_shift(field: Array | None, box: Box) -> tuple[float, float]:
    """How far a field of `Flow` has moved the scene at a box, as (x, y) in working pixels."""
    if field is None:
        return 0.0, 0.0
    row = min(max(int((box[1] + box[3]) / (2 * CELL)), 0), field.shape[1] - 1)
    column = min(max(int((box[0] + box[2]) / (2 * CELL)), 0), field.shape[2] - 1)
    return -CELL * field.item(1, row, column), -CELL * field.item(0, row, column)


def with_scene(box: Box, field: Array | None) -> Box:
    """The box, moved by `scene_shift`."""
    right, down = scene_shift(field, box)
    return box[0] + right, box[1] + down, box[2] + right, box[3] + down


def carried(box: Box, flow: Flow | None) -> Box:
    """The box, moved and scaled with what is in it."""
    left, top, right, bottom = carry_boxes(np.array([box], float), flow)[0].tolist() if flow else box
    return left, top, right, bottom


def stretched(box: Box, old_size: tuple[int, int], new_size: tuple[int, int]) -> Box:
    """The same share of a frame of another (width, height)."""
    across, down = new_size[0] / old_size[0], new_size[1] / old_size[1]
    return box[0] * across, box[1] * down, box[2] * across, box[3] * down
