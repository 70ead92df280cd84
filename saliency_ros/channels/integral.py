"""Intensity, colour and orientation conspicuity from box means over integral images."""

from __future__ import annotations

import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.channels.retina import SCALES, retinal_windows
from saliency_ros.imaging.frame import CELL
from saliency_ros.observation import Observation
from saliency_ros.runtime.jit import helper, kernel

# Six features of each cell, two for each channel: brightness and fine contrast; red-green and blue-yellow; and
# horizontal against vertical and one diagonal against the other. All are in grey levels.
_FEATURES = 6
_FINE_CONTRAST = 1
_RADII = (0, 1, 2, 4, 8)  # of boxes, in cells; scale k sets box k against box k + 2
_PAD = _RADII[-1] + 1
_SIDE = CELL // 2  # of a cell, in the half-size frame
_NOISE_GAIN = np.array([4.0, 4.0, 6.0, 6.0, 5.0, 5.0], np.float32)
_ROUNDING = np.array([1.2, 0.8, 2.0, 2.0, 0.8, 0.8], np.float32)
_HALF_LEVEL = np.array([360.0, 360.0, 200.0], np.float32)  # summed contrast at which each channel is 0.5
_CLUTTER = 0.5  # per grey level of a feature map's mean


class IntegralChannels:
    def step(self, observation: Observation) -> Array:
        """Return intensity, color and orientation, as (3, rows, columns)."""
        frame, windows = observation.frame, retinal_windows(observation)
        features = np.empty((_FEATURES, *frame.grid), np.float32)
        _cell_features(frame.half_grey, frame.cells, features)
        channels = np.zeros((3, *frame.grid), np.float32)
        windows = observation.edges[None] if windows is None else windows * observation.edges
        _centre_surround(features, observation.noise / CELL, windows, channels)
        return channels


@kernel("void(u1[:, ::1], u1[:, :, ::1], f4[:, :, ::1])")
def _cell_features(grey: Array, colours: Array, features: Array) -> None:
    """`grey` is the half-size frame, and `colours` the mean BGR of each cell."""
    rows, columns = features.shape[1:]
    width = columns * _SIDE
    fine, straight, slanted = np.empty(width, np.int16), np.empty(width, np.int16), np.empty(width, np.int16)
    for row in range(rows):
        for x in range(width):
            fine[x] = straight[x] = slanted[x] = 0
        for y in range(row * _SIDE, (row + 1) * _SIDE):
            above, level, below = grey[max(y - 1, 0)], grey[y], grey[min(y + 1, len(grey) - 1)]
            for x in range(width - 2):
                # Haar-like: three pixels on one side of the centre against the three opposite, in four directions.
                down, right = np.int16(below[x + 1] - above[x + 1]), np.int16(level[x + 2] - level[x])
                falling, rising = np.int16(below[x + 2] - above[x]), np.int16(above[x + 2] - below[x])
                vertical, horizontal = abs(np.int16(rising + right + falling)), abs(np.int16(falling + down - rising))
                one_way, other_way = abs(np.int16(right + falling + down)), abs(np.int16(right + rising - down))
                fine[x + 1] += vertical + horizontal
                straight[x + 1] += vertical - horizontal
                slanted[x + 1] += one_way - other_way
        for sums in (fine, straight, slanted):
            sums[0], sums[width - 1] = sums[1], sums[width - 2]
        for column in range(columns):
            total_fine = total_straight = total_slanted = 0
            for offset in range(_SIDE):
                at = np.uint64(column * _SIDE + offset)
                total_fine += fine[at]
                total_straight += straight[at]
                total_slanted += slanted[at]
            blue, green, red = (
                float(colours[row, column, 0]),
                float(colours[row, column, 1]),
                float(colours[row, column, 2]),
            )
            features[0, row, column] = (blue + green + red) / 3
            features[1, row, column] = total_fine / (3 * _SIDE**2)
            features[2, row, column] = red - green
            features[3, row, column] = blue - (red + green) / 2
            features[4, row, column] = total_straight / _SIDE**2
            features[5, row, column] = total_slanted / _SIDE**2


@helper
def _integrate(feature: Array, table: Array) -> None:
    """Fill the integral image of a feature whose border repeats outwards."""
    rows, columns = feature.shape
    running = np.empty(table.shape[1], np.float32)
    for y in range(table.shape[0]):
        row = y - _PAD
        if y == 0 or 0 < row < rows:
            total = np.float32(0)
            for x in range(table.shape[1]):
                total += feature[max(row, 0), np.uint64(min(max(x - _PAD, 0), columns - 1))]
                running[x] = total
        for x in range(table.shape[1]):
            table[y, x] = running[x] + (table[np.uint64(y - 1), x] if y else np.float32(0))


@kernel("void(f4[:, :, ::1], f8, f4[:, :, ::1], f4[:, :, ::1])")
def _centre_surround(features: Array, noise: float, windows: Array, channels: Array) -> None:
    """Sum each feature's on and off contrast over the scales, each weakened by how common it is in the frame."""
    rows, columns = features.shape[1:]
    cells, stride = rows * columns, columns + 2 * _PAD
    table = np.empty((rows + 2 * _PAD, stride), np.float32)
    flat, strip = table.reshape(-1), np.empty(rows * stride, np.float32)
    means = np.empty((len(_RADII), cells), np.float32)
    zero = np.float32(0)
    for feature in range(_FEATURES):
        _integrate(features[feature], table)
        for box in range(len(_RADII)):
            # One long loop over the padded rows runs far faster than a short one for each row.
            side = 2 * _RADII[box] + 1
            start = (_PAD - _RADII[box] - 1) * (stride + 1)
            top_left, top_right = flat[start:], flat[start + side :]
            low_left, low_right = flat[start + side * stride :], flat[start + side * (stride + 1) :]
            share = np.float32(1 / side**2)
            for at in range((rows - 1) * stride + columns):
                strip[at] = share * ((low_right[at] - top_right[at]) - (low_left[at] - top_left[at]))
            for row in range(rows):
                for column in range(columns):
                    means[box, np.uint64(row * columns + column)] = strip[np.uint64(row * stride + column)]
        floor = np.float32(_ROUNDING[feature] + _NOISE_GAIN[feature] * noise)
        total = channels[feature // 2].reshape(-1)
        for scale in range(SCALES):
            centre, surround, window = means[scale], means[scale + 2], windows[scale % len(windows)].reshape(-1)
            sum_on = sum_off = zero
            for at in range(cells):
                sum_on += max(centre[at] - surround[at] - floor, zero)
                sum_off += max(surround[at] - centre[at] - floor, zero)
            on = np.float32(1 / (1 + _CLUTTER * sum_on / cells))
            # A calm spot beside a busy one is no target.
            off = np.float32((feature != _FINE_CONTRAST) / (1 + _CLUTTER * sum_off / cells))
            for at in range(cells):
                contrast = centre[at] - surround[at]
                total[at] += window[at] * (on * max(contrast - floor, zero) + off * max(-contrast - floor, zero))
    for channel in range(len(channels)):
        total = channels[channel].reshape(-1)
        for at in range(cells):
            total[at] /= total[at] + _HALF_LEVEL[channel]
