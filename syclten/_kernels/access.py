"""Readers and writers. A kernel never indexes an array: it asks for the packet at an index.

A packet's lanes are neighbours along the last axis.
"""

from functools import cache

from syclten._core.dtypes import DType
from syclten._core.specs.access import (
    ArrayArguments,
    ArraySpec,
    Guard,
    PaddedSpec,
    PairSpec,
    ProductSpec,
    SourceSpec,
)
from syclten._kernels.language import (
    Index,
    Kernel,
    Memory,
    Packet,
    PacketType,
    conjugate,
    convert,
    copy_async,
    device_func,
    dot,
    gather,
    is_aligned,
    load,
    moved,
    pair,
    prefetch,
    replace,
    reversed_lanes,
    scatter,
    splat,
    steps,
    store,
    unrolled,
    with_lane,
)
from syclten._kernels.operators import packet_operator


@cache
def locator(step: int | None) -> Kernel:
    known = step is not None

    @device_func
    def locate(array: ArrayArguments, index: Index) -> int:
        return dot(index, replace(array.strides, -1, step) if known else array.strides)

    return locate


@cache
def reader(spec: SourceSpec, packet: PacketType, conjugated: bool = False) -> Kernel:
    if isinstance(spec, PairSpec):
        return _pair_reader(spec, packet)
    if isinstance(spec, ProductSpec):
        return _product_reader(spec, packet)
    if isinstance(spec, PaddedSpec):
        return _padded_reader(spec, packet)
    lanes, locate = packet.lanes, locator(spec.step)
    stored, scalar = PacketType(spec.dtype, lanes), PacketType(spec.dtype)
    forwards, backwards, broadcast = (spec.step == step for step in (1, -1, 0))

    @device_func
    def read(array: ArrayArguments, index: Index) -> Packet:
        at = locate(array, index)
        if forwards:
            value = load(stored, array.data, at)
        elif backwards:
            value = reversed_lanes(load(stored, array.data, at - (lanes - 1)))
        elif broadcast:
            value = splat(stored, load(scalar, array.data, at))
        else:
            value = gather(stored, array.data, at, array.strides[-1])
        return conjugate(convert(packet, value)) if conjugated else convert(packet, value)

    return read


def _pair_reader(spec: PairSpec, packet: PacketType) -> Kernel:
    read_tag = reader(spec.tag, PacketType(packet.element["tag"], packet.lanes))
    read_value = reader(spec.value, PacketType(packet.element["value"], packet.lanes))

    @device_func
    def read(arrays: tuple[ArrayArguments, ArrayArguments], index: Index) -> Packet:
        return pair(read_tag(arrays[0], index), read_value(arrays[1], index))

    return read


def _product_reader(spec: ProductSpec, packet: PacketType) -> Kernel:
    factor = PacketType(spec.operands, packet.lanes)
    read_left, read_right = reader(spec.left, factor), reader(spec.right, factor)
    multiply = packet_operator(spec.multiply, factor, spec.swapped)

    @device_func
    def read(arrays: tuple[ArrayArguments, ArrayArguments], index: Index) -> Packet:
        return convert(packet, multiply(read_left(arrays[0], index), read_right(arrays[1], index)))

    return read


def _padded_reader(spec: PaddedSpec, packet: PacketType) -> Kernel:
    read_packet = reader(spec.array, packet)
    read_one = reader(spec.array, PacketType(packet.element))
    count, lanes, has_lanes = spec.guards, packet.lanes, packet.lanes > 1

    @device_func
    def holds(guards: tuple[Guard, ...], index: Index) -> bool:
        result = True
        for i in unrolled(count):
            position = guards[i].origin + dot(index, guards[i].steps)
            result &= (position >= 0) & (position < guards[i].length)
        return result

    @device_func
    def read(source: tuple[ArrayArguments, tuple[Guard, ...]], index: Index) -> Packet:
        array, guards = source
        if holds(guards, index) and holds(guards, moved(index, lanes - 1)):
            return read_packet(array, index)
        value = splat(packet, 0)
        if has_lanes:
            for lane in steps(lanes):
                if holds(guards, moved(index, lane)):
                    value = with_lane(value, lane, read_one(array, moved(index, lane)))
        return value

    return read


@cache
def ragged_reader(spec: SourceSpec, packet: PacketType) -> Kernel:
    """Reads the first `count` lanes, be they none or all, and takes the rest from `padding`."""
    read = reader(spec, packet)
    read_one = reader(spec, PacketType(packet.element))
    lanes = packet.lanes
    has_lanes = lanes > 1

    @device_func
    def read_some(source: ArrayArguments, index: Index, count: int, padding: Packet) -> Packet:
        if count >= lanes:
            return read(source, index)
        if has_lanes:
            for lane in steps(count):
                padding = with_lane(padding, lane, read_one(source, moved(index, lane)))
        return padding

    return read_some


@cache
def fetcher(spec: SourceSpec, packet: PacketType, conjugated: bool = False) -> Kernel:
    """Reads into local memory, where the packet is sure to be only after `await_copies()`."""
    read = reader(spec, packet, conjugated)
    if (
        not (
            isinstance(spec, ArraySpec)
            and spec.dtype == packet.element
            and (spec.contiguous or packet.lanes == 1)
        )
        or conjugated
    ):
        return device_func(lambda source, index, local, at: store(local, at, read(source, index)))
    locate = locator(spec.step)

    @device_func
    def fetch(array: ArrayArguments, index: Index, local: Memory, at: int) -> None:
        copy_async(packet, local, at, array.data, locate(array, index))

    return fetch


@cache
def prefetcher(spec: SourceSpec) -> Kernel:
    if isinstance(spec, PairSpec | ProductSpec):
        ask_for_second = prefetcher(spec.value if isinstance(spec, PairSpec) else spec.right)
        return device_func(lambda arrays, index: ask_for_second(arrays[1], index))
    if isinstance(spec, PaddedSpec):
        ask_for_array = prefetcher(spec.array)
        return device_func(lambda source, index: ask_for_array(source[0], index))
    stored, locate = PacketType(spec.dtype), locator(spec.step)

    @device_func
    def ask_for(array: ArrayArguments, index: Index) -> None:
        prefetch(stored, array.data, locate(array, index))

    return ask_for


@cache
def writer(spec: ArraySpec, result: DType, lanes: int) -> Kernel:
    """Writes the first `count` lanes, rounded to the `result` dtype on their way to the array's."""
    rounded, stored = PacketType(result), PacketType(spec.dtype)
    locate, whole = locator(spec.step), spec.contiguous or lanes == 1
    backwards, scatters = spec.step == -1, spec.step is None and not whole

    @device_func
    def write(array: ArrayArguments, index: Index, packet: Packet, count: int) -> None:
        value, at = convert(stored, convert(rounded, packet)), locate(array, index)
        if whole and count >= lanes and is_aligned(array.data, at, value):
            store(array.data, at, value, True)
        elif whole and count >= lanes:
            store(array.data, at, value)
        elif backwards and count >= lanes:
            store(array.data, at - (lanes - 1), reversed_lanes(value))
        elif scatters and count >= lanes:
            scatter(array.data, at, array.strides[-1], value)
        else:
            for lane in steps(min(count, lanes)):
                store(array.data, at + lane * array.strides[-1], value[lane])

    return write
