"""What is remembered of each cell, and how fast each one learns."""

from __future__ import annotations

import math

import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.runtime.jit import kernel

# Seconds for which it has been seen, and has differed; how much it usually changes in a short while; its mean grey; its
# two hues, or NaN; and its latest evidence of a change.
KNOWN, AGE, UNREST, GREY, BLUE, RED, EVIDENCE = range(7)
LEARNING = 0.3  # seconds for which a place is watched before it can be new
ADAPTING = 2.0  # time constant, in seconds, of the parts that do not differ
DIFFERS = 2.0  # evidence from which a cell counts as changed
_SLOWS = 4.0  # evidence at which a cell is learnt at half the rate, so that a faint difference soon passes
_ABSORBED = 2.0  # times `fade`; until then, someone who stayed for long leaves no trace on going
_LEAST_HUE, _HUE_SHARE = 0.12, 0.4  # a change of hue counts from this, plus a share of the old saturation
_HUE_EVIDENCE, _DARK = 16.0, 30.0  # as of so many pixels; and the sum of colours under which hue means little
_CROWDED = 0.17  # share of the cells around that move; a speck moves fewer, and must be found by its change


@kernel("void(f4[:, :, ::1], f4[:, ::1], f4, f4, f4, f4[:, ::1])")
def fill_rates(cells: Array, covered: Array, elapsed: float, usual: float, fade: float, rates: Array) -> None:
    """How far each cell moves to the frame. `covered` is the evidence that something stands before it."""
    for y in range(rates.shape[0]):
        for x in range(rates.shape[1]):
            if cells[AGE, y, x] >= _ABSORBED * fade:
                rates[y, x] = 1
            elif cells[KNOWN, y, x] < LEARNING:
                rates[y, x] = max(elapsed / (elapsed + cells[KNOWN, y, x]), 0.3)
            else:
                rates[y, x] = usual / (1 + (covered[y, x] / _SLOWS) ** 2)


@kernel("void(u1[:, :, ::1], b1, f4[:, ::1], f4[:, ::1], f4[:, ::1], f4, f4[:, ::1], f4[:, :, ::1])")
def update_cells(
    colours: Array,
    aligned: bool,
    limits: Array,
    rates: Array,
    moving: Array,
    elapsed: float,
    evidence: Array,
    cells: Array,
) -> None:
    """Add the evidence of a change of hue, which grey pixels miss, and bring `cells` up to date."""
    for y in range(evidence.shape[0]):
        for x in range(evidence.shape[1]):
            found, rate, known = max(evidence[y, x], 0), rates[y, x], cells[KNOWN, y, x]
            green = np.float32(colours[y, x, 1])
            scale = 3 / (np.float32(colours[y, x, 0]) + green + np.float32(colours[y, x, 2]) + _DARK)
            blue, red = (np.float32(colours[y, x, 0]) - green) * scale, (np.float32(colours[y, x, 2]) - green) * scale
            old_blue, old_red = cells[BLUE, y, x], cells[RED, y, x]
            if not aligned:  # cells are too coarse to shift
                blue = red = np.float32(math.nan)
            elif not math.isnan(old_blue):
                least = _LEAST_HUE + _HUE_SHARE * max(abs(old_blue), abs(old_red)) + 0.5 * limits[y, x] * scale
                found += _HUE_EVIDENCE * min(max(max(abs(blue - old_blue), abs(red - old_red)) / least - 1, 0), 3)
                blue, red = old_blue + rate * (blue - old_blue), old_red + rate * (red - old_red)
            elif found or rate < 0.5 * min(elapsed / ADAPTING, 1):  # this is not the scene's own hue
                blue = red = np.float32(math.nan)
            found *= known >= LEARNING and rate < 1
            age = cells[AGE, y, x] + elapsed if found > DIFFERS else max(cells[AGE, y, x] - 10 * elapsed, 0)
            # What moves while a place is being learnt is no part of it, and would leave a ghost.
            known = 0 if known < LEARNING and moving[y, x] > _CROWDED else min(known + elapsed, 2 * LEARNING)
            cells[KNOWN, y, x], cells[AGE, y, x], cells[EVIDENCE, y, x] = known, age * (rate < 1), found
            cells[BLUE, y, x], cells[RED, y, x] = blue, red
