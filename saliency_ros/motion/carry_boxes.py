"""Boxes that stay on their objects while the picture moves."""

from __future__ import annotations

import math

import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.motion.block_sums import BLOCK
from saliency_ros.motion.blocks import ERROR, TEXTURE, TRUST_XX, TRUST_YY
from saliency_ros.motion.flow import Flow
from saliency_ros.runtime.jit import kernel

AT_THE_BORDER = 3.0  # pixels; an edge this near it is the frame's and not the object's
_BLIND = 0.02  # weight of the expected motion, which a box with no texture in it takes
_BRISK = 0.5  # cells in a frame
_MOVER_WEIGHT = 7.0  # a box holds background too, so cells with a motion of their own count more
_EXPECTED, _AGREES = 0.7, 0.17  # cells by which a cell may differ from the expected motion, and from the fit
_ZOOM_RIDGE, _MAX_ZOOM = 3.0, 0.2


def carry_boxes(boxes: Array, flow: Flow) -> Array:
    """Move and scale boxes (n, 4 or more) with what is in them. The first four columns are in working pixels."""
    return follow_boxes(boxes, np.zeros((len(boxes), 3)), flow)[0]


def follow_boxes(boxes: Array, expected: Array, flow: Flow) -> tuple[Array, Array]:
    """The same, given each box's expected step against the scene, as (right, down, weight). Also return the steps."""
    moved, steps = boxes.copy(), expected.copy()
    _follow(flow.total, flow.dominant, flow.blocks, moved, steps)
    return moved, steps


@kernel("void(f4[:, :, ::1], f4[:, :, ::1], f4[:, :, ::1], f8[:, ::1], f8[:, ::1])")
def _follow(total: Array, scene: Array, blocks: Array, boxes: Array, steps: Array) -> None:
    """Fit a shift and a zoom to the cells that came from the box, with less weight on those that disagree."""
    rows, columns = total.shape[1:]
    for at in range(len(boxes)):
        x, y = (boxes[at, 0] + boxes[at, 2]) / (2 * BLOCK) - 0.5, (boxes[at, 1] + boxes[at, 3]) / (2 * BLOCK) - 0.5
        half_x, half_y = (boxes[at, 2] - boxes[at, 0]) / (2 * BLOCK), (boxes[at, 3] - boxes[at, 1]) / (2 * BLOCK)
        scene_down = scene_right = 0.0
        for _ in range(2):  # the field is given where the scene has arrived
            row, column = (
                min(max(int(y + scene_down + 0.5), 0), rows - 1),
                min(max(int(x + scene_right + 0.5), 0), columns - 1),
            )
            scene_down, scene_right = -scene[0, row, column] * 1.0, -scene[1, row, column] * 1.0
        first_down, first_right = scene_down + steps[at, 1] / BLOCK, scene_right + steps[at, 0] / BLOCK
        down, right, zoom, prior = first_down, first_right, 0.0, _BLIND + steps[at, 2]
        doubt = _EXPECTED**2 if steps[at, 2] else 1e3
        stride = 1 + int(math.sqrt(abs(half_x * half_y)) / 4)  # a large box needs no more cells than a small one
        for _ in range(3):
            weights, sum_down, sum_right = prior, prior * first_down, prior * first_right
            sum_y = sum_x = squares = products = 0.0
            for row in range(max(int(y + down - half_y - 1), 0), min(int(y + down + half_y + 3), rows), stride):
                for column in range(
                    max(int(x + right - half_x - 1), 0), min(int(x + right + half_x + 3), columns), stride
                ):
                    own_down, own_right = -total[0, row, column], -total[1, row, column]
                    from_y, from_x = row - own_down - y, column - own_right - x
                    weight = 1 - max(abs(from_y) / (half_y + 0.4), abs(from_x) / (half_x + 0.4))
                    if weight > 0:
                        weight *= blocks[row, column, TRUST_YY] + blocks[row, column, TRUST_XX]
                        weight /= 1 + 4 * blocks[row, column, ERROR] / (blocks[row, column, TEXTURE] + 1)
                        speed = abs(own_down + scene[0, row, column]) + abs(own_right + scene[1, row, column])
                        weight *= 1 + _MOVER_WEIGHT * min(math.sqrt(speed / _BRISK), 1)
                        off = (own_down - down - zoom * from_y) ** 2 + (own_right - right - zoom * from_x) ** 2
                        weight /= (1 + off / doubt) ** 2
                        weights += weight
                        sum_down, sum_right = sum_down + weight * own_down, sum_right + weight * own_right
                        sum_y, sum_x = sum_y + weight * from_y, sum_x + weight * from_x
                        squares += weight * (from_y * from_y + from_x * from_x)
                        products += weight * (from_y * own_down + from_x * own_right)
            spread = squares - (sum_y * sum_y + sum_x * sum_x) / weights + _ZOOM_RIDGE + prior * half_x * half_y
            zoom = (products - (sum_y * sum_down + sum_x * sum_right) / weights) / spread
            zoom = min(max(zoom, -_MAX_ZOOM), _MAX_ZOOM)
            down, right, doubt = (sum_down - zoom * sum_y) / weights, (sum_right - zoom * sum_x) / weights, _AGREES**2
        steps[at, 0], steps[at, 1] = BLOCK * (right - scene_right), BLOCK * (down - scene_down)
        for edge in range(4):
            side, border = 1 if edge > 1 else -1, BLOCK * (rows if edge == 3 else columns) * (edge > 1)
            step = BLOCK * (down + side * zoom * half_y if edge % 2 else right + side * zoom * half_x)
            # There may be more of it beyond the border, so an edge there does not come in with the rest.
            if side * step > 0 or not 0 <= side * (border - boxes[at, edge]) < AT_THE_BORDER:
                boxes[at, edge] += step
            else:  # but it does come in with the scene, or a pan would stretch the box across the frame
                boxes[at, edge] -= side * max(-side * BLOCK * (scene_down if edge % 2 else scene_right), 0.0)
