"""Hierarchical block matching, to below a pixel, and the relative motion of eq. 4.

A vector points from a block of this frame to where it was in the last, as (rows, columns) in working pixels. A camera
motion is a 2x4 matrix, for y and x in pixels from the frame's centre. Its first three columns give such a vector for
(1, y, x), which is Le Meur's affine model. The last, q, adds the perspective of a turn: (q · (y, x)) (y, x).
"""

from __future__ import annotations

import math

import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.motion.block_sums import BLOCK, absolute_difference, moments
from saliency_ros.runtime.jit import helper, kernel

# What is known of each block. TRUST is a symmetric matrix: 1 along a direction that the texture pins down, else 0.
DOWN, RIGHT, TRUST_YY, TRUST_XY, TRUST_XX, ERROR, TEXTURE = range(7)
_PIXELS = BLOCK * BLOCK
_TOP_REACH = 6  # pixels of the coarsest level
_STEPS = 3  # pixels that a match may walk downhill on each level
_SLOW = 0.05  # cells in a frame; slower motion is not lent to neighbours
_GOOD_ENOUGH = 0.75  # grey levels a pixel, or σ of the noise if that is more; a better match would fit only noise
_JUMP, _JUMP_IN_A_TURN = 8, 3  # a far match must beat the guess by one part in so many
_COST, _ROW = 32, 16  # the lowest bit of each part of a match; its column comes last
_RIDGE, _RIDGE_SHARE = 0.01, 0.002  # keep the step finite on a wall, and along an edge
_FAINTEST = 0.3  # squared gradient that rounding alone gives
_EDGE_SHARE = 0.03  # of a block's texture, that a direction needs to be pinned down
_NO_MOTION = 0.005  # squared pixels
# Shares of a block's texture that interpolation leaves as error: at rest, for each pixel of motion, and at most.
_SLACK_AT_REST, _SLACK_PER_PIXEL, _MOST_SLACK = 0.004, 0.03, 0.03
_NOISE_SLACK = 0.2  # of its variance
_DOUBTED, _BELIEVED = 0.25, 0.7  # shares of the error that a block's own motion must explain
_RIM_SPEED = 1.5  # what comes into view may move this much faster than the camera's motion says


def match_blocks(now: list[Array], before: list[Array], guess: Array, noise: float) -> Array:
    """Take two pyramids, finest first, and the camera motion to try first. Return (rows, columns, 7) as named above."""
    vectors = np.empty((0, 0, 2), np.int64)
    for level in reversed(range(len(now))):
        good_enough = round(_PIXELS * max(_GOOD_ENOUGH, 0.7 * noise))
        parents = vectors
        vectors = np.empty((-(-now[level].shape[0] // BLOCK), -(-now[level].shape[1] // BLOCK), 2), np.int64)
        _match_level(now[level], before[level], parents, guess, 2**level, good_enough, vectors)
    blocks = np.empty((*vectors.shape[:2], 7), np.float32)
    _refine(now[0], before[0], vectors, noise, blocks)
    return blocks


@helper
def _corner(index: int, side: int) -> int:
    """Blocks keep one pixel from the border, for their gradients."""
    return min(max(index * BLOCK, 1), side - BLOCK - 1)


@helper
def _predict(camera: Array, y: float, x: float) -> tuple[float, float]:
    bend = camera[0, 3] * y + camera[1, 3] * x
    return (
        camera[0, 0] + (camera[0, 1] + bend) * y + camera[0, 2] * x,
        camera[1, 0] + camera[1, 1] * y + (camera[1, 2] + bend) * x,
    )


@helper
def _offer(now: Array, before: Array, y: int, x: int, from_y: int, from_x: int) -> int:
    """A match as one number, so that `min` picks the cheapest without a branch."""
    from_y, from_x = min(max(from_y, 0), now.shape[0] - BLOCK), min(max(from_x, 0), now.shape[1] - BLOCK)
    return absolute_difference(now, y, x, before, from_y, from_x) << _COST | from_y << _ROW | from_x


@helper
def _place(match: int) -> tuple[int, int]:
    return (match >> _ROW) % (1 << _ROW), match % (1 << _ROW)


@helper
def _walk(now: Array, before: Array, y: int, x: int, best: int, steps: int, good_enough: int) -> int:
    """Go downhill from a match."""
    for _ in range(steps):
        if best >> _COST <= good_enough:
            break
        best_y, best_x = _place(best)
        found = to_beat = best >> _COST << _COST
        for at in range(4):
            to_y, to_x = best_y + (at == 0) - (at == 1), best_x + (at == 2) - (at == 3)
            found = min(found, _offer(now, before, y, x, to_y, to_x))
        if found == to_beat:
            break
        best = found
    return best


@kernel("void(u1[:, ::1], u1[:, ::1], i8[:, :, ::1], f8[:, ::1], i8, i8, i8[:, :, ::1])")
def _match_level(
    now: Array, before: Array, parents: Array, guess: Array, scale: int, good_enough: int, vectors: Array
) -> None:
    (height, width), steps = now.shape, int(_STEPS)  # as a literal, it would have `_walk` compiled twice
    for row in range(vectors.shape[0]):
        y = _corner(row, height)
        for column in range(vectors.shape[1]):
            x = _corner(column, width)
            down, right = _predict(guess, (y + (BLOCK - height) / 2) * scale, (x + (BLOCK - width) / 2) * scale)
            down, right = down / scale, right / scale
            best = _offer(now, before, y, x, y + math.floor(down + 0.5), x + math.floor(right + 0.5))
            # Perspective puts the guess off in a fast turn, so it walks a little before it meets its rivals.
            warm_up = min(int(math.sqrt(down * down + right * right) / 4), 4)
            if warm_up:
                best = _walk(now, before, y, x, best, warm_up, good_enough)
            cost = best >> _COST
            if cost > good_enough:
                # A jump must be clearly better than the guess, or repeating patterns would match anywhere.
                found = to_beat = (cost - (cost // _JUMP_IN_A_TURN if warm_up else cost // _JUMP)) << _COST
                if len(parents):  # the four nearest blocks of the coarser level, the block above, and rest
                    for at in range(4):
                        parent_row = np.uint64(min(max((row - 1) // 2 + at // 2, 0), parents.shape[0] - 1))
                        parent_column = np.uint64(min(max((column - 1) // 2 + at % 2, 0), parents.shape[1] - 1))
                        from_y = y + 2 * parents[parent_row, parent_column, 0]
                        from_x = x + 2 * parents[parent_row, parent_column, 1]
                        found = min(found, _offer(now, before, y, x, from_y, from_x))
                    if row:
                        from_y, from_x = y + vectors[row - 1, column, 0], x + vectors[row - 1, column, 1]
                        found = min(found, _offer(now, before, y, x, from_y, from_x))
                    found = min(found, _offer(now, before, y, x, y, x))
                else:  # the coarsest level tries everything in reach
                    for from_y in range(max(y - _TOP_REACH, 0), min(y + _TOP_REACH, height - BLOCK) + 1):
                        for from_x in range(max(x - _TOP_REACH, 0), min(x + _TOP_REACH, width - BLOCK) + 1):
                            found = min(found, _offer(now, before, y, x, from_y, from_x))
                best = _walk(now, before, y, x, found if found < to_beat else best, steps, good_enough)
            best_y, best_x = _place(best)
            vectors[row, column, 0], vectors[row, column, 1] = best_y - y, best_x - x


@helper
def _centred(sums: tuple[int, ...]) -> tuple[float, float, float, float, float, float]:
    """Covariances per pixel. Removing the means makes them blind to shading and to a change of light."""
    v, h, d = sums[0] / (2 * _PIXELS), sums[1] / (2 * _PIXELS), sums[2] / _PIXELS
    return (
        sums[3] / (4 * _PIXELS) - v * v,
        sums[4] / (4 * _PIXELS) - v * h,
        sums[5] / (4 * _PIXELS) - h * h,
        sums[6] / (2 * _PIXELS) - v * d,
        sums[7] / (2 * _PIXELS) - h * d,
        sums[8] / _PIXELS - d * d,
    )


@helper
def _error(covariances: tuple[float, ...], down: float, right: float) -> float:
    """The mean squared difference that is left after a further shift of less than a pixel."""
    vv, vh, hh, vd, hd, dd = covariances
    return max(dd + 2 * (down * vd + right * hd) + down * down * vv + 2 * down * right * vh + right * right * hh, 0.0)


@kernel("void(u1[:, ::1], u1[:, ::1], i8[:, :, ::1], f8, f4[:, :, ::1])")
def _refine(now: Array, before: Array, vectors: Array, noise: float, blocks: Array) -> None:
    """One Lucas-Kanade step from each whole-pixel match."""
    height, width = now.shape
    for row in range(vectors.shape[0]):
        y = _corner(row, height)
        for column in range(vectors.shape[1]):
            x = _corner(column, width)
            whole_y, whole_x = vectors[row, column, 0], vectors[row, column, 1]
            covariances = _centred(moments(now, y, x, before, y + whole_y, x + whole_x))
            vv, vh, hh, vd, hd, _ = covariances
            ridge = _RIDGE + _RIDGE_SHARE * (vv + hh)
            inverse = 1 / ((vv + ridge) * (hh + ridge) - vh * vh)
            down = min(max((vh * hd - (hh + ridge) * vd) * inverse, -1.0), 1.0)
            right = min(max((vh * vd - (vv + ridge) * hd) * inverse, -1.0), 1.0)
            # trust = A (A + doubt)^-1 for the structure tensor A. An edge pins down one direction, a wall none.
            doubt = _FAINTEST + noise * noise + _EDGE_SHARE * (vv + hh)
            inverse = (vv + hh > doubt) / ((vv + doubt) * (hh + doubt) - vh * vh)
            blocks[row, column, DOWN] = whole_y + down
            blocks[row, column, RIGHT] = whole_x + right
            blocks[row, column, TRUST_YY] = (vv * (hh + doubt) - vh * vh) * inverse
            blocks[row, column, TRUST_XY] = vh * doubt * inverse
            blocks[row, column, TRUST_XX] = (hh * (vv + doubt) - vh * vh) * inverse
            blocks[row, column, ERROR] = _error(covariances, down, right)
            blocks[row, column, TEXTURE] = vv + hh


@kernel("void(u1[:, ::1], u1[:, ::1], f4[:, :, ::1], f8[:, ::1], f8, f4[:, :, ::1], f4[:, :, ::1])")
def split_motion(
    now: Array, before: Array, blocks: Array, camera: Array, noise: float, dominant: Array, relative: Array
) -> None:
    """Fill `dominant` and `relative`, each (2, rows, columns) in cells.

    Relative motion counts only as far as the block's own match explains its pixels better than the camera's does.
    """
    height, width = now.shape
    for row in range(blocks.shape[0]):
        y = _corner(row, height)
        for column in range(blocks.shape[1]):
            x = _corner(column, width)
            down, right = _predict(camera, y + (BLOCK - height) / 2, x + (BLOCK - width) / 2)
            off_y, off_x = blocks[row, column, DOWN] - down, blocks[row, column, RIGHT] - right
            own_y = blocks[row, column, TRUST_YY] * off_y + blocks[row, column, TRUST_XY] * off_x
            own_x = blocks[row, column, TRUST_XY] * off_y + blocks[row, column, TRUST_XX] * off_x
            from_y, from_x = y + math.floor(down + 0.5), x + math.floor(right + 0.5)
            belief = 0.0
            new_y, new_x = y + _RIM_SPEED * down, x + _RIM_SPEED * right
            seen_before = -0.5 < new_y < height - BLOCK + 0.5 and -0.5 < new_x < width - BLOCK + 0.5
            if seen_before and own_y * own_y + own_x * own_x > _NO_MOTION:
                covariances = _centred(moments(now, y, x, before, from_y, from_x))
                as_scene = _error(covariances, y + down - from_y, x + right - from_x)
                share = min(_SLACK_AT_REST + _SLACK_PER_PIXEL * math.sqrt(down * down + right * right), _MOST_SLACK)
                slack = _NOISE_SLACK * noise * noise + share * blocks[row, column, TEXTURE]
                explained = (as_scene - blocks[row, column, ERROR] - slack) / (as_scene + slack + 1e-6)
                belief = min(max((explained - _DOUBTED) / (_BELIEVED - _DOUBTED), 0.0), 1.0)
            dominant[0, row, column], dominant[1, row, column] = down / BLOCK, right / BLOCK
            relative[0, row, column], relative[1, row, column] = belief * own_y / BLOCK, belief * own_x / BLOCK


@kernel("void(f4[:, :, ::1], f4[:, ::1], f4[:, :, ::1], f4[:, :, ::1], f4[:, :, ::1])")
def join_motion(blocks: Array, usable: Array, dominant: Array, relative: Array, total: Array) -> None:
    """Clear `relative` where it is not `usable`, and add the two.

    What its texture leaves open, a block takes from its fastest neighbour, so that plain things move whole.
    """
    rows, columns = blocks.shape[:2]
    fastest = np.zeros((rows, columns), np.float32)
    for row in range(rows):
        for column in range(columns):
            for axis in range(2):
                relative[axis, row, column] *= usable[row, column]
                total[axis, row, column] = dominant[axis, row, column] + relative[axis, row, column]
    for row in range(rows):
        for column in range(columns):
            down, right = relative[0, row, column], relative[1, row, column]
            squared = down * down + right * right
            if squared < _SLOW * _SLOW:
                continue
            for y in range(max(row - 1, 0), min(row + 2, rows)):
                for x in range(max(column - 1, 0), min(column + 2, columns)):
                    if squared > fastest[y, x]:
                        fastest[y, x] = squared
                        open_y = down - blocks[y, x, TRUST_YY] * down - blocks[y, x, TRUST_XY] * right
                        open_x = right - blocks[y, x, TRUST_XY] * down - blocks[y, x, TRUST_XX] * right
                        total[0, y, x] = dominant[0, y, x] + relative[0, y, x] + open_y
                        total[1, y, x] = dominant[1, y, x] + relative[1, y, x] + open_x
