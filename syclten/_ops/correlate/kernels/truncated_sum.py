"""Smooths a line of integers in floats, with SciPy's bits: see `correlate/smoothing.py`."""

import functools
from typing import Any

import numpy as np

from syclten._device.access import reader
from syclten._device.language import (
    Kernel,
    Memory,
    Packet,
    PacketType,
    constant,
    convert,
    device_func,
    in_32_bits,
    load,
    rolled,
    splat,
    store,
    uniform,
    unrolled,
)
from syclten._device.language.lanes import sum_of_lanes
from syclten._ops.correlate.kernels.means import quotient_truncator
from syclten._ops.correlate.kernels.pair_sweep import (
    Block,
    in_blocks,
    mender,
    pair_adder,
    tap_reader,
)
from syclten._ops.correlate.specs import Divisor, MeanLineSpec, SmoothingWeights, TruncatedSpec
from syclten._ops.window.kernels.bodies import LineBody
from syclten._ops.window.specs import WindowSpec

DOUBLE = PacketType("f8")

_sum = device_func(lambda low, high, base: low + high)


def truncated_sum(spec: WindowSpec) -> LineBody:
    body, group_size = spec.body, spec.tiling.group_size
    assert isinstance(body, TruncatedSpec)
    read = reader(body.weights, PacketType(spec.operands.working))

    @device_func
    def stage_factors(own: SmoothingWeights, memory: Any, taps: int, worker: int) -> None:
        """Keeps each pair's, from the innermost on, and then the middle's."""
        pairs = taps >> 1
        for tap in rolled(worker, pairs + 1, group_size):
            at = pairs - 1 - tap if tap < pairs else pairs
            store(memory[0], at, read(own.table, uniform(1, tap)))

    return in_blocks(spec, stage_factors, functools.partial(_summer, body))


def _summer(spec: TruncatedSpec, block: Block) -> Kernel:
    packet, size, real, read = block.packet, block.size, block.real, tap_reader(block)
    add_pairs, read_weight = pair_adder(block, 0, _sum), reader(spec.weights, DOUBLE)

    @device_func
    def doubt(total: Packet, own: SmoothingWeights) -> Packet:
        """1 where an integer lies within the margin of error, and elsewhere 0."""
        margin = constant(packet, own.margin)
        return np.trunc(total + margin) - np.trunc(total - margin)

    @device_func
    def in_scipys_order(_: Packet, line: Any, n: int, own: SmoothingWeights, taps: int) -> Packet:
        pairs = taps >> 1
        total = convert(DOUBLE, read(line, n, pairs)) * read_weight(own.table, uniform(1, pairs))
        for tap in rolled(pairs):
            pair = read(line, n, tap) + read(line, n, taps - 1 - tap)
            total += convert(DOUBLE, pair) * read_weight(own.table, uniform(1, tap))
        return convert(packet, np.trunc(total))

    @device_func
    def is_flat(line: Any, taps: int) -> bool:
        first, spread = read(line, 0, 0), splat(packet, 0)
        for tap in rolled(1, taps + size - 1):
            spread += abs(read(line, 0, tap) - first)
        return bool(sum_of_lanes(spread) == 0)

    # Only neighbours along one line share their values.
    is_plateau = is_flat if block.count > 1 else device_func(lambda line, taps: False)
    is_sure = device_func(lambda total, own: bool(sum_of_lanes(doubt(total, own)) == 0))
    mend = mender(block, is_sure, in_scipys_order)

    @device_func
    def sum_line(totals: Memory, line: Any, own: SmoothingWeights, memory: Any, taps: int) -> None:
        pairs, doubts = in_32_bits(taps >> 1), splat(packet, 0)
        for n in unrolled(size):
            totals[n] = read(line, n, pairs) * load(real, memory[0], pairs)
        add_pairs(totals, line, totals, memory, pairs)
        for n in unrolled(size):
            doubts += doubt(totals[n], own)
        count = sum_of_lanes(doubts)
        if count >= size and is_plateau(line, taps):
            same = in_scipys_order(doubts, line, 0, own, taps)
            for n in unrolled(size):
                totals[n] = same
        elif count != 0:
            mend(totals, line, own, taps)
        for n in unrolled(size):
            totals[n] = np.trunc(totals[n])

    return sum_line


def truncated_mean(spec: WindowSpec) -> LineBody:
    body = spec.body
    assert isinstance(body, MeanLineSpec)
    stage_nothing = device_func(lambda own, memory, taps, worker: None)
    return in_blocks(spec, stage_nothing, functools.partial(_averager, int(body.even)))


def _averager(gap: int, block: Block) -> Kernel:
    size, read = block.size, tap_reader(block)
    add_pairs = pair_adder(block, gap, _sum, weighted=False)
    truncated_quotient = quotient_truncator(block.packet)

    @device_func
    def average(totals: Memory, line: Any, own: Divisor, memory: Any, taps: int) -> None:
        pairs = in_32_bits((taps - 1) >> 1)
        for n in unrolled(size):
            totals[n] = read(line, n, pairs)
            if gap:
                totals[n] += read(line, n, pairs + 1)
        add_pairs(totals, line, totals, memory, pairs)
        for n in unrolled(size):
            totals[n] = truncated_quotient(totals[n], own)

    return average
