"""Each output is a weighted sum of the source around its coordinates.

The taps are found once for all the outputs that share them: the channels of a pixel, or the rows of
a pass along one axis.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from syclten._core.access import ArrayArguments
from syclten._core.launches import Scalar
from syclten._device.access import ragged_reader, writer
from syclten._device.language import (
    Index,
    Item,
    Kernel,
    Memory,
    Packet,
    PacketType,
    clip,
    constant,
    device_func,
    divide,
    dot,
    integer,
    kernel,
    lane_numbers,
    moved,
    prefetch,
    registers,
    rolled,
    splat,
    unravel,
    unrolled,
    where,
)
from syclten._device.language.lanes import in_every_lane
from syclten._ops.resample.kernels.sums import inner_summer, rounder, summer
from syclten._ops.resample.kernels.taps import splitter, tap_finder
from syclten._ops.resample.specs import LOST, Affine, InterpolationSpec, Line

ON_AN_EDGE, INNER, BEYOND = range(3)  # where a tile's taps lie


def _coordinate_reader(spec: InterpolationSpec) -> Kernel:
    """(positions, line, index, lanes that count) -> that coordinate."""
    real = PacketType(spec.coordinate, spec.spread)
    if spec.coordinates:
        read_some = ragged_reader(spec.coordinates, real)
        return device_func(
            lambda rows, n, index, count: read_some(rows[n], index, count, splat(real, 0))
        )

    def summer(terms: tuple[int, ...]) -> Kernel:
        if not terms:
            return device_func(lambda affine, row, index: constant(real, row.offset))
        earlier, axis, turn = summer(terms[:-1]), terms[-1], len(terms) - 1
        has_lanes, has_lead = axis == -1, len(spec.terms) == 1

        @device_func
        def sum_terms(affine: Affine, row: Any, index: Index) -> Packet:
            at = splat(real, index[axis] + affine.start[axis])
            at = at + lane_numbers(real) if has_lanes else at
            at = at + constant(real, affine.lead) if has_lead else at
            return earlier(affine, row, index) + at * constant(real, row.factors[turn])

        return sum_terms

    total = summer(spec.terms)
    return device_func(lambda affine, n, index, count: total(affine, affine.rows[n], index))


def _tile_placer(spec: InterpolationSpec) -> Kernel:
    if not spec.has_inner_tiles:
        return device_func(lambda positions, lines, corner, tile: ON_AN_EDGE)
    real, count, reach = PacketType(spec.coordinate), spec.lines, spec.order // 2 + 1
    coordinate = _coordinate_reader(replace(spec, schedule=spec.schedule._replace(lanes=1)))

    @device_func
    def place_tile(affine: Affine, lines: tuple[Line, ...], corner: Index, tile: Index) -> int:
        """From the corners of its plane, as rounding is monotonic."""
        is_inner, is_lost = True, False
        for n in unrolled(count):
            line, low, high = lines[n], splat(real, np.inf), splat(real, -np.inf)
            for end in rolled(4):
                index = moved(corner, (end >> 1) * (tile[-2] - 1), (end & 1) * (tile[-1] - 1))
                at = coordinate(affine, n, index, 1) + line.pad
                low, high = np.minimum(low, at), np.maximum(high, at)
            is_inner &= bool(
                (low >= line.first + reach) & (high < line.first + line.held - 1 - reach)
            )
            is_lost |= line.folding.kind == LOST and bool((high < 0) | (low > line.length - 1))
        return INNER if is_inner else BEYOND if is_lost else ON_AN_EDGE

    return place_tile


def _inner_filler(spec: InterpolationSpec) -> Kernel:
    """For a whole tile that is inner, and so needs no test. Most tiles of a warp are."""
    lanes, (down, across), _, block = spec.schedule
    count, taps, has_depth = spec.lines, spec.order + 1, spec.shares_along_z
    may_pad, in_runs = spec.order > 1, spec.in_runs
    value, place = PacketType(spec.working, lanes), PacketType(spec.offset, lanes)
    coordinate, split, total = _coordinate_reader(spec), splitter(spec), inner_summer(spec)
    rounded, write = rounder(spec), writer(spec.target, spec.result, lanes)
    stored, rows, room = PacketType(spec.source.dtype), 1 if has_depth else block, count * taps

    @device_func
    def fill_inner(
        memory: Memory,
        batch_strides: Index,
        lines: tuple[Line, ...],
        affine: Affine,
        target: ArrayArguments,
        corner: Index,
        size: Index,
        worker: int,
    ) -> None:
        weights, results, corners = registers(value, room), registers(value, rows), splat(place, 0)
        base = dot(corner, batch_strides)
        for n in unrolled(count):
            base -= lines[n].first * lines[n].stride
        for y in rolled(divide(worker, across), size[-2], down * rows):
            for x in rolled(worker % across * lanes, size[-1], across * lanes):
                for r in unrolled(rows):  # all their loads come before any store
                    index, corners = moved(corner, y + r * down, x), splat(place, 0)
                    for n in unrolled(count):
                        at = coordinate(affine, n, index, lanes)
                        start = split(at + lines[n].pad if may_pad else at, weights, n * taps)
                        corners += start if in_runs and n == count - 1 else start * lines[n].stride
                    results[r] = total(memory, base, corners, lines, weights)
                if lanes > 1:
                    prefetch(stored, memory, base + integer(corners[0]) + affine.ahead)
                    prefetch(stored, memory, base + integer(corners[lanes // 2]) + affine.ahead)
                for r in unrolled(rows):
                    write(target, moved(corner, y + r * down, x), rounded(results[r]), lanes)
                for z in rolled(1, size[-3] if has_depth else 1):
                    result = total(memory, base + z * batch_strides[-3], corners, lines, weights)
                    write(target, moved(corner, z, y, x), rounded(result), lanes)

    return fill_inner


def interpolation(spec: InterpolationSpec) -> Kernel:
    (lanes, (down, across), along_x, block), count, taps = spec.schedule, spec.lines, spec.order + 1
    value, flags, room = PacketType(spec.working, lanes), PacketType(bool, lanes), count * taps
    place, weight, flag = (PacketType(x, spec.spread) for x in (spec.offset, spec.working, bool))
    coordinate, find_taps, total = _coordinate_reader(spec), tap_finder(spec), summer(spec)
    rounded, write, hop = rounder(spec), writer(spec.target, spec.result, lanes), across * lanes
    is_shared, has_inner = along_x or spec.shares_along_z, spec.has_inner_tiles
    block = block if count == 1 and is_shared else 1
    place_tile, fill_inner = _tile_placer(spec), has_inner and _inner_filler(spec)
    across_x = hop * along_x

    @kernel
    def interpolate(
        item: Item,
        source: ArrayArguments,
        batch_strides: Index,
        lines: tuple[Line, ...],
        positions: Any,
        filling: Scalar,
        target: ArrayArguments,
        shape: Index,
        tiles: Index,
        tile: Index,
    ) -> None:
        worker, fill = item.get_local_id(0), constant(value, filling)
        corner = unravel(item.get_group().get_group_id(0), tiles) * tile
        size, first_x = clip(shape - corner, 0, tile), worker % across * lanes
        is_whole = size[-2] == tile[-2] and size[-1] == tile[-1]
        lies = place_tile(positions, lines, corner, tile)
        if has_inner and is_whole and lies == INNER:
            fill_inner(source.data, batch_strides, lines, positions, target, corner, size, worker)
            return
        results = registers(value, block)
        found = registers(place, room), registers(weight, room), registers(flag, room)
        for y in rolled(divide(worker, across), size[-2], down):
            for x in rolled(first_x, min(size[-1], first_x + 1) if along_x else size[-1], hop):
                index, has_value = moved(corner, y, x), splat(flag, lies != BEYOND)
                if lies != BEYOND:
                    for n in unrolled(count):
                        at = coordinate(positions, n, index, size[-1] - x)
                        has_value &= find_taps(at, lines[n], n * taps, found[0], found[1], found[2])
                is_lost, base = in_every_lane(~has_value), dot(index, batch_strides)
                turns = divide(size[-1] - x + hop - 1, hop) if along_x else size[-3]
                step = hop * batch_strides[-1] if along_x else batch_strides[-3]
                for first in rolled(0, turns if is_shared else 1, block):
                    if not is_lost:
                        for r in unrolled(block):  # all their loads come before any store
                            turn = min(first + r, turns - 1)
                            row = source, base + turn * step, size[-1] - x - turn * across_x, fill
                            results[r] = total(row, found, splat(place, 0), splat(flag, 0))
                    for r in unrolled(block):
                        turn, result = first + r, where(splat(flags, has_value), results[r], fill)
                        output = moved(index, 0 if along_x else turn, 0, turn * across_x)
                        if r == 0 or turn < turns:
                            write(target, output, rounded(result), size[-1] - x - turn * across_x)

    return interpolate
