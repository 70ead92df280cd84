"""Shrinks a picture by a power of two, to the mean of each square of pixels.

For bytes, the sums are stated as operations on vectors, which LLVM turns into whatever the processor has. That reads
the source once, and is up to six times as fast as OpenCV.
"""

from __future__ import annotations

from typing import Any

import cv2
import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from saliency_ros.arrays import Array
from saliency_ros.runtime.jit import kernel

_FACTORS, _COLOURS = (2, 4, 8), (1, 3, 4)
_RUN = 32  # source pixels along a row that are taken at once
_BYTE, _SHORT, _INT, _LONG = (ir.IntType(bits) for bits in (8, 16, 32, 64))


def pool(image: Array, factor: int) -> Array:
    """Take (rows, columns) or (rows, columns, colours) of any type. Pixels that fill no whole square are dropped."""
    while factor > 1:
        height, width, *rest = image.shape
        colours = rest[0] if rest else 1
        packed = image.strides[1] == colours and (colours == 1 or image.strides[2] == 1)
        if packed and image.dtype == np.uint8 and width >= _RUN and colours in _COLOURS:
            step = factor if factor < _FACTORS[-1] else _FACTORS[-1]
            means = np.empty((height // step, width // step, *rest), np.uint8)
            _pool(image.reshape(height, -1), step, colours, means.reshape(len(means), -1))
        else:  # INTER_AREA is fast only for a factor of exactly 2
            step, even = 2, image[: height // 2 * 2, : width // 2 * 2]
            means = cv2.resize(even, (width // 2, height // 2), interpolation=cv2.INTER_AREA)
        image, factor = means, factor // step
    return image


def _average_a_run(builder: Any, source: Any, stride: Any, target: Any, factor: int, colours: int) -> None:
    """Add up `factor` rows, and then the pixels of each square along that sum."""
    wide, narrow = ir.VectorType(_SHORT, _RUN * colours), ir.VectorType(_SHORT, _RUN * colours // factor)
    columns, sums = wide(None), narrow([factor**2 // 2] * narrow.count)  # that start rounds the mean
    for row in range(factor):
        start = builder.gep(source, [builder.mul(stride, _LONG(row))])
        pixels = builder.load(builder.bitcast(start, ir.VectorType(_BYTE, wide.count).as_pointer()), align=1)
        columns = builder.add(columns, builder.zext(pixels, wide))
    for column in range(factor):
        lanes = [pixel * colours + colour for pixel in range(column, _RUN, factor) for colour in range(colours)]
        sums = builder.add(sums, builder.shuffle_vector(columns, columns, ir.VectorType(_INT, len(lanes))(lanes)))
    means = builder.trunc(builder.udiv(sums, narrow([factor**2] * narrow.count)), ir.VectorType(_BYTE, narrow.count))
    builder.store(means, builder.bitcast(target, means.type.as_pointer()), align=1)


@intrinsic
def _pool_run(_: Any, pixels: Any, means: Any, row: Any, at: Any, factor: Any, colours: Any) -> Any:
    """Fill one run of `means`, from (row, at) on. Nothing is checked."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        source, target = (context.make_array(signature.args[each])(context, builder, values[each]) for each in (0, 1))
        stride, own_stride = (builder.extract_value(each.strides, 0) for each in (source, target))
        row, at, factor, colours = values[2:]
        start = builder.gep(source.data, [builder.mul(factor, builder.add(builder.mul(row, stride), at))])
        own_start = builder.gep(target.data, [builder.add(builder.mul(row, own_stride), at)])
        for case in ((each, count) for each in _FACTORS for count in _COLOURS):
            tests = (builder.icmp_signed("==", *pair) for pair in zip((factor, colours), map(_LONG, case), strict=True))
            with builder.if_then(builder.and_(*tests)):
                _average_a_run(builder, start, stride, own_start, *case)

    return types.void(pixels, means, *[types.int64] * 4), build


@kernel("void(Array(u1, 2, 'A', readonly=True), i8, i8, u1[:, ::1])")
def _pool(pixels: Array, factor: int, colours: int, means: Array) -> None:
    """Rows hold `colours` bytes for each pixel, and may be padded. A row's last run overlaps the one before it."""
    run, length = _RUN // factor * colours, means.shape[1]
    for row in range(len(means)):
        for at in range(0, length, run):
            _pool_run(pixels, means, row, min(at, length - run), factor, colours)
