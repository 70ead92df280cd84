"""Sums over 8x8 blocks of uint8 images, for kernels.

They are stated as operations on vectors of 64 values, since numba leaves loops this short unvectorised. LLVM turns
them into whatever the processor has. Nothing is checked: the caller keeps blocks inside the image. numba's cache
does not watch this file, so delete `__pycache__` after a change.
"""

from __future__ import annotations

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

BLOCK = 8
_BYTE, _INT, _LONG = ir.IntType(8), ir.IntType(32), ir.IntType(64)


class _Image:
    def __init__(self, context: Any, builder: Any, array_type: Any, array: Any, row: Any, column: Any) -> None:
        fields = context.make_array(array_type)(context, builder, array)
        self._builder = builder
        self._stride = builder.extract_value(fields.strides, 0)
        self._corner = builder.gep(fields.data, [builder.add(builder.mul(row, self._stride), column)])

    def block(self, down: int = 0, right: int = 0) -> Any:
        builder = self._builder
        rows = ir.VectorType(_LONG, BLOCK)(ir.Undefined)
        for row in range(BLOCK):
            start = builder.gep(self._corner, [builder.add(builder.mul(self._stride, _LONG(row + down)), _LONG(right))])
            rows = builder.insert_element(
                rows, builder.load(builder.bitcast(start, _LONG.as_pointer()), align=1), _INT(row)
            )
        return builder.zext(builder.bitcast(rows, ir.VectorType(_BYTE, BLOCK**2)), ir.VectorType(_INT, BLOCK**2))


def _images(context: Any, builder: Any, signature: Any, values: Any) -> list[_Image]:
    return [_Image(context, builder, signature.args[at], *values[at : at + 3]) for at in (0, 3)]


def _total(builder: Any, vector: Any) -> Any:
    count = half = vector.type.count
    while half := half // 2:
        upper = [half + lane if lane < half else count for lane in range(count)]
        moved = builder.shuffle_vector(vector, vector.type(ir.Undefined), ir.VectorType(_INT, count)(upper))
        vector = builder.add(vector, moved)
    return builder.sext(builder.extract_element(vector, _INT(0)), _LONG)


@intrinsic
def absolute_difference(_: Any, now: Any, y: Any, x: Any, before: Any, from_y: Any, from_x: Any) -> Any:
    """Σ |before - now| over the blocks with corners (from_y, from_x) and (y, x)."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        current, previous = _images(context, builder, signature, values)
        change = builder.sub(previous.block(), current.block())
        negative = builder.icmp_signed("<", change, change.type(None))
        return _total(builder, builder.select(negative, builder.sub(change.type(None), change), change))

    return types.int64(now, types.int64, types.int64, before, types.int64, types.int64), build


@intrinsic
def moments(_: Any, now: Any, y: Any, x: Any, before: Any, from_y: Any, from_x: Any) -> Any:
    """Σ of v, h, d, vv, vh, hh, vd, hd and dd, where d = before - now, and v and h are now's central differences."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        current, previous = _images(context, builder, signature, values)
        v = builder.sub(current.block(down=1), current.block(down=-1))
        h = builder.sub(current.block(right=1), current.block(right=-1))
        d = builder.sub(previous.block(), current.block())
        products = [builder.mul(*pair) for pair in ((v, v), (v, h), (h, h), (v, d), (h, d), (d, d))]
        return context.make_tuple(
            builder, signature.return_type, [_total(builder, term) for term in (v, h, d, *products)]
        )

    return types.UniTuple(types.int64, 9)(now, types.int64, types.int64, before, types.int64, types.int64), build
