"""Each cell's own motion: what is left of its flow once still scenery has explained all that it can."""

from __future__ import annotations

import math

import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.motion.block_sums import BLOCK
from saliency_ros.motion.blocks import ERROR, TEXTURE, TRUST_XX, TRUST_XY, TRUST_YY
from saliency_ros.observation import Observation
from saliency_ros.runtime.jit import kernel

_LENS = 0.1  # share of the camera's motion that distortion, blur and a rolling shutter leave unexplained
_WOBBLE = 1.0 / BLOCK  # cells by which a rolling shutter may shift a row
_WIDE = 0.4  # share of a row that must move together to be such a shift
# The nearest scenery has at most so many times the parallax of the rest. Driving ahead, most of the view has little.
_NEAREST, _NEAREST_AHEAD = 10.0, 25.0
_AHEAD = 0.7  # a heading's share along the optical axis, from which streaming inwards cannot be a misjudged turn
_ASTRAY, _ASTRAY_SHARE = 0.3, 0.3  # how far scenery strays from its line: in pixels, and as a share of its streaming
_MATCHED = 0.3  # a block's error over its texture
_LEAST_NEIGHBOURS = 3  # that share a cell's motion; a mismatch or the edge of something near has fewer


def own_motion(observation: Observation) -> Array:
    """Return float32 (2, rows, columns), in cells since the last frame."""
    flow, parallax = observation.flow, observation.parallax
    assert flow is not None
    own = np.empty_like(flow.relative)
    _beyond_the_camera(flow.relative, flow.dominant, flow.blocks, own)
    if parallax:
        ahead = abs(parallax.heading[2]) > _AHEAD
        lone, own = own, np.zeros(own.shape, np.float32)
        _beyond_parallax(flow.blocks, parallax.lines, parallax.streaming, parallax.level, ahead, lone, own)
    return own


@kernel("void(f4[:, :, ::1], f4[:, :, ::1], f4[:, :, ::1], f4[:, :, ::1])")
def _beyond_the_camera(relative: Array, camera: Array, blocks: Array, own: Array) -> None:
    rows, columns = own.shape[1:]
    for y in range(rows):
        left = right = 0
        to_left = to_right = 0.0
        for x in range(columns):
            shift = relative[1, y, x]
            if 0 < shift < 1.5 * _WOBBLE:
                right, to_right = right + 1, to_right + shift
            elif 0 < -shift < 1.5 * _WOBBLE:
                left, to_left = left + 1, to_left - shift
        wobble = 1.5 * (to_left + to_right) / (left + right) if left + right > _WIDE * columns else 0.0
        for x in range(columns):
            down, across = relative[0, y, x], relative[1, y, x]
            share = 0.0
            if down or across:
                doubt = wobble + _LENS * math.sqrt(camera[0, y, x] ** 2 + camera[1, y, x] ** 2)
                share = max(1 - doubt / math.sqrt(down * down + across * across), 0.0)
            own[0, y, x], own[1, y, x] = -share * down, -share * across


@kernel("void(f4[:, :, ::1], f4[:, :, ::1], f4[:, :, ::1], f8, b1, f4[:, :, ::1], f4[:, :, ::1])")
def _beyond_parallax(
    blocks: Array, lines: Array, streaming: Array, level: float, ahead: bool, lone: Array, own: Array
) -> None:
    """Cut `lone` down to what no still point could do. Copy to `own` what neighbours share."""
    rows, columns = own.shape[1:]
    nearest = level * (_NEAREST_AHEAD if ahead else _NEAREST)
    for y in range(rows):
        for x in range(columns):
            speed = BLOCK * math.sqrt(lone[0, y, x] ** 2 + lone[1, y, x] ** 2)
            if speed > 0:
                yy, xy, xx = blocks[y, x, TRUST_YY], blocks[y, x, TRUST_XY], blocks[y, x, TRUST_XX]
                down, right, line_y, line_x = streaming[0, y, x], streaming[1, y, x], lines[0, y, x], lines[1, y, x]
                # The nearness that fits best, along the directions that the block's texture pins down.
                seen_y, seen_x = yy * line_y + xy * line_x, xy * line_y + xx * line_x
                known_y, known_x = yy * down + xy * right, xy * down + xx * right
                nearness = (seen_y * known_y + seen_x * known_x) / (seen_y * seen_y + seen_x * seen_x + 1e-6)
                nearness = max(nearness, 0) if ahead else nearness
                astray = math.sqrt((known_y - nearness * seen_y) ** 2 + (known_x - nearness * seen_x) ** 2)
                astray -= _ASTRAY + _ASTRAY_SHARE * min(speed, math.sqrt(down * down + right * right)) + 0.2 * level
                share = min(max(astray, speed - nearest, 0) / speed, 1)
                share *= blocks[y, x, ERROR] < _MATCHED * blocks[y, x, TEXTURE] or speed > 2 * nearest
                lone[0, y, x] *= share
                lone[1, y, x] *= share
    for y in range(1, rows - 1):
        for x in range(1, columns - 1):
            down, right = lone[0, y, x], lone[1, y, x]
            if down or right:
                alike = -1
                for near_y in range(y - 1, y + 2):
                    for near_x in range(x - 1, x + 2):
                        off = (streaming[0, near_y, near_x] - streaming[0, y, x]) ** 2 + (
                            streaming[1, near_y, near_x] - streaming[1, y, x]
                        ) ** 2
                        alike += (lone[0, near_y, near_x] * down + lone[1, near_y, near_x] * right > 0) and off < 1.5**2
                if alike >= _LEAST_NEIGHBOURS:
                    own[0, y, x], own[1, y, x] = down, right
