"""Sums a line whose mirrored taps have equal or opposite weights, a pair at a time.

`correlate/pairs.py` has the formula. Every kernel takes the same steps for each output, and so
gives the same bits.
"""

import functools
from typing import Any

import numpy as np
from llvmlite import ir

from syclten._core.access import ArrayArguments
from syclten._device.access import reader
from syclten._device.language import (
    Kernel,
    Memory,
    Packet,
    PacketType,
    batched,
    constant,
    device_func,
    in_32_bits,
    load,
    registers,
    rolled,
    splat,
    store,
    uniform,
    unrolled,
    where,
)
from syclten._device.language.lanes import sum_of_lanes
from syclten._device.language.primitives import primitive
from syclten._device.language.vectors import Vector, part_dtype
from syclten._ops.correlate.kernels.weighted_sum import scaled, scaled_sum
from syclten._ops.correlate.specs import PairedWeights, PairSpec
from syclten._ops.window.kernels.bodies import LineBody
from syclten._ops.window.specs import Window, WindowSpec

# Values this much smaller leave room for any sum on the way to a finite result.
HEADROOM = 2.0**32


def paired_sum(spec: WindowSpec) -> LineBody:
    def slider(count: int, read: Kernel) -> Kernel:
        return _summer(spec, 1, count, device_func(lambda line, _, n: read(line, n)))

    return LineBody(_factor_stager(spec), slider, _row_summer(spec))


def _pairs(spec: WindowSpec) -> PairSpec:
    assert isinstance(spec.body, PairSpec)
    return spec.body


def _has_level(spec: WindowSpec) -> bool:
    return _pairs(spec).form in ("above a level", "exactly above a level")


def _real(spec: WindowSpec) -> PacketType:
    return PacketType(part_dtype(spec.operands.working))


@functools.cache
def _weight_reader(spec: WindowSpec) -> Kernel:
    read = reader(_pairs(spec).weights, PacketType(spec.operands.working))

    @device_func
    def read_weight(table: ArrayArguments, tap: int) -> Packet:
        return read(table, uniform(1, tap)).real

    return read_weight


def _factor_stager(spec: WindowSpec) -> Kernel:
    real, read_weight = _real(spec), _weight_reader(spec)
    by_parts, has_level = _pairs(spec).form == "by parts", _has_level(spec)
    share = 1.0 if _pairs(spec).even else 0.5  # a lone middle pairs with itself

    @device_func
    def stage_factors(own: PairedWeights, memory: Any, taps: int, worker: int) -> None:
        """Keeps each pair's factor, from the innermost on, and then the middle's."""
        if worker == 0:
            pairs, tail = (taps - 1) >> 1, splat(real, 0)
            for tap in batched(pairs):
                weight = read_weight(own.table, tap)
                tail += weight
                store(memory[0], pairs - 1 - tap, tail if by_parts else weight)
            if has_level:
                store(memory[0], pairs, share * read_weight(own.table, pairs))

    return stage_factors


def _row_summer(spec: WindowSpec) -> Kernel:
    """Rows share no values, and each takes three registers. So half of them go at a time."""
    packet, tiling = PacketType(spec.operands.working, spec.tiling.lanes), spec.tiling
    lines = tiling.rows if tiling.rows % 2 else tiling.rows // 2
    parts, pitch, dilation = tiling.rows // lines, tiling.row_distance, spec.dilation
    read = device_func(lambda line, i, n: load(packet, line[0], line[1] + n * line[2] + i * pitch))
    sum_lines = _summer(spec, lines, 1, read)

    @device_func
    def along_rows(
        totals: Memory, values: Memory, at: int, window: Window, own: PairedWeights, memory: Any
    ) -> None:
        some, step = registers(packet, lines), dilation or window.dilation[-1]
        for part in unrolled(parts):
            sum_lines(some, (values, at + part * lines * pitch, step), own, memory, window.taps[-1])
            for i in unrolled(lines):
                totals[part * lines + i] = some[i]

    return along_rows


def _summer(spec: WindowSpec, lines: int, count: int, read: Kernel) -> Kernel:
    """Fills `count` totals for each of `lines`, the `r`th from `read(line, i, r + tap)`."""
    real, packet = _real(spec), PacketType(spec.operands.working, spec.tiling.lanes)
    size, gap, middle_of = lines * count, int(_pairs(spec).even), _middle_finder(spec)
    span, all_middles, has_level = count + gap, lines * (count + gap), _has_level(spec)
    add_pairs, repair = _pair_adder(spec, lines, count, read), _repairer(spec, lines, count, read)
    pair_of, may_be_mean = _pair_maker(spec), _pairs(spec).form in ("by parts", "above a level")

    @device_func
    def sum_line(totals: Memory, line: Any, own: PairedWeights, memory: Any, taps: int) -> None:
        pairs, middles = in_32_bits((taps - 1) >> 1), registers(packet, all_middles)
        bases, witness = registers(packet, size), in_32_bits(own.witness)
        for i in unrolled(lines):
            for r in unrolled(span):
                middles[i * span + r] = read(line, i, pairs + r)
            for r in unrolled(count):
                n, low, high = i * count + r, middles[i * span + r], middles[i * span + r + gap]
                if has_level:
                    outer = read(line, i, witness + r), read(line, i, taps - 1 - witness + r)
                    bases[n] = _level(middle_of(low, high), *outer)
                    totals[n] = scaled(pair_of(low, high, bases[n]), load(real, memory[0], pairs))
                else:
                    bases[n] = totals[n] = splat(packet, 0)
        add_pairs(totals, line, middles, bases, memory[0], pairs)
        if not has_level:
            # Read anew, by an index that the compiler cannot match, to free their registers.
            middle = in_32_bits((taps >> 1) - gap)
            for i in unrolled(lines):
                for r in unrolled(count):
                    low, high = read(line, i, middle + r), read(line, i, middle + r + gap)
                    bases[i * count + r] = middle_of(low, high)
        check, weight = splat(packet, 0), constant(real, own.total)
        if may_be_mean and own.is_mean:
            for n in unrolled(size):
                totals[n] = _mean(bases[n], weight, totals[n])
        else:
            for n in unrolled(size):
                totals[n] = scaled_sum(bases[n], weight, totals[n])
        for n in unrolled(size):
            check += totals[n]
        if not np.isfinite(sum_of_lanes(check)):
            repair(totals, line, bases, own, pairs)

    return sum_line


def _pair_adder(spec: WindowSpec, lines: int, count: int, read: Kernel) -> Kernel:
    """Two windows of `count` terms slide apart from the middle, each in a ring of registers.

    So each value is loaded once for all the totals of its line.
    """
    real, packet = _real(spec), PacketType(spec.operands.working, spec.tiling.lanes)
    size, gap = lines * count, int(_pairs(spec).even)
    span, turns = count + gap, count if count > 1 else 4
    # Slopes all point one way, so that the two windows start with the same ones.
    by_parts, pair_of = _pairs(spec).form == "by parts", _pair_maker(spec)
    low_term, high_term = (_difference, _difference) if by_parts else (_first, _second)

    @device_func
    def add_pairs(
        totals: Memory, line: Any, middles: Memory, bases: Memory, factors: Memory, pairs: int
    ) -> None:
        lows, lowest = registers(packet, size), registers(packet, lines)
        highs, highest = registers(packet, size), registers(packet, lines)
        for i in unrolled(lines):
            lowest[i], highest[i] = middles[i * span], middles[i * span + span - 1]
            for r in unrolled(count - 1):
                at = i * span + r
                lows[i * count + r] = low_term(middles[at], middles[at + 1])
                highs[i * count + r + 1] = high_term(middles[at + gap], middles[at + gap + 1])
        for first in rolled(0, pairs, turns):
            present = in_32_bits((1 << min(turns, pairs - first)) - 1)
            for j in unrolled(turns):
                if not present & (1 << j):
                    return
                step, turn, factor = first + j, j % count, load(real, factors, first + j)
                for i in unrolled(lines):
                    at = i * count
                    low, high = read(line, i, pairs - 1 - step), read(line, i, pairs + span + step)
                    lows[at + count - 1 - turn], lowest[i] = low_term(low, lowest[i]), low
                    highs[at + turn], highest[i] = high_term(highest[i], high), high
                    for r in unrolled(count):
                        left, right = (r + count - 1 - turn) % count, (r + turn + 1) % count
                        pair = pair_of(lows[at + left], highs[at + right], bases[at + r])
                        totals[at + r] = scaled_sum(pair, factor, totals[at + r])

    return add_pairs


def _pair_maker(spec: WindowSpec) -> Kernel:
    """(low, high, level) -> what their factor multiplies."""
    if _pairs(spec).form == "above a level":
        return device_func(lambda low, high, level: (low + high) - (level + level))
    if _pairs(spec).form == "exactly above a level":
        return device_func(lambda low, high, level: (low - level) + (high - level))
    return device_func(lambda low, high, level: low - high)


@primitive
def _level(builder: ir.IRBuilder, middle: Vector, low: Vector, high: Vector) -> Vector:
    """Whichever is nearest to zero, or zero if their signs differ."""

    def least(a: Vector, b: Vector) -> Vector:
        return a.compare("<", b).select(a, b)

    def most(a: Vector, b: Vector) -> Vector:
        return a.compare(">", b).select(a, b)

    def level(a: Vector, b: Vector, c: Vector) -> Vector:
        return most(least(a, least(b, c)), least(most(a, most(b, c)), a.lift(0)))

    if middle.dtype.kind != "c":
        return level(middle, low, high)
    real, imag = level(middle.real, low.real, high.real), level(middle.imag, low.imag, high.imag)
    return middle.with_parts(real, imag)


@device_func
def _mean(base: Packet, weight: Packet, rest: Packet) -> Packet:
    """`base + rest / weight`, as if rounded once, and without a division for each."""
    whole, reciprocal = scaled_sum(base, weight, rest), 1 / weight
    guess, lost = scaled(whole, reciprocal), scaled_sum(base, weight, -whole) + rest
    return scaled_sum(scaled_sum(guess, -weight, whole) + lost, reciprocal, guess)


@device_func
def _sum(first: Packet, second: Packet) -> Packet:
    return first + second


@device_func
def _difference(first: Packet, second: Packet) -> Packet:
    return first - second


@device_func
def _first(first: Packet, second: Packet) -> Packet:
    return first


@device_func
def _second(first: Packet, second: Packet) -> Packet:
    return second


def _middle_finder(spec: WindowSpec) -> Kernel:
    if not _pairs(spec).even:
        return _first
    real, pair_of = _real(spec), _difference if _pairs(spec).form == "differences" else _sum
    return device_func(lambda low, high: scaled(pair_of(low, high), splat(real, 0.5)))


def _repairer(spec: WindowSpec, lines: int, count: int, read: Kernel) -> Kernel:
    """Sums again each total that is not finite, with no overflow or inf - inf on the way."""
    real, packet = _real(spec), PacketType(spec.operands.working, spec.tiling.lanes)
    size, gap, read_weight = lines * count, int(_pairs(spec).even), _weight_reader(spec)
    has_base, has_level = _pairs(spec).form != "differences", _has_level(spec)
    sign, middle_of = 1 if has_base else -1, _middle_finder(spec)

    @device_func
    def repair(totals: Memory, line: Any, bases: Memory, own: PairedWeights, pairs: int) -> None:
        sums, shrink = registers(packet, size), splat(real, 1 / HEADROOM)
        for i in unrolled(lines):
            for r in unrolled(count):
                n, zero = i * count + r, splat(packet, 0)
                if has_level:
                    base = scaled(bases[n], shrink)
                else:  # the mean of two middles may itself have overflowed
                    low, high = read(line, i, pairs + r), read(line, i, pairs + r + gap)
                    base = middle_of(scaled(low, shrink), scaled(high, shrink))
                sums[n], bases[n] = zero, where(np.isfinite(base), base, zero)
        for tap in rolled(pairs + 1):
            weight, mirrored = read_weight(own.table, tap), 2 * pairs + gap - tap
            other = shrink * splat(real, sign)
            if tap == mirrored:
                weight, other = weight / 2, shrink
            for i in unrolled(lines):
                for r in unrolled(count):
                    n, low = i * count + r, scaled(read(line, i, tap + r), shrink)
                    pair = scaled_sum(read(line, i, mirrored + r), other, low)
                    if has_base:
                        pair -= bases[n] + bases[n]
                    sums[n] = scaled_sum(pair, weight, sums[n])
        total, one = constant(real, own.total), splat(real, 1)
        for n in unrolled(size):
            again = scaled(sums[n], one / total if own.is_mean else one)
            if has_base:
                again = scaled_sum(bases[n], one if own.is_mean else total, again)
            again = scaled(again, splat(real, HEADROOM))
            totals[n] = where(np.isfinite(totals[n]), totals[n], again)

    return repair
