"""Compares a frame with the remembered scene, pixel by pixel, and learns from it."""

from __future__ import annotations

import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.imaging.frame import CELL
from saliency_ros.runtime.jit import kernel

# What is given for each cell: the least difference that counts; the change of light over a wide area, and just here;
# how far to move to the frame; and the mean grey of the surroundings.
LIMIT, LIGHT, OWN_LIGHT, RATE, SURROUNDINGS = range(5)
FAINTEST = 2.0  # grey levels
VEIL = 8.0  # grey levels added to both sides of a ratio, so that black has no say
_SLIP = 0.3  # the share of an edge's contrast that a slight misalignment shows
_DOUBT = 0.3  # share of the lesser allowances that is added to the greatest
_CLEAREST = 3.0  # the most evidence that one pixel gives
_SHADE = 1.3  # a soft shadow or a reflection changes the light by up to this factor
_SPECK = 80.0  # evidence; less counts little where something stood out and now nothing does


def compare_pixels(grey: Array, mean: Array, given: Array, usual_rate: float, means: Array) -> tuple[Array, Array]:
    """Return the evidence of a change in each cell, and a uint8 picture of the pixels that differ.

    Moves `mean` on, and puts its new mean for each cell in `means`. What a cell does not take from the frame at
    `usual_rate`, it takes from the change of light.
    """
    evidence, outline = np.empty_like(means), np.empty_like(grey)
    _compare(grey, mean, given, usual_rate, np.empty((9, grey.shape[1]), np.float32), outline, evidence, means)
    return evidence, outline


@kernel("void(u1[:, ::1], f4[:, ::1], f4[:, :, ::1], f4, f4[:, ::1], u1[:, ::1], f4[:, ::1], f4[:, ::1])")
def _compare(
    grey: Array, mean: Array, given: Array, usual: float, room: Array, outline: Array, evidence: Array, means: Array
) -> None:
    """A pixel differs only if it does so under both the old light and the new."""
    height, width = grey.shape
    zero, one, veil = np.float32(0), np.float32(1), np.float32(VEIL)
    limit, light, shade, rate, around = room[0], room[1], room[2], room[3], room[4]
    excess, ghost, total, fresh = room[5], room[6], room[7], room[8]
    for row in range(height // CELL):
        for column in range(width // CELL):
            wide, own = given[LIGHT, row, column], given[OWN_LIGHT, row, column]
            own = own if wide < own * _SHADE and own < wide * _SHADE else wide
            for offset in range(CELL):
                at = np.uint64(column * CELL + offset)
                limit[at], light[at], shade[at] = given[LIMIT, row, column], wide, own
                rate[at], around[at] = given[RATE, row, column], given[SURROUNDINGS, row, column]
                excess[at] = ghost[at] = total[at] = zero
        for y in range(row * CELL, (row + 1) * CELL):
            now, old, above, below = grey[y], mean[y], mean[max(y - 1, 0)], mean[min(y + 1, height - 1)]
            flags, inner, ahead = outline[y], fresh[1:], old[2:]
            fresh[0] = fresh[width - 1] = np.float32(255)
            for x in range(width - 2):
                inner[x] = abs(ahead[x] - old[x])
            for x in range(width):
                value, relit = np.float32(now[x]), shade[x] * (old[x] + veil) - veil
                slip = np.float32(FAINTEST) + np.float32(_SLIP) * (fresh[x] + abs(above[x] - below[x]))
                allowed = max(limit[x], slip) + np.float32(_DOUBT) * (min(limit[x], slip) + abs(relit - old[x]))
                over = min(abs(value - old[x]), abs(value - relit)) / allowed - one
                fresh[x] = min(max(over, zero), np.float32(_CLEAREST))
            for x in range(width):
                flags[x] = fresh[x] > zero
                excess[x] += fresh[x]
                ghost[x] += fresh[x] if abs(np.float32(now[x]) - around[x]) < abs(old[x] - around[x]) else zero
            for x in range(width):
                value, relit = np.float32(now[x]), light[x] * (old[x] + veil) - veil
                old[x] += rate[x] * (value - old[x]) + max(usual - rate[x], zero) * (relit - old[x])
                total[x] += old[x]
        for column in range(width // CELL):
            over = level = gone = zero
            for offset in range(CELL):
                at = np.uint64(column * CELL + offset)
                over, level, gone = over + excess[at], level + total[at], gone + ghost[at]
            evidence[row, column] = over - gone * max(one - gone / np.float32(_SPECK), zero)
            means[row, column] = level / CELL**2
