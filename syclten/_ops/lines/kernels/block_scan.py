"""The building block: private values, then a work-efficient tree in local memory.

A team's `parts` work-items share a line, and lie `columns` apart within their group.
"""

from functools import cache

from llvmlite import ir

from syclten._device.language import (
    Item,
    Kernel,
    Memory,
    Packet,
    PacketType,
    device_func,
    divide,
    group_barrier,
    in_32_bits,
    load,
    splat,
    store,
    unrolled,
)
from syclten._device.language.primitives import primitive
from syclten._device.language.vectors import Vector
from syclten._ops.lines.kernels.algebras import monoid
from syclten._ops.lines.specs import Algebra, Lines, Sweep


@device_func
def part_of(worker: int, lines: Lines) -> int:
    return in_32_bits(divide(worker, in_32_bits(lines.columns)) & (lines.parts - 1))


@cache
def exchanger(packet: PacketType, count: int, to_runs: bool) -> Kernel:
    """Memory wants a team's values interleaved, and a scan wants a run in each work-item."""

    @device_func
    def exchange(item: Item, values: Memory, lines: Lines, part: int, tile: Memory) -> None:
        group, worker, columns = item.get_group(), item.get_local_id(0), in_32_bits(lines.columns)
        column, stride = worker & (columns - 1), in_32_bits(lines.parts * columns)
        in_runs = (worker - column) * count + column
        interleaved = in_runs - part * columns * (count - 1)
        for k in unrolled(count):
            store(tile, interleaved + k * stride if to_runs else in_runs + k * columns, values[k])
        group_barrier(group)
        for k in unrolled(count):
            values[k] = load(
                packet, tile, in_runs + k * columns if to_runs else interleaved + k * stride
            )
        group_barrier(group)

    return exchange


@cache
def lane_scanner(algebra: Algebra, lanes: int) -> Kernel:
    """By Sklansky's network, whose first shuffles stay within the halves of a register."""
    return _run_scanner(monoid(algebra, lanes).combine, lanes, lanes)


def _run_scanner(combine: Kernel, lanes: int, run: int) -> Kernel:
    """Scans each `run` lanes: their halves, and then the second takes in the first's total."""
    if run == 1:
        return device_func(lambda packet, neutral: packet)
    scan_halves, half = _run_scanner(combine, lanes, run // 2), run // 2
    picks = [lanes + i - i % half - 1 if i & half else i for i in range(lanes)]

    @primitive
    def first_totals(builder: ir.IRBuilder, packet: Vector, neutral: Vector) -> Vector:
        return neutral.shuffle(packet, picks)

    @device_func
    def scan_lanes(packet: Packet, neutral: Packet) -> Packet:
        halves = scan_halves(packet, neutral)
        return combine(first_totals(halves, neutral), halves)

    return scan_lanes


@cache
def private_scanner(sweep: Sweep, algebra: Algebra) -> Kernel:
    """Scans a work-item's values into `sums`, inclusively, and returns their total."""
    count, lanes, along = sweep.count, sweep.lanes, sweep.along
    packet, combine = PacketType(algebra.element, lanes), monoid(algebra.exact, lanes).combine
    scan_lanes = lane_scanner(algebra.exact, lanes)

    @device_func
    def scan_privately(sums: Memory, values: Memory, neutral: Packet) -> Packet:
        total = neutral
        for k in unrolled(count):
            value = scan_lanes(values[k], neutral) if along else values[k]
            sums[k] = combine(total, value) if k else value
            total = splat(packet, sums[k][lanes - 1]) if along else sums[k]
        return total

    return scan_privately


@cache
def team_reducer(algebra: Algebra) -> Kernel:
    """The up-sweep. It returns the team's total, and leaves each subtree's in its last slot."""
    scalar, combine = PacketType(algebra.element), monoid(algebra, 1).combine

    @device_func
    def reduce_team(item: Item, value: Packet, lines: Lines, part: int, tree: Memory) -> Packet:
        group, worker, half = item.get_group(), item.get_local_id(0), 1
        store(tree, worker, value)
        group_barrier(group)
        while half < lines.parts:
            if (part + 1) & (2 * half - 1) == 0:
                value = combine(load(scalar, tree, worker - half * lines.columns), value)
                store(tree, worker, value)
            group_barrier(group)
            half = in_32_bits(2 * half)
        total = load(scalar, tree, worker + (lines.parts - 1 - part) * lines.columns)
        group_barrier(group)
        return total

    return reduce_team


@cache
def team_scanner(algebra: Algebra) -> Kernel:
    """Returns the totals of the work-items before this one, of those with it, and of the team."""
    scalar, combine = PacketType(algebra.element), monoid(algebra, 1).combine
    reduce_team = team_reducer(algebra)

    @device_func
    def scan_team(
        item: Item, value: Packet, neutral: Packet, lines: Lines, part: int, tree: Memory
    ) -> tuple[Packet, Packet, Packet]:
        total = reduce_team(item, value, lines, part, tree)
        # The down-sweep: a slot that ends half of a subtree takes in all that precedes the subtree.
        group, worker, half = item.get_group(), item.get_local_id(0), in_32_bits(lines.parts >> 2)
        while half:
            if (part + 1) & (2 * half - 1) == half and part > half:
                earlier = load(scalar, tree, worker - half * lines.columns)
                store(tree, worker, combine(earlier, load(scalar, tree, worker)))
            group_barrier(group)
            half >>= 1
        before = load(scalar, tree, worker - lines.columns) if part else neutral
        through = load(scalar, tree, worker) if part < lines.parts - 1 else total
        group_barrier(group)
        return before, through, total

    return scan_team
