"""Indivisible steps on one 32-bit or 64-bit integer, in global or local memory.

They are relaxed: they order no other access. Those that write return what was there before.
There are none for floats, whose sums would depend on who came first.
"""

from llvmlite import ir

from syclten._core.dtypes import DType
from syclten._device.dialect import emit_atomic_load
from syclten._device.language.primitives import primitive
from syclten._device.language.types import PacketType
from syclten._device.language.vectors import Vector, element_type


def _word(
    builder: ir.IRBuilder, memory: ir.Value, at: ir.Value, dtype: DType, lanes: int
) -> ir.Value:
    if dtype.kind not in "iu" or dtype.itemsize < 4 or lanes > 1:
        raise TypeError(f"atomics take one integer of 32 or 64 bits, not {lanes} of {dtype}")
    first = builder.bitcast(memory, element_type(dtype).as_pointer(memory.type.addrspace))
    return builder.gep(first, [at])


def _update(
    name: str, builder: ir.IRBuilder, memory: ir.Value, at: ir.Value, value: Vector
) -> Vector:
    word = _word(builder, memory, at, value.dtype, value.lanes)
    return value.like(builder.atomic_rmw(name, word, value.parts[0], "monotonic"))


@primitive
def atomic_load(
    builder: ir.IRBuilder, packet: PacketType, memory: ir.Value, at: ir.Value
) -> Vector:
    """A load from global memory that may see what other groups of this launch have written."""
    word = _word(builder, memory, at, packet.element, packet.lanes)
    return Vector(builder, packet.element, 1, (emit_atomic_load(builder, word),))


@primitive
def atomic_add(builder: ir.IRBuilder, memory: ir.Value, at: ir.Value, value: Vector) -> Vector:
    return _update("add", builder, memory, at, value)


@primitive
def atomic_min(builder: ir.IRBuilder, memory: ir.Value, at: ir.Value, value: Vector) -> Vector:
    return _update("umin" if value.dtype.kind == "u" else "min", builder, memory, at, value)


@primitive
def atomic_max(builder: ir.IRBuilder, memory: ir.Value, at: ir.Value, value: Vector) -> Vector:
    return _update("umax" if value.dtype.kind == "u" else "max", builder, memory, at, value)


@primitive
def compare_exchange(
    builder: ir.IRBuilder, memory: ir.Value, at: ir.Value, expected: Vector, value: Vector
) -> Vector:
    """Store `value` if `expected` is there."""
    if (expected.dtype, expected.lanes) != (value.dtype, value.lanes):
        raise TypeError("the expected and the new value must be packets of one type")
    word = _word(builder, memory, at, value.dtype, value.lanes)
    outcome = builder.cmpxchg(word, expected.parts[0], value.parts[0], "monotonic")
    return value.like(builder.extract_value(outcome, 0))
