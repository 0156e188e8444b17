"""Readers and writers of expressions, each put together from those of its parts."""

from collections.abc import Callable, Sequence
from typing import Any

from syclten._core.access import (
    Guard,
    MappedSpec,
    PaddedSpec,
    PositionSpec,
    SourceSpec,
    StoredSpec,
    TargetSpec,
)
from syclten._core.dtypes import DType
from syclten._device.boundaries import inward
from syclten._device.formulas import Values, evaluator
from syclten._device.language import (
    Index,
    Kernel,
    Packet,
    PacketType,
    appended,
    constant,
    convert,
    device_func,
    dot,
    joined,
    lane_numbers,
    members,
    moved,
    replace,
    rolled,
    splat,
    uniform,
    unrolled,
    with_lane,
)

ReaderOf = Callable[[SourceSpec, PacketType], Kernel]


def _collector(reader: ReaderOf, specs: Sequence[SourceSpec], lanes: int) -> Kernel:
    """(first value, parts, index) -> it, and those of the parts that follow the first."""
    if not specs:
        return device_func(lambda first, parts, index: (first,))
    collect, last = _collector(reader, specs[:-1], lanes), len(specs)
    read = reader(specs[-1], PacketType(specs[-1].dtype, lanes))

    @device_func
    def collect_one_more(first: Packet, parts: Any, index: Index) -> Values:
        return appended(collect(first, parts, index), read(parts[last], index))

    return collect_one_more


def mapped_reader(reader: ReaderOf, spec: MappedSpec, lanes: int) -> Kernel:
    read_first = reader(spec.inputs[0], PacketType(spec.inputs[0].dtype, lanes))
    collect = _collector(reader, spec.inputs[1:], lanes)
    evaluate = evaluator(spec.formula, len(spec.inputs), lanes)

    @device_func
    def read(parts: Any, index: Index) -> Packet:
        return evaluate(collect(read_first(parts[0], index), parts, index))

    return read


def position_reader(spec: PositionSpec, lanes: int) -> Kernel:
    packet = PacketType(spec.dtype, lanes)

    @device_func
    def read(positions: tuple[int, Index], index: Index) -> Packet:
        origin, steps = positions
        return splat(packet, origin + dot(index, steps)) + lane_numbers(packet) * steps[-1]

    return read


def members_writer(
    writer: Callable[..., Kernel], specs: Sequence[TargetSpec], results: Sequence[DType], lanes: int
) -> Kernel:
    if not specs:
        return device_func(lambda targets, index, packet, count: None)
    write_earlier, last = members_writer(writer, specs[:-1], results, lanes), len(specs) - 1
    write = writer(specs[last], results[last], lanes)

    @device_func
    def write_members(targets: Any, index: Index, packet: Packet, count: int) -> None:
        write_earlier(targets, index, packet, count)
        write(targets[last], index, members(packet)[last], count)

    return write_members


def stored_writer(
    reader: ReaderOf, writer: Callable[..., Kernel], spec: StoredSpec, result: DType, lanes: int
) -> Kernel:
    write, collect = (
        writer(spec.array, spec.formula[-1].dtype, lanes),
        _collector(reader, spec.others, lanes),
    )
    evaluate, rounded = evaluator(spec.formula, 1 + len(spec.others), lanes), PacketType(result)
    write_one, has_lanes = writer(spec, result, 1) if lanes > 1 else None, lanes > 1

    @device_func
    def write_formula(parts: Any, index: Index, packet: Packet, count: int) -> None:
        if count >= lanes:
            value = evaluate(collect(convert(rounded, packet), parts, index))
            write(parts[0], index, value, lanes)
        elif has_lanes:
            for lane in rolled(count):  # a user's function must not meet the spare lanes
                write_one(parts, moved(index, lane), packet[lane], 1)  # type: ignore[misc]

    return write_formula


def uncorrector(spec: PaddedSpec) -> Kernel:
    """An index that lies inside, as the padded source's `inner` takes it."""
    count = spec.guards
    if spec.leads_inward:
        return device_func(lambda index: joined(uniform(count, 0), index))
    return device_func(lambda index: index)


def _edge_reader(reader: ReaderOf, spec: PaddedSpec) -> Kernel:
    """Reads one element, wherever it lies."""
    scalar, count = PacketType(spec.dtype), spec.guards
    read = reader(spec.inner, scalar)

    @device_func
    def read_inward(source: tuple[Any, tuple[Guard, ...]], index: Index) -> Packet:
        inner, guards = source
        corrections = uniform(count, 0)
        for i in unrolled(count):
            guard = guards[i]
            at = guard.origin + dot(index, guard.steps)
            if not 0 <= at < guard.length:
                corrections = replace(corrections, i, inward(at, guard.length, guard.boundary) - at)
        return read(inner, joined(corrections, index))

    @device_func
    def read_filled(source: tuple[Any, tuple[Guard, ...]], index: Index) -> Packet:
        inner, guards = source
        fill, within = splat(scalar, 0), True
        for i in unrolled(count):  # in a corner the later axis wins, as numpy.pad fills it last
            guard = guards[i]
            at = guard.origin + dot(index, guard.steps)
            if not 0 <= at < guard.length:
                fill, within = constant(scalar, guard.before if at < 0 else guard.after), False
        return read(inner, index) if within else fill

    return read_inward if spec.leads_inward else read_filled


def padded_reader(reader: ReaderOf, spec: PaddedSpec, lanes: int) -> Kernel:
    read_one = _edge_reader(reader, spec)
    if lanes == 1:
        return read_one
    packet, count, uncorrected = PacketType(spec.dtype, lanes), spec.guards, uncorrector(spec)
    read_packet = reader(spec.inner, packet)

    @device_func
    def read(source: tuple[Any, tuple[Guard, ...]], index: Index) -> Packet:
        inner, guards = source
        within = True
        for i in unrolled(count):
            first = guards[i].origin + dot(index, guards[i].steps)
            last = first + (lanes - 1) * guards[i].steps[-1]
            within &= (min(first, last) >= 0) & (max(first, last) < guards[i].length)
        if within:
            return read_packet(inner, uncorrected(index))
        value = splat(packet, 0)
        for lane in rolled(lanes):
            value = with_lane(value, lane, read_one(source, moved(index, lane)))
        return value

    return read
