"""The camera's own motion: six affine parameters and two of perspective, by iteratively reweighted least squares."""

from __future__ import annotations

import math

import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.motion.block_sums import BLOCK
from saliency_ros.motion.blocks import DOWN, ERROR, RIGHT, TEXTURE, TRUST_XX, TRUST_XY, TRUST_YY
from saliency_ros.runtime.jit import helper, kernel

_Y, _X, _WEIGHT = 5, 6, 7  # a voter is a block's first five values, then these
_MAX_VOTERS = 200
_MIN_VOTERS = 3
_GUESSES = 6
_ITERATIONS = 4
_TUKEY = 4.685
_MIN_SIGMA = 0.08  # pixels
_BINS = 128
_TEXTURED = 0.5  # the trust, summed over both directions, that a block needs to vote
_UNMATCHED = 0.6  # a block's error over its texture
_SCENE_SHARE = 0.4  # of the votes, that the scene is taken to have at least
_MIN_SPREAD = 0.13  # of the frame's mean side
_CLEARLY_BETTER = 0.8  # share of a misfit
_TERMS = 8
_NO_BEND, _SOME_BEND = 1e20, 3e7  # ridges on the terms of perspective


def fit_camera(blocks: Array, usable: Array, previous: Array, perspective: bool) -> tuple[Array, float]:
    """Return the camera motion (see `blocks.py`), and the share of the textured blocks that matched nothing.

    That is 1 if none is textured. Only blocks where `usable` is 1 have a say.
    """
    voters = np.empty((_MAX_VOTERS, 8))
    count, unmatched, spread = _choose_voters(blocks, usable, voters)
    camera = np.zeros((2, 4))
    # Texture in one spot alone is an object before a plain wall. Its motion is its own.
    if count >= _MIN_VOTERS and spread > _MIN_SPREAD:
        room = (np.empty(count), np.empty(_BINS), np.empty((2, 4)), np.empty((_TERMS + 2, _TERMS + 1)))
        _fit(voters[:count], previous, _SOME_BEND if perspective else _NO_BEND, camera, *room)
    return camera, unmatched


@kernel("Tuple((i8, f8, f8))(f4[:, :, ::1], f4[:, ::1], f8[:, ::1])")
def _choose_voters(blocks: Array, usable: Array, voters: Array) -> tuple[int, float, float]:
    """Take an even sample of the matched blocks. Return their count, the unmatched share, and how far they spread."""
    rows, columns = blocks.shape[:2]
    textured = unmatched = 0
    for row in range(rows):
        for column in range(columns):
            if usable[row, column] > 0 and blocks[row, column, TRUST_YY] + blocks[row, column, TRUST_XX] > _TEXTURED:
                textured += 1
                unmatched += blocks[row, column, ERROR] > _UNMATCHED * blocks[row, column, TEXTURE]
    count = due = 0
    sum_y = sum_x = squares = 0.0
    for row in range(rows):
        for column in range(columns):
            if (
                usable[row, column] > 0
                and blocks[row, column, TRUST_YY] + blocks[row, column, TRUST_XX] > _TEXTURED
                and blocks[row, column, ERROR] <= _UNMATCHED * blocks[row, column, TEXTURE]
            ):
                due += len(voters)
                if due >= textured - unmatched and count < len(voters):
                    due -= textured - unmatched
                    y, x = row + (1 - rows) / 2, column + (1 - columns) / 2
                    for at in range(5):
                        voters[count, at] = blocks[row, column, at]
                    voters[count, _Y], voters[count, _X] = y * BLOCK, x * BLOCK
                    # A camera keeps what it follows in the middle, so the rim says more about the scene.
                    voters[count, _WEIGHT] = 0.2 + 4 * max((y / rows) ** 2, (x / columns) ** 2)
                    sum_y, sum_x, squares = sum_y + y, sum_x + x, squares + y * y + x * x
                    count += 1
    if count == 0:
        return 0, 1.0, 0.0
    variance = squares / count - (sum_y / count) ** 2 - (sum_x / count) ** 2
    return count, unmatched / textured, math.sqrt(max(variance, 0.0) / (rows * columns))


@helper
def _misfit(voters: Array, camera: Array, residuals: Array, histogram: Array) -> float:
    """Fill in each voter's distance from `camera`, and return the distance that the scene's share stays within."""
    for at in range(_BINS):
        histogram[at] = 0.0
    total = 0.0
    for at in range(len(voters)):
        y, x = voters[at, _Y], voters[at, _X]
        bend = camera[0, 3] * y + camera[1, 3] * x
        down = voters[at, DOWN] - camera[0, 0] - (camera[0, 1] + bend) * y - camera[0, 2] * x
        right = voters[at, RIGHT] - camera[1, 0] - camera[1, 1] * y - (camera[1, 2] + bend) * x
        squared = (
            voters[at, TRUST_YY] * down**2 + 2 * voters[at, TRUST_XY] * down * right + voters[at, TRUST_XX] * right**2
        )
        residuals[at] = math.sqrt(max(squared, 0.0))
        histogram[int((_BINS - 1) * residuals[at] / (residuals[at] + 1))] += voters[at, _WEIGHT]
        total += voters[at, _WEIGHT]
    at, below = 0, histogram[0]
    while below < _SCENE_SHARE * total:
        at += 1
        below += histogram[at]
    return (at + 0.5) / (_BINS - at - 0.5)


@kernel("void(f8[:, ::1], f8[:, ::1], f8, f8[:, ::1], f8[::1], f8[::1], f8[:, ::1], f8[:, ::1])")
def _fit(
    voters: Array,
    previous: Array,
    ridge: float,
    camera: Array,
    residuals: Array,
    histogram: Array,
    trial: Array,
    system: Array,
) -> None:
    """The last four are room to work in, since allocating here would be slow to compile."""
    # Start from the best of: at rest, as before, and some voters' shifts. In doubt, the earlier one wins.
    best = at_rest = math.inf
    for guess in range(-2, _GUESSES):
        for at in range(_TERMS):
            trial[at // 4, at % 4] = previous[at // 4, at % 4] if guess == -1 else 0.0
        if guess >= 0:
            voter = (2 * guess + 1) * len(voters) // (2 * _GUESSES)
            trial[0, 0], trial[1, 0] = voters[voter, DOWN], voters[voter, RIGHT]
        misfit = _misfit(voters, trial, residuals, histogram)
        if guess == -2:
            at_rest = misfit
        if misfit < _CLEARLY_BETTER * best - _MIN_SIGMA:
            best = misfit
            for at in range(_TERMS):
                camera[at // 4, at % 4] = trial[at // 4, at % 4]
        if best < _MIN_SIGMA:
            break

    for _ in range(_ITERATIONS if best > _MIN_SIGMA else 1):
        reach = _TUKEY * max(_misfit(voters, camera, residuals, histogram), _MIN_SIGMA)
        for row in range(_TERMS):
            for column in range(_TERMS + 1):
                system[row, column] = 0.0
            system[row, row] = ridge if row % 4 == 3 else 300.0 if row % 4 else 1e-3  # no zoom or roll without evidence
        for at in range(len(voters)):
            if residuals[at] < reach:
                weight = voters[at, _WEIGHT] * (1 - (residuals[at] / reach) ** 2) ** 2
                yy, xy, xx = weight * voters[at, TRUST_YY], weight * voters[at, TRUST_XY], weight * voters[at, TRUST_XX]
                y, x = voters[at, _Y], voters[at, _X]
                down = (1.0, y, x, y * y, 0.0, 0.0, 0.0, x * y, voters[at, DOWN])
                right = (0.0, 0.0, 0.0, x * y, 1.0, y, x, x * x, voters[at, RIGHT])
                for column in range(_TERMS + 1):
                    system[_TERMS, column] = yy * down[column] + xy * right[column]
                    system[_TERMS + 1, column] = xy * down[column] + xx * right[column]
                for row in range(_TERMS):
                    for column in range(_TERMS + 1):
                        system[row, column] += (
                            down[row] * system[_TERMS, column] + right[row] * system[_TERMS + 1, column]
                        )
        # Gauss-Jordan, with the right side last. numba's own solver needs SciPy.
        for pivot in range(_TERMS):
            for row in range(_TERMS):
                factor = system[row, pivot] / system[pivot, pivot] * (row != pivot)
                for column in range(_TERMS + 1):
                    system[row, column] -= factor * system[pivot, column]
        for at in range(_TERMS):
            camera[at // 4, at % 4] = system[at, _TERMS] / system[at, at]
    if at_rest > _MIN_SIGMA and _misfit(voters, camera, residuals, histogram) > _CLEARLY_BETTER * at_rest:
        for at in range(_TERMS):  # it has fitted only noise
            camera[at // 4, at % 4] = 0.0
