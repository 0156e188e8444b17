"""Holds a scan that multiplies floats to what a serial loop gives.

The product of a block can overflow or underflow where the loop's state does not, and the reverse.
So such a scan takes what regrouping gives as a guess, and compares it with a step of the loop.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from llvmlite import ir

from syclten._device.access import writer
from syclten._device.language import (
    Index,
    Kernel,
    Memory,
    Packet,
    PacketType,
    conjugate,
    device_func,
    fma,
    lesser,
    members,
    record,
    rolled,
    shifted,
    splat,
    unrolled,
    where,
    with_lane,
)
from syclten._device.language.primitives import primitive
from syclten._device.language.ufuncs import is_nan
from syclten._device.language.vectors import Vector
from syclten._ops.lines.kernels.algebras import monoid
from syclten._ops.lines.kernels.block_scan import lane_scanner
from syclten._ops.lines.specs import FLAGS, Algebra, Seams, Sweep

# The roundings by which two ways to one state may differ. Terms that cancel need the most room.
WITHIN_TILE, WITHIN_PRODUCTS_TEAM, WITHIN_RECURRENCES_TEAM = 32, 128, 1024
WIDEST_TOLERANCE = 1 / 16


@primitive
def size_of(builder: ir.IRBuilder, value: Vector) -> Vector:
    """Near enough to the magnitude, without a complex number's root."""
    size = value.real.math("fabs")
    return size + value.imag.math("fabs") if value.dtype.kind == "c" else size


@primitive
def _are_same(builder: ir.IRBuilder, a: Vector, b: Vector) -> Vector:
    def same(x: Vector, y: Vector) -> Vector:
        return x.compare("==", y) | (is_nan(x) & is_nan(y))

    return same(a.real, b.real) & same(a.imag, b.imag) if a.dtype.kind == "c" else same(a, b)


@primitive
def in_all_lanes(builder: ir.IRBuilder, holds: Vector) -> ir.Value:
    """A processor tests wide lanes sooner than it packs them into bytes."""
    masks = holds.select(Vector.full(builder, np.dtype("i4"), holds.lanes, -1), 0)
    while masks.lanes > 1:
        half = masks.lanes // 2
        masks = masks.shuffle(masks, range(half)) & masks.shuffle(masks, range(half, 2 * half))
    return masks.compare("<", 0).condition()


class Loop(NamedTuple):
    """Device functions on the states of a serial loop, which are elements."""

    step: Kernel
    """(state, element) -> the next state."""
    agree: Kernel
    """(state, guess, scale, roundings) -> whether so many, at that scale, explain their gap."""


@cache
def serial_loop(algebra: Algebra, lanes: int) -> Loop:
    _, start_from, _, combine, value_of, _ = monoid(algebra.exact, lanes)
    real, limits = PacketType(algebra.real, lanes), np.finfo(algebra.real)
    epsilon, tiny, is_affine = float(limits.eps), float(limits.tiny), algebra.kind == "affine"
    most = int(WIDEST_TOLERANCE / epsilon)

    @device_func
    def step(state: Packet, element: Packet) -> Packet:
        after = combine(state, element)
        return start_from(value_of(after)) if is_affine else after

    @device_func
    def agree(state: Packet, guess: Packet, scale: Packet, roundings: int) -> Packet:
        a, b = value_of(state), value_of(guess)
        tolerance = splat(real, min(roundings, most)) * epsilon
        return (size_of(a - b) < fma(scale, tolerance, splat(real, tiny))) | _are_same(a, b)

    return Loop(step, agree)


@cache
def retracer(sweep: Sweep, algebra: Algebra) -> Kernel:
    """(states, values, base, neutral) -> the last state, and the scale of its rounding errors.

    It fills `states` with those of a loop that takes a work-item's `values` from `base`.
    """
    return (_along if sweep.depth > 1 else _across)(algebra, sweep.lanes, sweep.count)


def _across(algebra: Algebra, lanes: int, count: int) -> Kernel:
    step, value_of = serial_loop(algebra, lanes).step, monoid(algebra, lanes).value_of
    real, is_affine = PacketType(algebra.real, lanes), algebra.kind == "affine"

    @device_func
    def retrace(
        states: Memory, values: Memory, base: Packet, neutral: Packet
    ) -> tuple[Packet, Packet]:
        state, scale = base, splat(real, 0)
        for k in unrolled(count):
            states[k] = state = step(state, values[k])
            if is_affine:
                kept = min(size_of(members(values[k])[0]), splat(real, 1))
                scale = fma(kept, scale, size_of(value_of(state)))
        return state, scale if is_affine else size_of(value_of(state))

    return retrace


def _along(algebra: Algebra, lanes: int, count: int) -> Kernel:
    """Unless the tile is tame, each lane checks one step. If any fails, the lanes take turns."""
    (step, agree), step_one = serial_loop(algebra, lanes), serial_loop(algebra, 1).step
    element, flags = PacketType(algebra.element, lanes), PacketType(bool, lanes)
    value_of, is_affine = monoid(algebra, lanes).value_of, algebra.kind == "affine"
    scan_lanes, is_tame = lane_scanner(algebra.exact, lanes), _tameness(algebra, lanes, count)

    @device_func
    def steps_agree(states: Memory, values: Memory, base: Packet) -> bool:
        previous, holds = base, splat(flags, 1)
        for k in unrolled(count):
            stepped = step(shifted(previous, states[k], lanes - 1), values[k])
            scale = size_of(value_of(stepped))
            if is_affine:
                scale = scale + size_of(value_of(values[k]))
            holds, previous = holds & agree(stepped, states[k], scale, WITHIN_TILE), states[k]
        return in_all_lanes(holds)

    @device_func
    def take_turns(states: Memory, values: Memory, state: Packet) -> None:
        for k in unrolled(count):
            for lane in rolled(lanes):
                state = step_one(state, values[k][lane])
                states[k] = with_lane(states[k], lane, state)

    @device_func
    def retrace(
        states: Memory, values: Memory, base: Packet, neutral: Packet
    ) -> tuple[Packet, Packet]:
        last = base
        for k in unrolled(count):
            runs = scan_lanes(values[k], neutral)
            states[k] = step(last, runs)
            if is_affine:
                last = splat(element, states[k][lanes - 1])
            else:  # the same, but no shuffle waits for the packet before
                last = step(last, splat(element, runs[lanes - 1]))
        if not (is_tame(states, values, base) or steps_agree(states, values, base)):
            take_turns(states, values, base[0])
            last = splat(element, states[count - 1][lanes - 1])
        return last, size_of(value_of(last))

    return retrace


def _tameness(algebra: Algebra, lanes: int, count: int) -> Kernel:
    """(states, values, base) -> a quick test, which ordinary data passes and no bad guess does.

    A run of factors is the quotient of two states, and so is normal if those are moderate. In a
    recurrence that hardly amplifies, moderate states dwarf whatever a run loses by underflow.
    """
    value_of, real = monoid(algebra, lanes).value_of, PacketType(algebra.real, lanes)
    is_affine, keeps_infinity = algebra.kind == "affine", algebra.dtype.kind == "f"
    limit = 2.0 ** (np.finfo(algebra.real).maxexp // 2 - 2)
    floor, steepest = 1 / limit, 1 + 2 / lanes

    @device_func
    def is_gentle(values: Memory) -> Packet:
        most = splat(real, 0)
        for k in unrolled(count):
            gain = members(values[k])[0]
            square = (gain * conjugate(gain)).real
            most = where(most > square, most, square) if k else square
        return most < steepest

    @device_func
    def is_tame(states: Memory, values: Memory, base: Packet) -> bool:
        least = total = size_of(value_of(base))
        for k in unrolled(count):
            size = size_of(value_of(states[k]))
            least, total = size if is_affine and not k else lesser(least, size), total + size
        holds = (least > floor) & (total < limit)
        if is_affine:
            gentle = is_gentle(values)
            return in_all_lanes(holds & gentle) or in_all_lanes((total == 0) & gentle)
        if in_all_lanes(holds) or in_all_lanes(total == 0):
            return True
        return keeps_infinity and in_all_lanes((least == np.inf) & (total == np.inf))

    return is_tame


class SeamKeeper(NamedTuple):
    """Device functions that fill in the `Seams`, at a piece's cell."""

    trust: Kernel
    """(seams, cell), by one work-item, and a barrier before any other checks."""
    check: Kernel
    """(seams, cell, state, guess, scale), for the guess that the next work-item starts from."""
    close: Kernel
    """(seams, cell, state, scale, lines), with a piece's last state in that many lanes."""


UNKEPT = SeamKeeper(*[device_func(lambda: None)] * 3)  # for a scan that calls none of them


@cache
def seam_keeper(algebra: Algebra, lanes: int) -> SeamKeeper:
    flag, write_flag = PacketType(FLAGS.dtype), writer(FLAGS, FLAGS.dtype, 1)
    write_end, agree = (
        writer(algebra.ends, algebra.ends.dtype, lanes),
        serial_loop(algebra, 1).agree,
    )
    roundings = WITHIN_RECURRENCES_TEAM if algebra.kind == "affine" else WITHIN_PRODUCTS_TEAM

    @device_func
    def trust(seams: Seams, cell: Index) -> None:
        write_flag(seams.doubts, cell, splat(flag, 0), 1)

    @device_func
    def check(seams: Seams, cell: Index, state: Packet, guess: Packet, scale: Packet) -> None:
        if not agree(state, guess, scale, roundings):
            write_flag(seams.doubts, cell, splat(flag, 1), 1)

    @device_func
    def close(seams: Seams, cell: Index, state: Packet, scale: Packet, lines: int) -> None:
        write_end(seams.ends, cell, record(state, scale), lines)

    return SeamKeeper(trust, check, close)
