"""A 1-D pass over a register block, which loads each value once for a whole run of taps."""

from typing import Any

from syclten._device.language import (
    Kernel,
    Memory,
    PacketType,
    device_func,
    in_32_bits,
    registers,
    rolled,
    uniform,
    unrolled,
)
from syclten._ops.window.kernels.bodies import accumulator
from syclten._ops.window.specs import WindowSpec


def entry_stager(spec: WindowSpec) -> Kernel:
    """Keeps the entries of all a 1-D pass's taps in its body's memory."""
    stage_entry = accumulator(spec, spec.tiling.entries_at_once).entries.stage
    group_size = spec.tiling.group_size

    @device_func
    def stage_entries(own: Any, memory: Any, taps: int, worker: int) -> None:
        for tap in rolled(worker, taps, group_size):
            stage_entry(own, uniform(1, tap), memory, tap)

    return stage_entries


def slider(spec: WindowSpec, count: int, read: Kernel) -> Kernel:
    """Fills `count` totals, the `r`th from the values `read(line, r + tap)`."""
    at_once, run = spec.tiling.entries_at_once, spec.tiling.run
    packet, reach = PacketType(spec.operands.working, spec.tiling.lanes), count + run - 1
    (_, _, load_entries), empty, include, _, counts = accumulator(spec, at_once)

    @device_func
    def slide(totals: Memory, line: Any, memory: Any, taps: int) -> None:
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
