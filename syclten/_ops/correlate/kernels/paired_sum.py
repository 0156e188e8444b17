"""Sums a line of floats whose mirrored taps have equal or opposite weights.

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
    greater,
    in_32_bits,
    lesser,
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
from syclten._ops.correlate.kernels.pair_sweep import (
    Block,
    in_blocks,
    mender,
    pair_adder,
    tap_reader,
)
from syclten._ops.correlate.kernels.weighted_sum import scaled, scaled_sum
from syclten._ops.correlate.specs import PairedWeights, PairSpec
from syclten._ops.window.kernels.bodies import LineBody
from syclten._ops.window.specs import WindowSpec

# Values this much smaller leave room for any sum on the way to a finite result.
HEADROOM = 2.0**32


def paired_sum(spec: WindowSpec) -> LineBody:
    body, real = spec.body, PacketType(part_dtype(spec.operands.working))
    assert isinstance(body, PairSpec)
    return in_blocks(spec, _factor_stager(body, real), functools.partial(_summer, body))


@functools.cache
def _weight_reader(spec: PairSpec, real: PacketType) -> Kernel:
    read = reader(spec.weights, real)

    @device_func
    def read_weight(table: ArrayArguments, tap: int) -> Packet:
        return read(table, uniform(1, tap))

    return read_weight


def _factor_stager(spec: PairSpec, real: PacketType) -> Kernel:
    read_weight = _weight_reader(spec, real)
    by_parts, has_level = spec.form == "by parts", spec.has_level
    share = 1.0 if spec.even else 0.5  # a lone middle pairs with itself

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


def _summer(spec: PairSpec, block: Block) -> Kernel:
    packet, size, real, gap = block.packet, block.size, block.real, int(spec.even)
    read, middle_of, pair_of = tap_reader(block), _middle_finder(spec), PAIRS[spec.form]
    add_pairs = pair_adder(block, gap, pair_of, slopes=spec.form == "by parts")
    mend, has_level = mender(block, _is_finite, _careful_summer(spec, block)), spec.has_level
    conclude = _mean if spec.is_mean else scaled_sum

    @device_func
    def sum_line(totals: Memory, line: Any, own: PairedWeights, memory: Any, taps: int) -> None:
        pairs, bases, check = in_32_bits((taps - 1) >> 1), registers(packet, size), splat(packet, 0)
        for n in unrolled(size):
            bases[n] = totals[n] = check
            if has_level:
                low, high = read(line, n, pairs), read(line, n, pairs + gap)
                witness = in_32_bits(own.witness)
                outer = read(line, n, witness), read(line, n, taps - 1 - witness)
                bases[n] = _level(middle_of(low, high), *outer)
                totals[n] = scaled(pair_of(low, high, bases[n]), load(real, memory[0], pairs))
        add_pairs(totals, line, bases, memory, pairs)
        # Read anew, by an index that the compiler cannot match, to free their registers.
        middle = in_32_bits((taps >> 1) - gap)
        for n in unrolled(size):
            if not has_level:
                bases[n] = middle_of(read(line, n, middle), read(line, n, middle + gap))
            totals[n] = conclude(bases[n], constant(real, own.total), totals[n])
            check += totals[n]
        if not _is_finite(check, own):
            mend(totals, line, own, taps)

    return sum_line


PAIRS = {
    "differences": device_func(lambda low, high, level: low - high),
    "by parts": device_func(lambda low, high, level: low - high),
    "above a level": device_func(lambda low, high, level: (low + high) - (level + level)),
    "exactly above a level": device_func(lambda low, high, level: (low - level) + (high - level)),
}
"""What a pair's factor multiplies."""


@primitive
def _level(builder: ir.IRBuilder, middle: Vector, low: Vector, high: Vector) -> Vector:
    """Whichever is nearest to zero, or zero if their signs differ."""
    if middle.dtype.kind == "c":
        real = _level(builder, middle.real, low.real, high.real)
        return middle.with_parts(real, _level(builder, middle.imag, low.imag, high.imag))
    least = lesser(builder, middle, lesser(builder, low, high))
    most = greater(builder, middle, greater(builder, low, high))
    return greater(builder, least, lesser(builder, most, most.lift(0)))


@device_func
def _mean(base: Packet, weight: Packet, rest: Packet) -> Packet:
    """`base + rest / weight`, as if rounded once, and without a division for each."""
    whole, reciprocal = scaled_sum(base, weight, rest), 1 / weight
    guess, lost = scaled(whole, reciprocal), scaled_sum(base, weight, -whole) + rest
    return scaled_sum(scaled_sum(guess, -weight, whole) + lost, reciprocal, guess)


def _middle_finder(spec: PairSpec) -> Kernel:
    if not spec.even:
        return device_func(lambda low, high: low)
    if spec.form == "differences":
        return device_func(lambda low, high: scaled(low - high, 0.5))
    return device_func(lambda low, high: scaled(low + high, 0.5))


@device_func
def _is_finite(total: Packet, own: PairedWeights) -> bool:
    return bool(np.isfinite(sum_of_lanes(total)))


def _careful_summer(spec: PairSpec, block: Block) -> Kernel:
    """Sums again each lane that is not finite, with no overflow or inf - inf on the way."""
    packet, real, gap, is_mean = block.packet, block.real, int(spec.even), spec.is_mean
    read, read_weight = tap_reader(block), _weight_reader(spec, real)
    middle_of, has_base = _middle_finder(spec), spec.form != "differences"
    shrink = 1 / HEADROOM

    @device_func
    def sum_again(guess: Packet, line: Any, n: int, own: PairedWeights, taps: int) -> Packet:
        pairs, base, rest = (taps - 1) >> 1, splat(packet, 0), splat(packet, 0)
        for step in rolled(pairs + 1):
            low = scaled(read(line, n, pairs - step), shrink)
            high = scaled(read(line, n, pairs + gap + step), shrink)
            weight = read_weight(own.table, pairs - step)
            if step == 0 and has_base:
                base = where(np.isfinite(middle_of(low, high)), middle_of(low, high), base)
            pair = (low - base) + (high - base) if has_base else low - high
            rest = scaled_sum(pair if step + gap else low - base, weight, rest)
        total = constant(real, own.total)
        again = base + scaled(rest, 1 / total) if is_mean else scaled_sum(base, total, rest)
        return where(np.isfinite(guess), guess, scaled(again, HEADROOM))

    return sum_again
