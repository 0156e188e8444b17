"""Packets as kernels see them."""

import operator

import numpy as np
from llvmlite import ir

from syclten._core.dtypes import pair_dtype
from syclten._device.dialect import types
from syclten._device.language.arithmetic import INT64, as_vector
from syclten._device.language.casts import cast
from syclten._device.language.primitives import implements, primitive
from syclten._device.language.types import PacketType
from syclten._device.language.vectors import Vector, part_dtype, parts_of


@primitive
def splat(builder: ir.IRBuilder, packet: PacketType, value: Vector | ir.Value) -> Vector:
    """A packet with a number, or a one-lane packet, in every lane."""
    if isinstance(value, ir.Constant):
        return Vector.full(
            builder, packet.element, packet.lanes, np.array(value.constant).astype(packet.element)
        )
    return cast(as_vector(builder, value), packet.element).splat(packet.lanes)


@primitive
def constant(builder: ir.IRBuilder, packet: PacketType, scalar: tuple[ir.Value, ...]) -> Vector:
    """A packet with a launch's `Scalar` in every lane."""
    dtype, part = packet.element, part_dtype(packet.element)
    low, high = (Vector(builder, INT64, 1, (word,)) for word in scalar)
    words = [low, high if part.itemsize == 8 else low >> 32][: 1 + (dtype.kind == "c")]
    parts = tuple(cast(word, f"i{part.itemsize}").view(part).parts[0] for word in words)
    return Vector(builder, dtype, 1, parts).splat(packet.lanes)


@primitive
def convert(builder: ir.IRBuilder, packet: PacketType, value: Vector) -> Vector:
    """`value` in the dtype of `packet`. It keeps its own lanes."""
    return cast(value, packet.element)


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
def pair(builder: ir.IRBuilder, tag: Vector, value: Vector) -> Vector:
    """A packet of records."""
    return tag.like(*tag.parts, *value.parts, dtype=pair_dtype(tag.dtype, value.dtype))


@primitive
def unpair(builder: ir.IRBuilder, record: Vector) -> tuple[Vector, Vector]:
    tag, value = record.dtype["tag"], record.dtype["value"]
    split = len(parts_of(tag))
    return record.like(*record.parts[:split], dtype=tag), record.like(
        *record.parts[split:], dtype=value
    )


@primitive
def appended(
    builder: ir.IRBuilder, values: tuple[Vector, ...], value: Vector
) -> tuple[Vector, ...]:
    return (*values, value)


@implements(operator.getitem, PacketType, types.Integer)
def _lane(builder: ir.IRBuilder, value: Vector, lane: ir.Value) -> Vector:
    return value.lane(lane)
