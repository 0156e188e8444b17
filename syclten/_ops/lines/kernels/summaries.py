"""Loads a tile of raw values, and has a `Summary` make one element of them."""

from syclten._core.access import ArrayArguments
from syclten._device.access import reader
from syclten._device.language import (
    Index,
    Kernel,
    Packet,
    PacketType,
    clip,
    device_func,
    divide,
    lane_numbers,
    moved,
    registers,
    splat,
    unrolled,
    where,
)
from syclten._ops.lines.kernels.algebras import monoid, summary_of
from syclten._ops.lines.kernels.lines import tile_loader
from syclten._ops.lines.specs import ReductionSpec, Summary


def summary_lanes(spec: ReductionSpec) -> int:
    """Of the element that sums up a tile."""
    assert isinstance(spec.algebra.operator, Summary)
    return 1 if spec.sweep.along and not spec.algebra.operator.keeps_lanes else spec.sweep.lanes


def tile_summariser(spec: ReductionSpec) -> Kernel:
    sweep, count, lanes, depth = spec.sweep, spec.sweep.count, spec.sweep.lanes, spec.sweep.depth
    raw, flags = PacketType(spec.source.dtype, lanes), PacketType(bool, lanes)
    load_tile = tile_loader(sweep, spec.algebra, spec.source, raw=True)
    summarise = summary_of(spec.algebra).summariser(lanes, count, sweep.along)
    summarise_part = (_end_of_line if sweep.along else _edge_of_lines)(spec, summarise)

    @device_func
    def summarise_tile(
        source: ArrayArguments, first: Index, length: int, width: int, parts: int, neutral: Packet
    ) -> Packet:
        if width < lanes or length < (count - 1) * parts * depth + depth:
            return summarise_part(source, first, length, width, parts, neutral)
        values, present = registers(raw, count), registers(flags, count)
        load_tile(values, source, first, length, width, parts, splat(raw, 0))
        for k in unrolled(count):
            present[k] = splat(flags, 1)  # which the compiler folds into the summary
        return summarise(values, present)

    return summarise_tile


def _edge_of_lines(spec: ReductionSpec, summarise: Kernel) -> Kernel:
    count, lanes = spec.sweep.count, spec.sweep.lanes
    raw, flags, lane = (PacketType(dtype, lanes) for dtype in (spec.source.dtype, bool, "i1"))
    load_tile = tile_loader(spec.sweep, spec.algebra, spec.source, raw=True)

    @device_func
    def summarise_part(
        source: ArrayArguments, first: Index, length: int, width: int, parts: int, neutral: Packet
    ) -> Packet:
        values, present = registers(raw, count), registers(flags, count)
        load_tile(values, source, first, length, width, parts, splat(raw, 0))
        for k in unrolled(count):
            there = clip(width, 0, lanes) if k * parts < length else 0
            present[k] = lane_numbers(lane) < splat(lane, there)
        return where(present[0], summarise(values, present), neutral)

    return summarise_part


def _end_of_line(spec: ReductionSpec, summarise: Kernel) -> Kernel:
    """Whole packets, and then one that moves back to end with the line."""
    count, lanes = spec.sweep.count, spec.sweep.lanes
    raw, flags, lane = (PacketType(dtype, lanes) for dtype in (spec.source.dtype, bool, "i1"))
    read, combine = reader(spec.source, raw), monoid(spec.algebra, summary_lanes(spec)).combine
    summarise_one = summary_of(spec.algebra).summariser(lanes, 1, True)

    @device_func
    def summarise_part(
        source: ArrayArguments, first: Index, length: int, width: int, parts: int, neutral: Packet
    ) -> Packet:
        values, present = registers(raw, count), registers(flags, count)
        total, whole = neutral, divide(length, lanes)
        if whole:
            for k in unrolled(count):
                values[k] = read(source, moved(first, min(k, whole - 1) * lanes))
                present[k] = splat(flags, k < whole)
            total = summarise(values, present)
        if length > whole * lanes:
            values[0] = read(source, moved(first, length - lanes))
            present[0] = lane_numbers(lane) >= splat(lane, (whole + 1) * lanes - length)
            total = combine(total, summarise_one(values, present))
        return total

    return summarise_part
