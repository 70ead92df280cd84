"""Boxes of a picture, resampled to one size and described by their colours and edges."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from saliency_ros.arrays import Array
from saliency_ros.runtime.jit import kernel

Box = tuple[float, float, float, float]  # left, top, right, bottom

LEVELS = 16  # of brightness, and of each of the two hues
COLOURS = LEVELS**3
TONES = 3  # planes: brightness, blue against yellow, red against green
EDGES = 7  # planes: strength, then the cosine and sine of once, twice and four times the direction

_DARK = 40.0  # grey levels; hue is relative to brightness plus this, as dark pixels have no reliable hue
_VIVID = 0.25  # the saturation at which a hue is half way to its limit, so that pale colours get fine bins
_CLEAR_EDGE = 0.08  # the step in tone at which an edge has half of its full strength


class Patches(NamedTuple):
    planes: Array  # (boxes, TONES + EDGES, rows, columns) float32, each within -1..1
    colours: Array  # (boxes, rows, columns), the bin of each sample, under COLOURS


def describe(picture: Array, places: npt.ArrayLike, shape: tuple[int, int], edges: bool = True) -> Patches:
    """Sample uint8 BGR at places (x, y, width, height), given by their centres. The picture's border repeats."""
    places = np.asarray(places, np.float32)
    planes = np.zeros((len(places), TONES + EDGES * edges, *shape), np.float32)
    colours = np.empty((len(places), *shape), np.int32)
    _sample(np.ascontiguousarray(picture), places, planes)
    _describe(planes.reshape(*planes.shape[:2], -1), shape[1], colours.reshape(len(places), -1))
    return Patches(planes, colours)


def place_of(box: Box) -> Array:
    left, top, right, bottom = box
    return np.array([(left + right) / 2, (top + bottom) / 2, right - left, bottom - top])


def box_of(place: Array) -> Box:
    x, y, width, height = place.tolist()
    return x - width / 2, y - height / 2, x + width / 2, y + height / 2


def moved(place: Array, x: float, y: float) -> Array:
    return np.add(place, (x, y, 0, 0))


def bell(count: int, width: float) -> Array:
    """A (count, count) Gaussian that sums to 1, whose σ is `width` of its side."""
    line = np.exp(-0.5 * ((np.arange(count) - (count - 1) / 2) / (width * count)) ** 2)
    return (np.outer(line, line) / line.sum() ** 2).astype(np.float32)


def summit(before: float, middle: float, after: float) -> float:
    """Where a parabola through three values peaks, within -1..1."""
    return min(max((after - before) / max(2 * (2 * middle - before - after), 1e-6), -1.0), 1.0)


def pooling(count: int) -> Array:
    """The matrix P for which P.T @ planes @ P blurs and halves planes of this side, to forgive small shifts."""
    weights = np.exp(-0.5 * (np.arange(count)[:, None] - np.arange(0.5, count, 2)) ** 2)
    return (weights / weights.sum(0)).astype(np.float32)


@kernel("void(Array(uint8, 3, 'C', readonly=True), float32[:, ::1], float32[:, :, :, ::1])")
def _sample(picture: Array, places: Array, planes: Array) -> None:
    """Bilinear. Where samples are far apart, so are the four pixels of each, which then average its area."""
    rows, columns = planes.shape[2], planes.shape[3]
    last_y, last_x = picture.shape[0] - 1, picture.shape[1] - 1
    one = np.float32(1)
    for index in range(places.shape[0]):
        step_x, step_y = places[index, 2] / columns, places[index, 3] / rows
        gap_x, gap_y = max(int(step_x / 2 + 0.5), 1), max(int(step_y / 2 + 0.5), 1)
        first_x = places[index, 0] - (places[index, 2] - step_x + gap_x) / 2
        first_y = places[index, 1] - (places[index, 3] - step_y + gap_y) / 2
        for column in range(columns):
            x = min(max(first_x + column * step_x, 0.0), last_x)
            left, right = np.uint32(x), np.uint32(min(int(x) + gap_x, last_x))
            across = np.float32(0.5 + (x - left - 0.5) / gap_x)  # so that the sample moves just as far as x does
            for row in range(rows):
                y = min(max(first_y + row * step_y, 0.0), last_y)
                top, bottom = np.uint32(y), np.uint32(min(int(y) + gap_y, last_y))
                down = np.float32(0.5 + (y - top - 0.5) / gap_y)
                for plane in range(3):
                    above = picture[top, left, plane] * (one - across) + picture[top, right, plane] * across
                    below = picture[bottom, left, plane] * (one - across) + picture[bottom, right, plane] * across
                    planes[index, plane, row, column] = above + (below - above) * down


@kernel("void(float32[:, :, ::1], int64, int32[:, ::1])")
def _describe(planes: Array, side: int, colours: Array) -> None:
    """Turn the first three planes from BGR into tones, and fill the rest with edges."""
    f = np.float32
    for index in range(planes.shape[0]):
        patch = planes[index]
        for sample in range(patch.shape[1]):
            blue, green, red = patch[0, sample], patch[1, sample], patch[2, sample]
            grey = (blue + green + red) * f(1 / 3)
            cold, warm, vivid = blue - (green + red) * f(0.5), red - green, f(_VIVID) * (grey + f(_DARK))
            light, cold, warm = math.sqrt(grey * f(1 / 256)), cold / (abs(cold) + vivid), warm / (abs(warm) + vivid)
            patch[0, sample], patch[1, sample], patch[2, sample] = light, cold * f(0.25), warm * f(0.25)
            # Grey lies in the middle of a bin.
            hue = np.int32(cold * f(7.5) + f(7.5)) * LEVELS + np.int32(warm * f(7.5) + f(7.5))
            colours[index, sample] = np.int32(light * f(LEVELS)) * LEVELS**2 + hue
        if patch.shape[0] == TONES:
            continue
        for start in range(patch.shape[1] - 2 * side):
            at, west, east = np.uint64(start + side), np.uint64(start + side - 1), np.uint64(start + side + 1)
            south = np.uint64(start + 2 * side)
            xx, yy, xy, x, y = f(1e-12), f(0), f(0), f(0), f(0)
            for tone in range(TONES - 1, -1, -1):  # ends on brightness, which alone says which side is which
                x, y = patch[tone, east] - patch[tone, west], patch[tone, south] - patch[tone, start]
                xx, yy, xy = xx + x * x, yy + y * y, xy + x * y
            step, inverse = math.sqrt(xx + yy), f(1) / (xx + yy)
            gain = f(1) / (step + f(_CLEAR_EDGE))
            strength, cos, sin = step * gain, (xx - yy) * inverse, f(2) * xy * inverse
            patch[3, at], patch[4, at], patch[5, at] = strength, x * gain, y * gain
            patch[6, at], patch[7, at] = strength * cos, strength * sin
            patch[8, at], patch[9, at] = strength * (cos * cos - sin * sin), strength * f(2) * cos * sin
        for plane in range(TONES, TONES + EDGES):  # the ends of rows have no neighbour
            for row in range(patch.shape[1] // side):
                patch[plane, row * side] = patch[plane, row * side + side - 1] = 0
