"""Indices: one integer for each axis, with element-wise arithmetic.

Wherever an index is expected after the first, an int stands for that value on every axis.
"""

import functools
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir

from syclten._device.dialect import types
from syclten._device.language.primitives import implements, primitive
from syclten._device.language.types import IndexType
from syclten._device.language.vectors import I32, I64

Values = list[ir.Value]


def _each(emit: Callable[..., ir.Value], *operands: Any) -> Any:
    """Apply `emit` axis by axis, or just once if no operand is an index."""
    if not isinstance(operands[0], list):
        return emit(*operands)
    spread = [x if isinstance(x, list) else [x] * len(operands[0]) for x in operands]
    return [emit(*values) for values in zip(*spread, strict=True)]


def _exact(name: str) -> Callable[..., Values]:
    # Promising no overflow lets LLVM fold offsets into addresses.
    return lambda builder, a, b: _each(
        functools.partial(getattr(builder, name), flags=["nsw"]), a, b
    )


add, subtract, multiply = _exact("add"), _exact("sub"), _exact("mul")

for _other in (IndexType, types.Integer):
    implements(operator.add, IndexType, _other)(add)
    implements(operator.sub, IndexType, _other)(subtract)
    implements(operator.mul, IndexType, _other)(multiply)


@implements(operator.getitem, IndexType, types.Integer)
def _component(builder: ir.IRBuilder, index: Values, axis: ir.Value) -> ir.Value:
    if isinstance(axis, ir.Constant):
        return index[axis.constant]
    picked = index[0]
    for candidate, value in enumerate(index[1:], 1):
        picked = builder.select(builder.icmp_signed("==", axis, I64(candidate)), value, picked)
    return picked


@primitive
def uniform(builder: ir.IRBuilder, rank: ir.Constant, value: ir.Value) -> Values:
    """The index with `value` on every axis."""
    return [value] * int(rank.constant)


@primitive
def replace(builder: ir.IRBuilder, index: Values, axis: ir.Value, value: ir.Value) -> Values:
    if isinstance(axis, ir.Constant):
        axis = I64(axis.constant % len(index))
    chosen = (builder.icmp_signed("==", axis, I64(i)) for i in range(len(index)))
    return [builder.select(here, value, old) for here, old in zip(chosen, index, strict=True)]


@primitive
def moved(builder: ir.IRBuilder, index: Values, *distances: ir.Value) -> Values:
    """`index` with `distances` added to its last axes."""
    return add(builder, index, [I64(0)] * (len(index) - len(distances)) + list(distances))


@primitive
def joined(builder: ir.IRBuilder, first: Values, second: Values) -> Values:
    return first + second


@primitive
def dot(builder: ir.IRBuilder, a: Values, b: Values) -> ir.Value:
    return functools.reduce(functools.partial(add, builder), multiply(builder, a, b))


@primitive
def volume(builder: ir.IRBuilder, shape: Values) -> ir.Value:
    return functools.reduce(builder.mul, shape)


@primitive
def inside(builder: ir.IRBuilder, index: Values, shape: Values) -> ir.Value:
    below = functools.partial(builder.icmp_unsigned, "<")  # a negative index counts as huge
    return functools.reduce(builder.and_, _each(below, index, shape))


@primitive
def clip(builder: ir.IRBuilder, index: Any, low: Any, high: Any) -> Any:
    def one(value: ir.Value, low: ir.Value, high: ir.Value) -> ir.Value:
        value = builder.select(builder.icmp_signed(">", value, high), high, value)
        return builder.select(builder.icmp_signed("<", value, low), low, value)

    return _each(one, index, low, high)


@primitive
def in_32_bits(builder: ir.IRBuilder, index: Any) -> Any:
    """The same value, promised to lie in [0, 2**32). A GPU then keeps it in one register."""
    return _each(lambda value: builder.zext(builder.trunc(value, I32), I64), index)


def _short_quotient(builder: ir.IRBuilder, a: ir.Value, b: ir.Value) -> ir.Value:
    return builder.zext(builder.udiv(builder.trunc(a, I32), builder.trunc(b, I32)), I64)


def _quotient(builder: ir.IRBuilder, a: ir.Value, b: ir.Value) -> ir.Value:
    """Division is slow, above all on a GPU, and most of ours are trivial."""
    if isinstance(b, ir.Constant):
        return builder.udiv(a, b)
    by_one, entry = builder.icmp_unsigned("==", b, I64(1)), builder.block
    trivial = builder.select(by_one, a, I64(0))
    with builder.if_then(builder.and_(builder.not_(by_one), builder.icmp_unsigned(">=", a, b))):
        fits = builder.icmp_unsigned("<", a, I64(2**32))
        with builder.if_else(fits) as (narrow, wide):
            with narrow:
                short, short_block = _short_quotient(builder, a, b), builder.block
            with wide:
                long, long_block = builder.udiv(a, b), builder.block
        divided, divided_block = builder.phi(I64), builder.block
        divided.add_incoming(short, short_block)
        divided.add_incoming(long, long_block)
    quotient = builder.phi(I64)
    quotient.add_incoming(trivial, entry)
    quotient.add_incoming(divided, divided_block)
    return quotient


@primitive
def divide(builder: ir.IRBuilder, a: Any, b: Any) -> Any:
    """`a // b`, for `a >= 0` and `b > 0`."""
    return _each(functools.partial(_quotient, builder), a, b)


@primitive
def unravel(builder: ir.IRBuilder, flat: ir.Value, shape: Values) -> Values:
    """The index of element `flat` in C order. The first axis takes whatever is left."""
    index = []
    for extent in reversed(shape[1:]):
        above = _quotient(builder, flat, extent)
        index.append(builder.sub(flat, builder.mul(above, extent)))
        flat = above
    return [flat, *reversed(index)]


@primitive
def unravel_by(builder: ir.IRBuilder, flat: ir.Value, radix: tuple[Values, Values]) -> Values:
    """The same below 2**31, for a `Radix`. A few multiplications stand for each division."""
    index = []
    for extent, reciprocal in reversed(list(zip(*radix, strict=True))[1:]):
        flat = in_32_bits(builder, flat)
        low, high = in_32_bits(builder, reciprocal), builder.lshr(reciprocal, I64(32))
        carried = builder.lshr(builder.mul(flat, low), I64(32))
        above = in_32_bits(
            builder, builder.lshr(builder.add(builder.mul(flat, high), carried), I64(30))
        )
        index.append(in_32_bits(builder, builder.sub(flat, builder.mul(above, extent))))
        flat = above
    return [flat, *reversed(index)]
