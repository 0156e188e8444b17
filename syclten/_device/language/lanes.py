"""What goes across the lanes of one packet."""

from collections.abc import Callable

import numpy as np
from llvmlite import ir

from syclten._device.language import PacketType, integer, load, members, record
from syclten._device.language.arithmetic import apply_ufunc
from syclten._device.language.casts import cast
from syclten._device.language.primitives import primitive
from syclten._device.language.vectors import Vector, element_type, value_type

EVENS = 0, 2, 8, 10, 4, 6, 12, 14  # of two packets of eight lanes, half by half


def _by_halves(combine: Callable[[Vector, Vector], Vector], value: Vector) -> Vector:
    while value.lanes > 1:
        half = value.lanes // 2
        value = combine(
            value.shuffle(value, range(half)), value.shuffle(value, range(half, 2 * half))
        )
    return value


@primitive
def sum_of_lanes(builder: ir.IRBuilder, value: Vector) -> Vector:
    return _by_halves(lambda a, b: a + b, value)


@primitive
def minimum_of_lanes(builder: ir.IRBuilder, value: Vector) -> Vector:
    return _by_halves(lambda a, b: apply_ufunc("minimum", builder, a, b), value)


@primitive
def maximum_of_lanes(builder: ir.IRBuilder, value: Vector) -> Vector:
    return _by_halves(lambda a, b: apply_ufunc("maximum", builder, a, b), value)


@primitive
def one_of_lanes(builder: ir.IRBuilder, value: Vector, wanted: Vector) -> Vector:
    """Any of the `wanted` lanes, in every lane."""

    def either(a: Vector, b: Vector) -> Vector:
        return members(builder, a)[1].select(a, b)

    return members(builder, _by_halves(either, record(builder, value, wanted)))[0].splat(
        value.lanes
    )


def _as_words(holds: Vector) -> Vector:
    """Up to eight bools to each. SPIR-V has no cast from a vector of bits."""
    word = np.dtype(f"u{min(8, holds.lanes)}")
    count = holds.lanes // word.itemsize
    bits = (
        holds.builder.bitcast(holds.parts[0], value_type(word, count))
        if holds.lanes > 1
        else holds.parts[0]
    )
    return Vector(holds.builder, word, count, (bits,))


@primitive
def in_every_lane(builder: ir.IRBuilder, holds: Vector) -> ir.Value:
    common = _by_halves(lambda a, b: a & b, _as_words(holds))
    return common.compare("==", 256**common.dtype.itemsize // 255).condition()


@primitive
def bits_of_lanes(builder: ir.IRBuilder, holds: Vector) -> Vector:
    """Eight bools as the low bits of a uint32. The product brings each byte's bit to the top."""
    return cast(_as_words(holds) * 0x0102040810204080 >> 56, "u4")


def _advanced(
    builder: ir.IRBuilder, memory: ir.Value, by: ir.Value, packet: PacketType
) -> ir.Value:
    elements = builder.bitcast(
        memory, element_type(packet.element).as_pointer(memory.type.addrspace)
    )
    return builder.gep(elements, [by])


@primitive
def taken(
    builder: ir.IRBuilder, packet: PacketType, memory: ir.Value, at: ir.Value, offsets: Vector
) -> Vector:
    """Each lane from its own distance beyond `at`. The dtype is real."""
    first = _advanced(builder, memory, at, packet)
    places = (integer(builder, offsets.lane(lane)) for lane in range(offsets.lanes))
    return Vector.join([load(builder, PacketType(packet.element), first, at) for at in places])


@primitive
def taken_in_runs(
    builder: ir.IRBuilder, run: PacketType, memory: ir.Value, at: ir.Value, offsets: Vector
) -> tuple[Vector, ...]:
    """The same for each of two or four neighbours, with one load for each of eight lanes."""
    first, count = _advanced(builder, memory, at, run), run.lanes
    # A CPU shuffles fastest within the halves of a register.
    lanes = (
        half + n + i for n in range(0, 4, 4 // count) for half in (0, 4) for i in range(4 // count)
    )
    packets = [load(builder, run, first, integer(builder, offsets.lane(lane))) for lane in lanes]
    while len(packets) > count:
        packets = [
            a.shuffle(b, range(2 * a.lanes))
            for a, b in zip(packets[::2], packets[1::2], strict=True)
        ]
    for _ in range(count.bit_length() - 1):
        pairs = list(zip(packets[::2], packets[1::2], strict=True))
        packets = [a.shuffle(b, [odd + i for i in EVENS]) for odd in (0, 1) for a, b in pairs]
    return tuple(packets)
