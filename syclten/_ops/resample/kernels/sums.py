"""The weighted sum over an output's taps, and its rounding."""

from typing import Any

import numpy as np

from syclten._device.access import ragged_reader
from syclten._device.language import (
    Kernel,
    Memory,
    Packet,
    PacketType,
    convert,
    device_func,
    fma,
    greater,
    integer,
    lesser,
    moved,
    rolled,
    splat,
    uniform,
    unrolled,
    where,
)
from syclten._device.language.lanes import taken, taken_in_runs
from syclten._ops.resample.specs import InterpolationSpec, Line

MOST_UNROLLED = 64  # taps


def _loop(spec: InterpolationSpec, line: int) -> Kernel:
    return unrolled if (spec.order + 1) ** (spec.lines - line) <= MOST_UNROLLED else rolled


def summer(spec: InterpolationSpec, line: int = 0) -> Kernel:
    """Over the taps of this line and of those after it, wherever each of them lies."""
    if line == spec.lines:
        return _tap_reader(spec)
    value, taps = PacketType(spec.working, spec.schedule.lanes), spec.order + 1
    inner, first, each = summer(spec, line + 1), line * taps, _loop(spec, line)
    is_nearest = spec.order == 0

    @device_func
    def sum_taps(row: Any, found: tuple[Memory, ...], offset: Packet, is_out: Packet) -> Packet:
        offsets, weights, absent = found
        if is_nearest:
            return inner(row, found, offset + offsets[first], is_out | absent[first])
        total = splat(value, 0)
        for j in each(taps):
            term = inner(row, found, offset + offsets[first + j], is_out | absent[first + j])
            weight = splat(value, weights[first + j])
            total = fma(weight, term, total) if j else weight * term
        return total

    return sum_taps


def _tap_reader(spec: InterpolationSpec) -> Kernel:
    lanes, fills_taps = spec.schedule.lanes, spec.fills_taps
    value, stored = PacketType(spec.working, lanes), PacketType(spec.source.dtype, lanes)
    read_some, flags = ragged_reader(spec.source, value), PacketType(bool, lanes)
    is_gathered = not spec.schedule.shares_along_x

    @device_func
    def read_tap(row: Any, found: Any, offset: Packet, is_out: Packet) -> Packet:
        source, base, count, fill = row
        if is_gathered:
            tap = convert(value, taken(stored, source.data, base, offset))
        else:
            tap = read_some(source, moved(uniform(2, 0), base + integer(offset), 0), count, fill)
        return where(splat(flags, is_out), fill, tap) if fills_taps else tap

    return read_tap


def inner_summer(spec: InterpolationSpec, line: int = 0) -> Kernel:
    """The same, with the same rounding, for taps that all lie in their places from `corners` on."""
    lanes, taps = spec.schedule.lanes, spec.order + 1
    value, stored = PacketType(spec.working, lanes), PacketType(spec.source.dtype, lanes)
    if line == spec.lines:
        return device_func(
            lambda memory, at, corners, lines, weights: convert(
                value, taken(stored, memory, at, corners)
            )
        )
    inner, first, each = inner_summer(spec, line + 1), line * taps, _loop(spec, line)
    is_nearest, is_cubic, run = spec.order == 0, spec.order == 3, PacketType(stored.element, taps)

    @device_func
    def sum_taps(
        memory: Memory, at: int, corners: Packet, lines: tuple[Line, ...], weights: Memory
    ) -> Packet:
        if is_nearest:
            return inner(memory, at, corners, lines, weights)
        total = splat(value, 0)
        for j in each(taps):
            term = inner(memory, at + j * lines[line].stride, corners, lines, weights)
            total = fma(weights[first + j], term, total) if j else weights[first] * term
        return total

    @device_func
    def sum_run(
        memory: Memory, at: int, corners: Packet, lines: tuple[Line, ...], weights: Memory
    ) -> Packet:
        terms = taken_in_runs(run, memory, at, corners)
        total = weights[first] * convert(value, terms[0])
        total = fma(weights[first + 1], convert(value, terms[1]), total)
        if is_cubic:
            total = fma(weights[first + 2], convert(value, terms[2]), total)
            total = fma(weights[first + 3], convert(value, terms[3]), total)
        return total

    return sum_run if spec.in_runs and line == spec.lines - 1 else sum_taps


def rounder(spec: InterpolationSpec) -> Kernel:
    """To an integer, away from zero at a half, and within its range. A bool is cut off."""
    value = PacketType(spec.working, spec.schedule.lanes)
    if spec.result.kind == "f" or spec.working.kind != "f":
        return device_func(lambda x: x)
    if spec.result.kind == "b":
        return device_func(lambda x: abs(x) >= 1)
    limits = np.iinfo(spec.result)
    low, high = float(limits.min), spec.working.type(limits.max)
    highest = float(high if int(high) == limits.max else np.nextafter(high, -high))

    @device_func
    def rounded(x: Packet) -> Packet:
        x += where(x > 0, splat(value, 0.5), splat(value, -0.5))
        return lesser(greater(x, splat(value, low)), splat(value, highest))

    return rounded
