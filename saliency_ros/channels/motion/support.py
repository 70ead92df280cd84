"""Objects that move along the lines of parallax, as a car on the same road does.

No single cell can tell that from scenery at another depth. But a still object stands on something, and so streams as
fast as what is at its foot.
"""

from __future__ import annotations

import math

import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.channels.motion.road import FAR, nearness_of_blocks, road_slope
from saliency_ros.motion.block_sums import BLOCK
from saliency_ros.observation import Observation
from saliency_ros.runtime.jit import kernel

_DRIVING = 0.95  # a heading's share along the optical axis, from which the ground's nearness grows from the horizon
_INNER = 0.42  # of a box's sides, each way from its centre
_ABOVE, _BELOW, _BESIDE = 0.7, 3.5, 5.0  # cells around the foot of a box
_FOOT = 1.0  # cells by which a box may reach under its object
_SLOWER, _FASTER = 0.5, 1.5  # how a still object may compare with the ground on a drive
_OVER_ROAD = 2.5  # the same beside the road's plane alone, since a verge or a wall may be higher
_LEVELS = 4.0  # the same when not driving, in levels of parallax
_ERROR = 0.2  # pixels
_SURELY = 0.8  # least level of such a mover on a drive, since little of its speed shows along the line of sight
_ROAD_SUPPORT = 2.1  # blocks that the road's plane counts for
_LEAST_SUPPORT, _MOST_ALIKE = 2.0, 0.37  # blocks at the foot, and the share of them that may stream like the object


def with_unsupported(observation: Observation, own: Array, full_speed: float) -> Array:
    """Take the cells' own motion, and return it with that of the objects that do not stream like their ground.

    `full_speed` is that at which the channel reaches 1, in cells since the last frame.
    """
    flow, parallax = observation.flow, observation.parallax
    if flow is None or parallax is None or not observation.objects:
        return own
    _, down, ahead = parallax.heading.tolist()
    horizon = own.shape[1] / 2 + down / ahead * observation.focal_length / BLOCK if abs(ahead) > _DRIVING else math.nan
    own, boxes, nearness = own.copy(), np.array(observation.objects) / BLOCK, nearness_of_blocks(flow, parallax)
    road = 0.0 if math.isnan(horizon) else road_slope(nearness, horizon, boxes)
    _compare(boxes, nearness, parallax.lines, horizon, road, parallax.level, _SURELY * full_speed, own)
    return own


@kernel("void(f8[:, ::1], f4[:, :, ::1], f4[:, :, ::1], f8, f8, f8, f8, f4[:, :, ::1])")
def _compare(
    boxes: Array, found: Array, lines: Array, horizon: float, road: float, level: float, least: float, own: Array
) -> None:
    """Boxes and the horizon are in cells. The horizon is NaN unless the camera drives."""
    nearness, trust = found[0], found[1]
    (rows, columns), drives = trust.shape, not math.isnan(horizon)
    for at in range(len(boxes)):
        left, top, right, foot = boxes[at, 0], boxes[at, 1], boxes[at, 2], boxes[at, 3]
        half_x, half_y = max(_INNER * (right - left), 0.6), max(_INNER * (foot - top), 0.6)
        y_from, y_to = max(math.ceil((top + foot - 1) / 2 - half_y), 0), min(int((top + foot + 1) / 2 + half_y), rows)
        x_from, x_to = (
            max(math.ceil((left + right - 1) / 2 - half_x), 0),
            min(int((left + right + 1) / 2 + half_x), columns),
        )
        near, length, weights, doubt = 0.0, 0.0, 0.0, 1e3
        for _ in range(4):
            total = weights = 0.0
            for y in range(y_from, y_to):
                for x in range(x_from, x_to):
                    length = math.sqrt(lines[0, y, x] ** 2 + lines[1, y, x] ** 2)
                    weight = trust[y, x] * length * length / (doubt + length * abs(nearness[y, x] - near))
                    total, weights = total + weight * nearness[y, x], weights + weight
            near, doubt = total / (weights + 1e-12), _ERROR
        if weights == 0 or left < 0.5 or right > columns - 0.5:  # the border hides what it stands on
            continue
        middle_y, middle_x = (y_from + y_to - 1) // 2, (x_from + x_to - 1) // 2
        line_y, line_x = lines[0, middle_y, middle_x], lines[1, middle_y, middle_x]
        length = math.sqrt(line_y**2 + line_x**2)
        height = max(foot - horizon, 0.0) if drives else 0.0
        speed, plane, slowest = near * length, road * height * length, _SLOWER * road * max(height - _FOOT, 0) * length
        support = _ROAD_SUPPORT * (road > 0 and height > FAR)
        faster, slower = support * (speed > _OVER_ROAD * plane + _ERROR), support * (speed < slowest - _ERROR)
        excess = support * (speed - plane)
        for y in range(max(math.ceil(foot - _ABOVE - 0.5), 0), min(int(foot + _BELOW + 0.5), rows)):
            for x in range(max(int(left - _BESIDE), 0), min(int(right + _BESIDE), columns)):
                if trust[y, x] and (y + 0.2 > foot or x + 0.8 < left or x + 0.2 > right):
                    ground = nearness[y, x] * length
                    low, high = ground - _LEVELS * level, ground + _LEVELS * level
                    if drives:  # a block that seems to lie under the road is another mover, or a mismatch
                        ground = max(ground * (height / max(y + 0.5 - horizon, 0.3) if height > 0.3 else 1.0), plane)
                        low, high = slowest, _FASTER * ground
                    support += trust[y, x]
                    faster += trust[y, x] * (speed > high + _ERROR)
                    slower += trust[y, x] * (speed < low - _ERROR)
                    excess += trust[y, x] * (speed - ground)
        sure = (max(faster, slower) / (support + 1e-9) - 1 + _MOST_ALIKE) / _MOST_ALIKE
        if support > _LEAST_SUPPORT and sure > 0:
            excess /= support
            share = min(2 * sure, 1) * math.copysign(max(abs(excess) / BLOCK, least * drives), excess) / length
            for y in range(y_from, y_to):
                for x in range(x_from, x_to):
                    # A box holds scenery too, which is nearer to the ground's speed than to the object's.
                    is_object = abs(nearness[y, x] - near) * length < _ERROR + abs(excess) / 2
                    if is_object and (share * length) ** 2 > own[0, y, x] ** 2 + own[1, y, x] ** 2:
                        own[0, y, x], own[1, y, x] = share * line_y, share * line_x
