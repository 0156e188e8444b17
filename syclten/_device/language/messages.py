"""Values that one work-group leaves for another of the same launch, in memory that began as zeros.

Each 64-bit word holds 32 bits of a value beside a stamp, and moves atomically. A value is
therefore whole once all its words are stamped, and no fence is needed.
"""

from llvmlite import ir

from syclten._device.dialect import emit_atomic_load, emit_atomic_store
from syclten._device.language.primitives import primitive
from syclten._device.language.types import PacketType
from syclten._device.language.vectors import I1, I32, I64, Vector, element_type, parts_of

STAMP = I64(1 << 32)


def _word(builder: ir.IRBuilder, memory: ir.Value, at: ir.Value, nth: int) -> ir.Value:
    first = builder.bitcast(memory, I64.as_pointer(memory.type.addrspace))
    return builder.gep(first, [builder.add(at, I64(nth))])


@primitive
def post(builder: ir.IRBuilder, memory: ir.Value, at: ir.Value, value: Vector) -> None:
    """Leave a one-lane packet in the words from `at` on."""
    halves = []
    for (dtype, _), part in zip(parts_of(value.dtype), value.parts, strict=True):
        bits = builder.zext(builder.bitcast(part, ir.IntType(8 * dtype.itemsize)), I64)
        halves += [builder.lshr(bits, I64(shift)) for shift in range(0, 8 * dtype.itemsize, 32)]
    for nth, half in enumerate(halves):
        stamped = builder.or_(builder.and_(half, I64(2**32 - 1)), STAMP)
        emit_atomic_store(builder, _word(builder, memory, at, nth), stamped)


@primitive
def collect(
    builder: ir.IRBuilder, packet: PacketType, memory: ir.Value, at: ir.Value
) -> tuple[Vector, ir.Value]:
    """The packet there, and whether it has arrived."""
    parts, arrived, nth = [], I1(1), 0
    for dtype, _ in parts_of(packet.element):
        bits = I64(0)
        for shift in range(0, 8 * dtype.itemsize, 32):
            word, nth = emit_atomic_load(builder, _word(builder, memory, at, nth)), nth + 1
            arrived = builder.and_(arrived, builder.icmp_unsigned(">=", word, STAMP))
            half = builder.zext(builder.trunc(word, I32), I64)
            bits = builder.or_(bits, builder.shl(half, I64(shift)))
        narrow = builder.trunc(bits, ir.IntType(8 * dtype.itemsize))
        parts.append(builder.bitcast(narrow, element_type(dtype)))
    return Vector(builder, packet.element, 1, tuple(parts)), arrived
