"""Loads and stores. Memory is untyped: positions count elements of the packet's dtype."""

import operator

from llvmlite import ir

from syclten._core.dtypes import DType
from syclten._device.dialect import (
    MASKED_LOADS,
    MASKED_STORES,
    WIDEST_ACCESS,
    cgutils,
    emit_await_copies,
    emit_copy,
    emit_prefetch,
    types,
)
from syclten._device.language.primitives import Typed, implements, primitive
from syclten._device.language.types import PacketType, RegistersType
from syclten._device.language.vectors import (
    BOOL,
    I1,
    I32,
    I64,
    Vector,
    assemble,
    element_type,
    lanes_of,
    part_dtype,
    parts_of,
    shuffle,
    value_type,
)

NO = I1(0)
MOST_REGISTERS = 64


def _pointers(
    builder: ir.IRBuilder, memory: ir.Value, at: ir.Value, dtype: DType, lanes: int
) -> list[ir.Value]:
    """Where a packet's vectors lie. A complex packet spans two."""
    space, element, count = memory.type.addrspace, element_type(dtype), 1 + (dtype.kind == "c")
    first = builder.bitcast(memory, element.as_pointer(space))
    at = builder.mul(at, I64(count), flags=["nsw"])
    starts = [builder.add(at, I64(part * lanes), flags=["nsw"]) for part in range(count)]
    vector = lanes_of(element, lanes).as_pointer(space)
    return [builder.bitcast(builder.gep(first, [start]), vector) for start in starts]


def _record_pointers(
    builder: ir.IRBuilder, memory: ir.Value, at: ir.Value, dtype: DType, lane: int
) -> list[ir.Value]:
    pointers = []
    for part, offset in parts_of(dtype):
        first = builder.mul(at, I64(dtype.itemsize // part.itemsize), flags=["nsw"])
        position = builder.add(first, I64((lane * dtype.itemsize + offset) // part.itemsize))
        pointers += _pointers(builder, memory, position, part, 1)
    return pointers


def _alignment(dtype: DType, lanes: int, aligned: bool) -> int:
    element = part_dtype(dtype).itemsize
    return max(element, min(element * lanes, WIDEST_ACCESS)) if aligned else element


@primitive
def load(
    builder: ir.IRBuilder,
    packet: PacketType,
    memory: ir.Value,
    at: ir.Value,
    aligned: ir.Constant = NO,
) -> Vector:
    """`aligned` promises an address that is a multiple of the packet's size, or of 16 bytes."""
    dtype, lanes = packet.element, packet.lanes
    if dtype.fields:
        records = (_record_pointers(builder, memory, at, dtype, lane) for lane in range(lanes))
        return Vector.join(
            [Vector(builder, dtype, 1, tuple(map(builder.load, r))) for r in records]
        )
    alignment = _alignment(dtype, lanes, aligned.constant)
    pointers = _pointers(builder, memory, at, dtype, lanes)
    parts = [builder.load(pointer, align=alignment) for pointer in pointers]
    if dtype.kind == "c":
        low, high = parts
        parts = [shuffle(builder, low, high, range(part, 2 * lanes, 2)) for part in (0, 1)]
    loaded = Vector(builder, dtype, lanes, tuple(parts))
    return loaded.compare("!=", 0) if dtype == BOOL else loaded  # any byte but 0 is True


@primitive
def is_aligned(builder: ir.IRBuilder, memory: ir.Value, at: ir.Value, value: Vector) -> ir.Value:
    """Whether the packet could be stored there as `aligned`, on a device that gains by it."""
    alignment = _alignment(value.dtype, value.lanes, aligned=True)
    if WIDEST_ACCESS < 16 or value.lanes == 1 or value.dtype.fields:
        return NO
    address = builder.ptrtoint(_pointers(builder, memory, at, value.dtype, value.lanes)[0], I64)
    return builder.icmp_unsigned("==", builder.and_(address, I64(alignment - 1)), I64(0))


@primitive
def gather(
    builder: ir.IRBuilder, packet: PacketType, memory: ir.Value, at: ir.Value, stride: ir.Value
) -> Vector:
    places = [builder.add(at, builder.mul(stride, I64(lane))) for lane in range(packet.lanes)]
    return Vector.join([load(builder, PacketType(packet.element), memory, at) for at in places])


@primitive
def store(
    builder: ir.IRBuilder, memory: ir.Value, at: ir.Value, value: Vector, aligned: ir.Constant = NO
) -> None:
    parts, lanes = value.parts, value.lanes
    if value.dtype.fields:
        for lane in range(lanes):
            pointers = _record_pointers(builder, memory, at, value.dtype, lane)
            for part, pointer in zip(value.lane(lane).parts, pointers, strict=True):
                builder.store(part, pointer)
        return
    if value.dtype.kind == "c":
        real, imag = parts
        woven = [lane + part * lanes for lane in range(lanes) for part in (0, 1)]
        parts = tuple(shuffle(builder, real, imag, half) for half in (woven[:lanes], woven[lanes:]))
    for part, pointer in zip(
        parts, _pointers(builder, memory, at, value.dtype, lanes), strict=True
    ):
        builder.store(part, pointer, align=_alignment(value.dtype, lanes, aligned.constant))


def has_masks(packet: PacketType, stores: bool) -> bool:
    """Whether this device has `store_first`, or else `load_first`, for such packets."""
    dtype, sizes = packet.element, MASKED_STORES if stores else MASKED_LOADS
    return packet.lanes > 1 and dtype.kind in "biuf" and dtype.itemsize in sizes


@primitive
def load_first(
    builder: ir.IRBuilder, packet: PacketType, memory: ir.Value, at: ir.Value, count: ir.Value
) -> Vector:
    """Fewer lanes than a packet has, or none. The others are zero, and touch no memory."""
    zeros = Vector.full(builder, packet.element, packet.lanes, 0)
    loaded = zeros.like(_masked("load", zeros, memory, at, count))
    return loaded.compare("!=", 0) if packet.element == BOOL else loaded


@primitive
def store_first(
    builder: ir.IRBuilder, memory: ir.Value, at: ir.Value, value: Vector, count: ir.Value
) -> None:
    """Likewise fewer lanes than it has, or none."""
    _masked("store", value, memory, at, count)


def _masked(move: str, value: Vector, memory: ir.Value, at: ir.Value, count: ir.Value) -> ir.Value:
    builder, lanes, (vector,) = value.builder, value.lanes, value.parts
    (pointer,) = _pointers(builder, memory, at, value.dtype, lanes)
    count = builder.trunc(
        builder.select(builder.icmp_signed(">", count, I64(0)), count, I64(0)), I32
    )
    numbers = ir.VectorType(I32, lanes)(list(range(lanes)))
    mask = builder.icmp_signed("<", numbers, assemble(builder, [count] * lanes))
    place = pointer, I32(value.dtype.itemsize), mask
    operands = (*place, vector) if move == "load" else (vector, *place)
    result = vector.type if move == "load" else ir.VoidType()
    signature = ir.FunctionType(result, [operand.type for operand in operands])
    name = f"llvm.masked.{move}.v{lanes}{vector.type.element.intrinsic_name}.p0"
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), operands)


@primitive
def scatter(
    builder: ir.IRBuilder, memory: ir.Value, at: ir.Value, stride: ir.Value, value: Vector
) -> None:
    for lane in range(value.lanes):
        store(builder, memory, builder.add(at, builder.mul(stride, I64(lane))), value.lane(lane))


@primitive
def copy_async(
    builder: ir.IRBuilder,
    packet: PacketType,
    local: ir.Value,
    local_at: ir.Value,
    memory: ir.Value,
    at: ir.Value,
) -> None:
    """Copy a packet into local memory, where it is sure to be only after `await_copies()`."""
    targets = _pointers(builder, local, local_at, packet.element, packet.lanes)
    sources = _pointers(builder, memory, at, packet.element, packet.lanes)
    alignment = part_dtype(packet.element).itemsize
    for target, source in zip(targets, sources, strict=True):
        if packet.lanes > 1 or not emit_copy(builder, target, source, alignment):
            builder.store(builder.load(source, align=alignment), target, align=alignment)


@primitive
def await_copies(builder: ir.IRBuilder) -> None:
    emit_await_copies(builder)


@primitive
def prefetch(builder: ir.IRBuilder, packet: PacketType, memory: ir.Value, at: ir.Value) -> None:
    """Ask for a cache line. The position may lie outside any array."""
    byte = builder.mul(at, I64(packet.element.itemsize))
    emit_prefetch(builder, _pointers(builder, memory, byte, BOOL, 1)[0])


@primitive
def registers(builder: ir.IRBuilder, packet: PacketType, count: ir.Constant) -> Typed:
    """A private array of packets: registers, if only unrolled loops index it."""
    layout = ir.ArrayType(value_type(packet.element, packet.lanes), count.constant)
    with builder.goto_entry_block():
        array = builder.alloca(layout)
    if count.constant <= MOST_REGISTERS:  # beyond that, clearing it would cost more than using it
        builder.store(layout(None), array)
    return Typed(RegistersType(packet), builder.gep(array, [I64(0), I64(0)]))


@implements(operator.getitem, RegistersType, types.Integer)
def _read_register(builder: ir.IRBuilder, array: Typed, at: ir.Value) -> Typed:
    return Typed(array.type.packet, builder.load(builder.gep(array.value, [at])))


@implements(operator.setitem, RegistersType, types.Integer, PacketType)
def _write_register(builder: ir.IRBuilder, array: Typed, at: ir.Value, value: Vector) -> None:
    builder.store(value.pack(), builder.gep(array.value, [at]))
