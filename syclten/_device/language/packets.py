"""Packets as kernels see them."""

import functools
import operator
from typing import Any

import numpy as np
from llvmlite import ir

from syclten._core.dtypes import members_of, record_dtype
from syclten._device.dialect import types
from syclten._device.language.arithmetic import INT64, as_vector
from syclten._device.language.casts import cast
from syclten._device.language.primitives import implements, primitive
from syclten._device.language.types import PacketType
from syclten._device.language.vectors import Vector, part_dtype, parts_of


@primitive
def splat(builder: ir.IRBuilder, packet: PacketType, value: Any) -> Vector:
    """A packet with a number, or a one-lane packet, in every lane. A record's may be a tuple."""
    if packet.element.names and getattr(value, "dtype", None) != packet.element:
        kinds = _member_types(packet)
        value = (value,) * len(kinds) if isinstance(value, ir.Constant) else value
        if not isinstance(value, tuple) or len(value) != len(kinds):
            raise TypeError(f"expected a tuple of {len(kinds)} numbers, as the function's result")
        return record(builder, *map(functools.partial(splat, builder), kinds, value))
    if isinstance(value, ir.Constant):
        return Vector.full(
            builder, packet.element, packet.lanes, np.array(value.constant).astype(packet.element)
        )
    return cast(as_vector(builder, value), packet.element).splat(packet.lanes)


@primitive
def constant(builder: ir.IRBuilder, packet: PacketType, bits: tuple[Any, ...]) -> Vector:
    """A packet with a launch's `Scalar` in every lane. A record takes one for each member."""
    dtype, part = packet.element, part_dtype(packet.element)
    if dtype.names:
        return record(
            builder, *map(functools.partial(constant, builder), _member_types(packet), bits)
        )
    low, high = (Vector(builder, INT64, 1, (word,)) for word in bits)
    words = [low, high if part.itemsize == 8 else low >> 32][: 1 + (dtype.kind == "c")]
    parts = tuple(cast(word, f"i{part.itemsize}").view(part).parts[0] for word in words)
    return Vector(builder, dtype, 1, parts).splat(packet.lanes)


@primitive
def lane_numbers(builder: ir.IRBuilder, packet: PacketType) -> Vector:
    """The packet 0, 1, 2 and so on."""
    return Vector.join([Vector.full(builder, packet.element, 1, n) for n in range(packet.lanes)])


@primitive
def convert(builder: ir.IRBuilder, packet: PacketType, value: Vector) -> Vector:
    """`value` in the dtype of `packet`. It keeps its own lanes."""
    if packet.element.names:
        return record(builder, *map(cast, members(builder, value), members_of(packet.element)))
    return cast(value, packet.element)


@primitive
def viewed(builder: ir.IRBuilder, packet: PacketType, value: Vector) -> Vector:
    """The same bits, in another real dtype of their size."""
    return value.view(packet.element)


@primitive
def set_bits(builder: ir.IRBuilder, value: Vector) -> Vector:
    """How many each lane has."""
    return value.intrinsic("ctpop")


@primitive
def integer(builder: ir.IRBuilder, value: Vector) -> ir.Value:
    """A one-lane packet as an int, to index with."""
    return cast(value, INT64).parts[0]


@primitive
def shifted(builder: ir.IRBuilder, low: Vector, high: Vector, count: ir.Value) -> Vector:
    """The packet `count` lanes into `low` and `high`. Unrolling must make `count` a constant."""
    result, wanted = low, Vector(builder, INT64, 1, (count,))
    for by in range(1, low.lanes):
        result = wanted.compare("==", by).select(
            low.shuffle(high, range(by, by + low.lanes)), result
        )
    return result


@primitive
def conjugate(builder: ir.IRBuilder, value: Vector) -> Vector:
    return value.conjugate()


@primitive
def fma(builder: ir.IRBuilder, a: Vector, b: Vector, c: Vector) -> Vector:
    """`a * b + c`, rounded once."""
    return a.fma(b, c)


@primitive
def with_lane(builder: ir.IRBuilder, value: Vector, lane: ir.Value, scalar: Vector) -> Vector:
    return value.with_lane(lane, scalar)


@primitive
def reversed_lanes(builder: ir.IRBuilder, value: Vector) -> Vector:
    return value.shuffle(value, range(value.lanes)[::-1])


@primitive
def where(builder: ir.IRBuilder, condition: Vector, yes: Vector, no: Vector) -> Vector:
    return cast(condition, bool).select(yes, no)


@primitive
def lesser(builder: ir.IRBuilder, a: Vector, b: Vector) -> Vector:
    """In one instruction, as it gives `b` if either is NaN."""
    return a.compare("<", b).select(a, b)


@primitive
def greater(builder: ir.IRBuilder, a: Vector, b: Vector) -> Vector:
    return a.compare(">", b).select(a, b)


@primitive
def record(builder: ir.IRBuilder, *values: Vector) -> Vector:
    """A packet of records, from a packet of each member."""
    parts = (part for value in values for part in value.parts)
    return values[0].like(*parts, dtype=record_dtype(*(value.dtype for value in values)))


@primitive
def members(builder: ir.IRBuilder, value: Vector) -> tuple[Vector, ...] | Vector:
    """A packet of each member of its records. A packet of numbers stays as it is."""
    if not value.dtype.names:
        return value
    parts = iter(value.parts)
    return tuple(
        value.like(*(next(parts) for _ in parts_of(dtype)), dtype=dtype)
        for dtype in members_of(value.dtype)
    )


def _member_types(packet: PacketType) -> list[PacketType]:
    return [PacketType(dtype, packet.lanes) for dtype in members_of(packet.element)]


@primitive
def appended(
    builder: ir.IRBuilder, values: tuple[Vector, ...], value: Vector
) -> tuple[Vector, ...]:
    return (*values, value)


@implements(operator.getitem, PacketType, types.Integer)
def _lane(builder: ir.IRBuilder, value: Vector, lane: ir.Value) -> Vector:
    return value.lane(lane)
