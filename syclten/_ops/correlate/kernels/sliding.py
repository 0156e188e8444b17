"""A 1-D filter over a register block, which loads each value once for a whole run of taps."""

from typing import Any

from syclten._core.access import ArrayArguments
from syclten._device.access import fetcher
from syclten._device.language import (
    Kernel,
    Memory,
    PacketType,
    device_func,
    in_32_bits,
    load,
    registers,
    rolled,
    splat,
    uniform,
    unrolled,
)
from syclten._ops.correlate.kernels.tap_rules import tap_rule
from syclten._ops.correlate.specs import Factors, Operands, Tiling, Window


def factor_stager(operands: Operands, tiling: Tiling) -> Kernel:
    fetch, group_size = fetcher(operands.weights, PacketType(operands.working)), tiling.group_size

    @device_func
    def stage_factors(
        weights: tuple[ArrayArguments, ArrayArguments], window: Window, local: Factors, worker: int
    ) -> None:
        for tap in rolled(worker, window.taps[-2], group_size):
            fetch(weights[0], uniform(1, tap), local.down, tap)
        for tap in rolled(worker, window.taps[-1], group_size):
            fetch(weights[1], uniform(1, tap), local.across, tap)

    return stage_factors


def slider(operands: Operands, tiling: Tiling, count: int, read: Kernel) -> Kernel:
    """Fills `count` sums, the `r`th from the values `read(line, r + tap)`."""
    at_once, run, span = tiling.weights_at_once, tiling.run, count + tiling.run - 1
    packet = PacketType(operands.working, tiling.lanes)
    several = PacketType(operands.working, at_once)
    empty, _, include, _ = tap_rule(operands.rule, packet)

    @device_func
    def slide(sums: Memory, line: Any, weights: Memory, taps: int) -> None:
        values = registers(packet, span)
        for r in unrolled(count):
            sums[r] = empty()
        for first in rolled(0, in_32_bits(taps), run):
            present, some = in_32_bits((1 << min(run, taps - first)) - 1), splat(several, 0)
            for r in unrolled(count - 1):
                values[r] = read(line, first + r)
            for j in unrolled(run):
                if not present & (1 << j):
                    break
                if j % at_once == 0:
                    some = load(several, weights, first + j, True)
                values[j + count - 1] = read(line, first + j + count - 1)
                for r in unrolled(count):
                    sums[r] = include(sums[r], values[j + r], some[j % at_once])

    return slide
