"""Counts, means and squared deviations, in one pass and without cancellation.

A tile's deviations are taken from one of its own values. Tiles then combine by the pairwise update
of Chan, Golub and LeVeque, each keeping its mean as a distance from such a pivot.
"""

import numpy as np
from llvmlite import ir

from syclten._core.dtypes import members_of
from syclten._device.language import (
    Kernel,
    Memory,
    Packet,
    PacketType,
    convert,
    device_func,
    members,
    record,
    splat,
    unrolled,
    where,
)
from syclten._device.language.lanes import one_of_lanes, sum_of_lanes
from syclten._device.language.primitives import primitive
from syclten._device.language.vectors import Vector
from syclten._ops.lines.specs import Algebra


@primitive
def _with_flag(builder: ir.IRBuilder, raw: Vector, present: Vector) -> tuple[Vector, Vector]:
    """The value, and whether it counts. It may come in a record with its mask."""
    if not raw.dtype.names:
        return raw, present
    value, mask = members(builder, raw)
    return value, present & mask


@primitive
def _add_dot(builder: ir.IRBuilder, a: Vector, b: Vector, total: Vector) -> Vector:
    """`total` plus the real part of `a * conj(b)`."""
    total = a.real.fma(b.real, total)
    return a.imag.fma(b.imag, total) if a.dtype.kind == "c" else total


@primitive
def _scaled(builder: ir.IRBuilder, value: Vector, factor: Vector) -> Vector:
    """By a real factor."""
    if value.dtype.kind != "c":
        return value * factor
    return value.with_parts(value.real * factor, value.imag * factor)


class _Counted:
    def __init__(self, algebra: Algebra) -> None:
        self.dtypes = members_of(algebra.dtype)[:2]

    def packets(self, lanes: int) -> tuple[PacketType, ...]:
        """Of a count, and of a value."""
        return tuple(PacketType(dtype, lanes) for dtype in self.dtypes)


class Tally(_Counted):
    """An element is a count and a sum."""

    def combiner(self, lanes: int) -> Kernel:
        @device_func
        def combine(one: Packet, other: Packet) -> Packet:
            (m, a), (n, b) = members(one), members(other)
            return record(m + n, a + b)

        return combine

    def summariser(self, lanes: int, count: int, along: bool) -> Kernel:
        real, number = self.packets(lanes)

        @device_func
        def summarise(tile: Memory, present: Memory) -> Packet:
            n, total = splat(real, 0), splat(number, 0)
            for k in unrolled(count):
                value, counts = _with_flag(tile[k], present[k])
                n += convert(real, counts)
                total += where(counts, convert(number, value), splat(number, 0))
            return record(sum_of_lanes(n), sum_of_lanes(total)) if along else record(n, total)

        return summarise


class Moments(_Counted):
    """An element is a count, a pivot, the mean less the pivot, and the squared deviations."""

    def combiner(self, lanes: int) -> Kernel:
        @device_func
        def combine(one: Packet, other: Packet) -> Packet:
            m, a_pivot, a_offset, a_squares = members(one)
            n, b_pivot, b_offset, b_squares = members(other)
            pivot = where(m > 0, a_pivot, b_pivot)
            gap = (where(n > 0, b_pivot, pivot) - pivot) + (b_offset - a_offset)
            step = _scaled(gap, n / _at_least_one(m + n))
            squares = _add_dot(step, _scaled(gap, m), a_squares + b_squares)
            return record(m + n, pivot, a_offset + step, squares)

        return combine

    def summariser(self, lanes: int, count: int, along: bool) -> Kernel:
        (real, number), flags = self.packets(lanes), PacketType(bool, lanes)

        @device_func
        def choose_pivot(tile: Memory, present: Memory) -> Packet:
            pivot, found = splat(number, 0), splat(flags, 0)
            for k in unrolled(count):
                value, counts = _with_flag(tile[count - 1 - k], present[count - 1 - k])
                pivot, found = where(counts, convert(number, value), pivot), found | counts
            return one_of_lanes(pivot, found) if along else pivot

        @device_func
        def summarise(tile: Memory, present: Memory) -> Packet:
            pivot, total = choose_pivot(tile, present), splat(number, 0)
            n = squares = splat(real, 0)
            for k in unrolled(count):
                value, counts = _with_flag(tile[k], present[k])
                deviation = where(counts, convert(number, value) - pivot, splat(number, 0))
                n, total = n + convert(real, counts), total + deviation
                squares = _add_dot(deviation, deviation, squares)
            if along:
                return _about_mean(
                    sum_of_lanes(n), pivot[0], sum_of_lanes(total), sum_of_lanes(squares)
                )
            return _about_mean(n, pivot, total, squares)

        return summarise


@device_func
def _about_mean(n: Packet, pivot: Packet, total: Packet, squares: Packet) -> Packet:
    offset = _scaled(total, 1 / _at_least_one(n))
    # Squares that overflowed must stay infinite, unless the data itself is not finite.
    excess = where(np.isinf(squares), total - total, total)
    return record(n, pivot, offset, _add_dot(-excess, offset, squares))


@primitive
def _at_least_one(builder: ir.IRBuilder, count: Vector) -> Vector:
    return count.compare(">", 0).select(count, 1)
