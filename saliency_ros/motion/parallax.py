"""The parallax of a travelling camera.

Once the camera's turn is taken out, still scenery streams along lines from the point that the camera heads for, at a
speed that grows with its nearness. With x and y in focal lengths from the centre, heading t and turn ω:

    flow = turn(ω) + nearness · (t_z x - t_x, t_z y - t_y)

A camera that rests or only turns, or a flat scene, leaves t open. So it is fitted only when there is parallax.
"""

from __future__ import annotations

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.motion.block_sums import BLOCK
from saliency_ros.motion.blocks import DOWN, ERROR, RIGHT, TEXTURE, TRUST_XX, TRUST_XY, TRUST_YY
from saliency_ros.motion.flow import Flow
from saliency_ros.objects.boxes import Box, cells
from saliency_ros.runtime.jit import helper, kernel

_MAX_VOTERS, _MIN_VOTERS = 128, 12
_MATCHED = 0.25  # a block's error over its texture
_CORNER = 1.15  # the trust, summed over both directions, that pins both down
_BINS = 256
_QUANTILE = 0.8  # of the misfit to a flat scene, that measures the parallax
_MATCHING_ERROR = 0.17  # pixels of that misfit, which are no parallax
_PER_DRIFT = 0.7  # more than this, for each pixel that the camera moves the scene by, is traffic and not parallax
_STOPPED = 0.6  # pixels of drift. With most of the view far away, a single frame of a drive can look like rest
_NO_PARALLAX = 0.03  # pixels
_DECAY = 0.3  # seconds for which parallax is expected to go on
_SCATTER, _SCATTER_SHARE = 0.2, 0.04  # of a vector: in pixels, and of its length
_SPIRAL = np.arange(14) + 0.5
_HEADINGS = np.column_stack(  # spread evenly over the half of the sphere ahead
    [np.sqrt(1 - (_SPIRAL / 14) ** 2) * f(2.39996 * _SPIRAL) for f in (np.cos, np.sin)] + [_SPIRAL / 14]
)
_HEADINGS = np.vstack([[0, 0, 1], _HEADINGS]).astype(np.float32)
_STEPS = (0.25, 0.12, 0.06, 0.03, 0.015)


class Parallax(NamedTuple):
    """Fields are float32 (2, rows, columns), as (down, right) in working pixels since the last frame."""

    level: float  # pixels by which much of the scene departs from a flat one
    heading: Array  # t, a unit vector in the optical frame
    lines: Array  # the direction in which each cell would stream, and how fast for a nearness of 1
    streaming: Array  # each block's motion, less the camera's turn


class ParallaxMeter:
    def __init__(self) -> None:
        self._speed = 0.0  # the level, in pixels a second
        self._headings = _HEADINGS.copy()

    def measure(self, flow: Flow | None, objects: tuple[Box, ...], focal: float, elapsed: float) -> Parallax | None:
        """Objects may move by themselves, so they have no say. `focal` is in working pixels."""
        if flow is None or (flow.at_rest and flow.drift < _STOPPED):
            self._speed = 0.0
            return None
        most = _PER_DRIFT * (flow.drift - _MATCHING_ERROR)
        if most <= 0 and self._speed * elapsed < _NO_PARALLAX:
            return None
        scenery = flow.usable.copy()
        for box in objects:
            scenery[cells(box)] = 0
        if np.count_nonzero(scenery) < scenery.size / 3:  # furniture
            scenery = flow.usable
        voters, misfits = np.empty((5, _MAX_VOTERS), np.float32), np.zeros(_BINS, np.int32)
        count, level = _gather(flow.blocks, flow.dominant, scenery, _scattered(*scenery.shape), focal, voters, misfits)
        self._speed = max(min(level - _MATCHING_ERROR, most) / elapsed, self._speed * math.exp(-elapsed / _DECAY))
        if self._speed * elapsed < _NO_PARALLAX or count < _MIN_VOTERS:
            return None
        lines, streaming = np.empty((2, 2, *scenery.shape), np.float32)
        best = np.zeros(7, np.float32)
        _search(voters, count, self._headings, best, np.empty((5, _MAX_VOTERS), np.float32))
        self._headings[-1] = best[:3] * math.copysign(1, best[2])  # to be tried first next time
        if _fields(flow.blocks, focal, best, lines, streaming) < 0:
            best[:3], lines = -best[:3], -lines
        return Parallax(self._speed * elapsed, best[:3], lines, streaming)


@lru_cache(maxsize=8)
def _scattered(rows: int, columns: int) -> Array:
    """Every block's row and column once, in steps of a prime, so that the first few are an even sample."""
    return np.column_stack(np.divmod(np.arange(rows * columns) * 7919 % (rows * columns), columns)).astype(np.uint16)


@kernel("Tuple((i8, f8))(f4[:, :, ::1], f4[:, :, ::1], f4[:, ::1], u2[:, ::1], f8, f4[:, ::1], i4[::1])")
def _gather(
    blocks: Array, flat: Array, scenery: Array, order: Array, focal: float, voters: Array, misfits: Array
) -> tuple[int, float]:
    """Take a sample of corners as (x, y, right, down, scatter). Return their count, and the misfit's level."""
    rows, columns = scenery.shape
    count = matched = 0
    for at in range(len(order)):
        y, x = order[at, 0], order[at, 1]
        yy, xy, xx = blocks[y, x, TRUST_YY], blocks[y, x, TRUST_XY], blocks[y, x, TRUST_XX]
        if scenery[y, x] and yy + xx > 0.5 and blocks[y, x, ERROR] < _MATCHED * blocks[y, x, TEXTURE]:
            down, right = blocks[y, x, DOWN], blocks[y, x, RIGHT]
            off_y, off_x = down - BLOCK * flat[0, y, x], right - BLOCK * flat[1, y, x]
            misfit = math.sqrt((yy * off_y + xy * off_x) ** 2 + (xy * off_y + xx * off_x) ** 2)
            misfits[int((_BINS - 1) * misfit / (misfit + 1))] += 1
            matched += 1
            if yy + xx > _CORNER and count < _MAX_VOTERS:
                voters[0, count] = (x + (1 - columns) / 2) * BLOCK / focal
                voters[1, count] = (y + (1 - rows) / 2) * BLOCK / focal
                voters[2, count], voters[3, count] = -right, -down
                voters[4, count] = _SCATTER + _SCATTER_SHARE * math.sqrt(down * down + right * right)
                count += 1
    at, below = 0, misfits[0]
    while below < _QUANTILE * matched:
        at += 1
        below += misfits[at]
    return count, (at + 0.5) / (_BINS - at - 0.5)


@helper
def _try(voters: Array, count: int, t_x: float, t_y: float, t_z: float, best: Array, terms: Array) -> None:
    """Fit the turn to the flow across the lines of a heading. Keep both in `best` if they score higher."""
    one, length = np.float32(1), np.float32(math.sqrt(t_x * t_x + t_y * t_y + t_z * t_z))
    side, down, ahead = np.float32(t_x) / length, np.float32(t_y) / length, np.float32(t_z) / length
    for at in range(count):
        x, y = voters[0, at], voters[1, at]
        across_x, across_y = down - ahead * y, ahead * x - side
        scale = one / (voters[4, at] * math.sqrt(across_x * across_x + across_y * across_y + np.float32(1e-4)))
        terms[0, at] = scale * (across_x * x * y + across_y * (one + y * y))
        terms[1, at] = scale * (across_x * (one + x * x) + across_y * x * y)
        terms[2, at] = scale * (across_x * y - across_y * x)
        terms[3, at] = scale * (across_x * voters[2, at] + across_y * voters[3, at])
    tilt = pan = roll = score = np.float32(0)
    for strictness in (np.float32(1e-3), np.float32(0.05), np.float32(0.5), one):
        aa = bb = cc = np.float32(1e-3)
        ab = ac = bc = ad = bd = cd = score = np.float32(0)
        for at in range(count):
            a, b, c, d = terms[0, at], terms[1, at], terms[2, at], terms[3, at]
            miss = d - a * tilt - b * pan - c * roll
            weight = one / (one + strictness * miss * miss)
            score += weight
            weight *= weight
            aa, ab, ac, ad = aa + weight * a * a, ab + weight * a * b, ac + weight * a * c, ad + weight * a * d
            bb, bc, bd = bb + weight * b * b, bc + weight * b * c, bd + weight * b * d
            cc, cd = cc + weight * c * c, cd + weight * c * d
        bb, bc, bd = bb - ab * ab / aa, bc - ab * ac / aa, bd - ab * ad / aa
        roll = (cd - ac * ad / aa - bc * bd / bb) / (cc - ac * ac / aa - bc * bc / bb)
        pan = (bd - bc * roll) / bb
        tilt = (ad - ab * pan - ac * roll) / aa
    if score > best[6] and abs(tilt + pan + roll) < 1e4:
        best[0], best[1], best[2], best[3], best[4], best[5], best[6] = side, down, ahead, tilt, pan, roll, score


@kernel("void(f4[:, ::1], i8, f4[:, ::1], f4[::1], f4[:, ::1])")
def _search(voters: Array, count: int, headings: Array, best: Array, terms: Array) -> None:
    """Try each of `headings`, and then walk from the best in ever smaller steps."""
    for at in range(len(headings) + 4 * len(_STEPS)):
        if at < len(headings):
            t_x, t_y, t_z = np.float64(headings[at, 0]), np.float64(headings[at, 1]), np.float64(headings[at, 2])
        else:
            turn = at - len(headings)
            t_x, t_y, t_z, step = np.float64(best[0]), np.float64(best[1]), np.float64(best[2]), _STEPS[turn // 4]
            step *= 1 - 2 * (turn % 2)
            if turn % 4 < 2:
                t_x, t_z = t_x + step * t_z, t_z - step * t_x
            else:
                t_y, t_z = t_y + step * t_z, t_z - step * t_y
        _try(voters, count, t_x, t_y, t_z, best, terms)


@kernel("f8(f4[:, :, ::1], f4, f4[::1], f4[:, :, ::1], f4[:, :, ::1])")
def _fields(blocks: Array, focal: float, best: Array, lines: Array, streaming: Array) -> float:
    """Fill in the fields of `Parallax`. Return the balance of blocks that stream with their lines and against them."""
    rows, columns = lines.shape[1:]
    tilt, pan, roll, balance = best[3], best[4], best[5], 0.0
    for row in range(rows):
        for column in range(columns):
            x, y = (column + (1 - columns) / 2) * BLOCK / focal, (row + (1 - rows) / 2) * BLOCK / focal
            down = -blocks[row, column, DOWN] - tilt * (1 + y * y) - pan * x * y + roll * x
            right = -blocks[row, column, RIGHT] - tilt * x * y - pan * (1 + x * x) - roll * y
            line_y, line_x = best[2] * y - best[1], best[2] * x - best[0]
            lines[0, row, column], lines[1, row, column] = line_y, line_x
            streaming[0, row, column], streaming[1, row, column] = down, right
            trust = blocks[row, column, TRUST_YY] + blocks[row, column, TRUST_XX]
            balance += trust if line_y * down + line_x * right > 0 else -trust
    return balance
