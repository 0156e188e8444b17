"""An accumulator as a line body, which loads each value once for a whole run of taps."""

import functools
from dataclasses import replace
from typing import Any

from syclten._device.language import (
    Kernel,
    Memory,
    PacketType,
    device_func,
    in_32_bits,
    load,
    registers,
    rolled,
    shifted,
    uniform,
    unrolled,
)
from syclten._ops.window.kernels.bodies import LineBody, accumulator
from syclten._ops.window.specs import AccumulatedLine, Window, WindowSpec


def accumulated_line(spec: WindowSpec) -> LineBody:
    assert isinstance(spec.body, AccumulatedLine)
    spec = replace(spec, body=spec.body.accumulator)
    return LineBody(_entry_stager(spec), functools.partial(_slider, spec), _row_accumulator(spec))


def _entry_stager(spec: WindowSpec) -> Kernel:
    stage_entry = accumulator(spec, spec.tiling.entries_at_once).entries.stage
    group_size = spec.tiling.group_size

    @device_func
    def stage_entries(own: Any, memory: Any, taps: int, worker: int) -> None:
        for tap in rolled(worker, taps, group_size):
            stage_entry(own, uniform(1, tap), memory, tap)

    return stage_entries


def _slider(spec: WindowSpec, count: int, read: Kernel) -> Kernel:
    at_once, run = spec.tiling.entries_at_once, spec.tiling.run
    packet, reach = PacketType(spec.operands.working, spec.tiling.lanes), count + run - 1
    (_, _, load_entries), empty, include, _, counts = accumulator(spec, at_once)

    @device_func
    def slide(totals: Memory, line: Any, own: Any, memory: Any, taps: int) -> None:
        values = registers(packet, reach)
        for r in unrolled(count):
            totals[r] = empty()
        for first in rolled(0, in_32_bits(taps), run):
            present = in_32_bits((1 << min(run, taps - first)) - 1)
            entries = load_entries(memory, 0)  # only to give the variable its type
            for r in unrolled(count - 1):
                values[r] = read(line, first + r)
            for j in unrolled(run):
                if not present & (1 << j):
                    break
                if j % at_once == 0:
                    entries = load_entries(memory, first + j)
                values[j + count - 1] = read(line, first + j + count - 1)
                entry = entries[j % at_once]
                if counts(entry):
                    for r in unrolled(count):
                        totals[r] = include(totals[r], values[j + r], entry)

    return slide


def _row_accumulator(spec: WindowSpec) -> Kernel:
    operands, tiling, shift = spec.operands, spec.tiling, spec.dilation
    rows, lanes, pitch = tiling.rows, tiling.lanes, tiling.pitch
    packet = PacketType(operands.working, lanes)
    (_, _, load_entry), empty, include, _, counts = accumulator(spec)
    run = (lanes - 1) // shift + 1 if shift else 1  # the taps that two packets serve

    @device_func
    def accumulate_rows(
        totals: Memory, values: Memory, start: int, window: Window, own: Any, memory: Any
    ) -> None:
        low, high, taps = registers(packet, rows), registers(packet, rows), window.taps[-1]
        for r in unrolled(rows):
            totals[r] = empty()
        for first in rolled(0, taps, run):
            at = start + first * window.dilation[-1]
            present = (1 << min(run, taps - first)) - 1
            for r in unrolled(rows):
                low[r] = load(packet, values, at + r * pitch)
                high[r] = load(packet, values, at + lanes + r * pitch)
            for j in unrolled(run):
                if not present & (1 << j):
                    break
                entry = load_entry(memory, first + j)
                if counts(entry):
                    for r in unrolled(rows):
                        totals[r] = include(totals[r], shifted(low[r], high[r], j * shift), entry)

    return accumulate_rows
