"""Readers and writers. A kernel never indexes an array: it asks for the packet at an index.

A packet's lanes are neighbours along the last axis.
"""

from functools import cache
from typing import Any

from syclten._core.access import (
    ArrayArguments,
    ArraySpec,
    ConstantSpec,
    MappedSpec,
    MembersSpec,
    PaddedSpec,
    PositionSpec,
    SourceSpec,
    StoredSpec,
    TargetSpec,
)
from syclten._core.dtypes import DType, members_of
from syclten._device.dialect import MASKED_LOADS
from syclten._device.expressions import (
    mapped_reader,
    members_writer,
    padded_reader,
    position_reader,
    stored_writer,
    uncorrector,
)
from syclten._device.language import (
    Index,
    Kernel,
    Memory,
    Packet,
    PacketType,
    conjugate,
    constant,
    convert,
    copy_async,
    device_func,
    dot,
    gather,
    has_masks,
    is_aligned,
    lane_numbers,
    load,
    load_first,
    moved,
    prefetch,
    replace,
    reversed_lanes,
    rolled,
    scatter,
    splat,
    store,
    store_first,
    where,
    with_lane,
)


@cache
def locator(step: int | None) -> Kernel:
    known = step is not None

    @device_func
    def locate(array: ArrayArguments, index: Index) -> int:
        return dot(index, replace(array.strides, -1, step) if known else array.strides)

    return locate


@cache
def reader(spec: SourceSpec, packet: PacketType, conjugated: bool = False) -> Kernel:
    if isinstance(spec, ArraySpec):
        return _array_reader(spec, packet, conjugated)
    if isinstance(spec, ConstantSpec):
        own = PacketType(spec.dtype, packet.lanes)
        read = device_func(lambda scalar, index: constant(own, scalar))
    elif isinstance(spec, PositionSpec):
        read = position_reader(spec, packet.lanes)
    elif isinstance(spec, MappedSpec):
        read = mapped_reader(reader, spec, packet.lanes)
    else:
        read = padded_reader(reader, spec, packet.lanes)
    if conjugated:
        return device_func(lambda source, index: conjugate(convert(packet, read(source, index))))
    if spec.dtype != packet.element:
        return device_func(lambda source, index: convert(packet, read(source, index)))
    return read


def _array_reader(spec: ArraySpec, packet: PacketType, conjugated: bool) -> Kernel:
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


@cache
def aligned_reader(spec: SourceSpec, packet: PacketType) -> tuple[Kernel, Kernel]:
    """A test of an index, and a reader for those that pass: a GPU then needs only one load."""
    if not (isinstance(spec, ArraySpec) and spec.contiguous):
        return device_func(lambda source, index: False), reader(spec, packet)
    locate, stored = locator(spec.step), PacketType(spec.dtype, packet.lanes)

    @device_func
    def passes(array: ArrayArguments, index: Index) -> bool:
        return is_aligned(array.data, locate(array, index), splat(stored, 0))

    @device_func
    def read(array: ArrayArguments, index: Index) -> Packet:
        return convert(packet, load(stored, array.data, locate(array, index), True))

    return passes, read


@cache
def ragged_reader(spec: SourceSpec, packet: PacketType) -> Kernel:
    """Reads the first `count` lanes, be they none or all, and takes the rest from `padding`."""
    if isinstance(spec, ArraySpec) and spec.step == 1 and not packet.element.fields:
        stored = PacketType(spec.dtype, packet.lanes)
        if has_masks(stored, stores=False):
            return _masking_reader(spec, stored, packet)
    read = reader(spec, packet)
    read_one = reader(spec, PacketType(packet.element))
    lanes = packet.lanes
    has_lanes, numbers = lanes > 1, PacketType("u1", lanes)
    # x86 inserts a lane by way of memory, and stalls on each. A blend takes one cycle.
    has_avx2 = bool(MASKED_LOADS)
    blends = (has_avx2 and not packet.element.fields) or (lanes > 8 and packet.element.itemsize < 4)

    @device_func
    def read_some(source: ArrayArguments, index: Index, count: int, padding: Packet) -> Packet:
        if count >= lanes:
            return read(source, index)
        if has_lanes:
            for lane in rolled(count):
                value = read_one(source, moved(index, lane))
                if blends:
                    here = lane_numbers(numbers) == splat(numbers, lane)
                    padding = where(here, splat(packet, value), padding)
                else:
                    padding = with_lane(padding, lane, value)
        return padding

    return read_some


def _masking_reader(spec: ArraySpec, stored: PacketType, packet: PacketType) -> Kernel:
    read, locate, lanes = reader(spec, packet), locator(spec.step), packet.lanes
    numbers = PacketType("u1", lanes)

    @device_func
    def read_some(source: ArrayArguments, index: Index, count: int, padding: Packet) -> Packet:
        if count >= lanes:
            return read(source, index)
        some = convert(packet, load_first(stored, source.data, locate(source, index), count))
        return where(lane_numbers(numbers) < splat(numbers, max(0, count)), some, padding)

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
    if isinstance(spec, MappedSpec):
        return _inputs_prefetcher(spec.inputs)
    if isinstance(spec, PaddedSpec):
        ask_for_inner, uncorrected = prefetcher(spec.inner), uncorrector(spec)
        return device_func(lambda source, index: ask_for_inner(source[0], uncorrected(index)))
    if isinstance(spec, ConstantSpec | PositionSpec):
        return _inputs_prefetcher(())
    stored, locate = PacketType(spec.dtype), locator(spec.step)

    @device_func
    def ask_for(array: ArrayArguments, index: Index) -> None:
        prefetch(stored, array.data, locate(array, index))

    return ask_for


@cache
def _inputs_prefetcher(specs: tuple[SourceSpec, ...]) -> Kernel:
    if not specs:
        return device_func(lambda inputs, index: None)
    ask_for_earlier, last = _inputs_prefetcher(specs[:-1]), len(specs) - 1
    if isinstance(specs[last], ConstantSpec | PositionSpec):
        return ask_for_earlier
    ask_for = prefetcher(specs[last])

    @device_func
    def ask_for_all(inputs: Any, index: Index) -> None:
        ask_for_earlier(inputs, index)
        ask_for(inputs[last], index)

    return ask_for_all


@cache
def writer(spec: TargetSpec, result: DType, lanes: int) -> Kernel:
    """Writes the first `count` lanes, rounded to the `result` dtype on their way to the array's."""
    if isinstance(spec, StoredSpec):
        return stored_writer(reader, writer, spec, result, lanes)
    if isinstance(spec, MembersSpec):
        return members_writer(writer, spec.targets, members_of(result), lanes)
    rounded, stored = PacketType(result), PacketType(spec.dtype)
    locate, whole = locator(spec.step), spec.contiguous or lanes == 1
    backwards, scatters = spec.step == -1, spec.step is None and not whole
    masks = spec.step == 1 and has_masks(PacketType(spec.dtype, lanes), stores=True)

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
        elif masks:
            store_first(array.data, at, value, count)
        else:
            for lane in rolled(min(count, lanes)):
                store(array.data, at + lane * array.strides[-1], value[lane])

    return write
