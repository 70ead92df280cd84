"""Boxes: left, top, right and bottom in working pixels, on the scale where pixel i spans i to i + 1."""

from __future__ import annotations

import math

from saliency_ros.imaging.frame import CELL

Box = tuple[float, float, float, float]


def area(box: Box) -> float:
    left, top, right, bottom = box
    return (right - left) * (bottom - top) if right > left and bottom > top else 0.0


def centre(box: Box) -> tuple[float, float]:
    """Return x and y."""
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def around(x: float, y: float, width: float, height: float) -> Box:
    return x - width / 2, y - height / 2, x + width / 2, y + height / 2


def shared(one: Box, other: Box) -> Box:
    """The part that lies in both. Its area is 0 if there is none."""
    (left, top, right, bottom), (x, y, to_x, to_y) = one, other
    # This runs for many pairs in each frame, and `max` and `min` take four times as long.
    return (
        left if left > x else x,
        top if top > y else y,
        right if right < to_x else to_x,
        bottom if bottom < to_y else to_y,
    )


def hull(one: Box, other: Box) -> Box:
    return min(one[0], other[0]), min(one[1], other[1]), max(one[2], other[2]), max(one[3], other[3])


def iou(one: Box, other: Box) -> float:
    """Intersection over union."""
    both = area(shared(one, other))
    return both and both / (area(one) + area(other) - both)


def share_in(box: Box, other: Box) -> float:
    both = area(shared(box, other))
    return both and both / area(box)


def cells(box: Box) -> tuple[slice, slice]:
    """The rows and columns of the grid that a box touches."""
    left, top, right, bottom = box
    rows = slice(int(top / CELL) if top > 0 else 0, math.ceil(bottom / CELL) if bottom > 0 else 0)
    return rows, slice(int(left / CELL) if left > 0 else 0, math.ceil(right / CELL) if right > 0 else 0)
