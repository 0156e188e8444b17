"""Carries states past whole pieces, by powers of the matrix that takes them one sample on.

A narrow filter's matrix has large entries that nearly cancel. So entries and sums are pairs of
floats, and a carried state is rounded just once, as it is at every sample of a sweep.
"""

import numpy as np

from syclten._device.language import (
    Item,
    Kernel,
    Memory,
    Packet,
    PacketType,
    device_func,
    divide,
    fma,
    group_barrier,
    kernel,
    load,
    rolled,
    splat,
    store,
)
from syclten._ops.recursive.specs import CarrySpec, Runs, Transition

Pair = tuple[Packet, Packet]


@device_func
def _exact_sum(a: Packet, b: Packet) -> Pair:
    total = a + b
    of_b = total - a
    return total, (a - (total - of_b)) + (b - of_b)


@device_func
def _plus_product(total: Pair, entry: Pair, x: Packet) -> Pair:
    product = entry[0] * x
    high, lost = _exact_sum(total[0], product)
    return high, total[1] + (lost + fma(entry[1], x, fma(entry[0], x, -product)))


@device_func
def _row_length(matrix: Transition, row: int) -> int:
    """The zeros beyond it must not meet a later stage's NaN."""
    return (divide(row, matrix.block) + 1) * matrix.block


def _pair_reader(real: PacketType) -> Kernel:
    return device_func(lambda pairs, at: (load(real, pairs, 2 * at), load(real, pairs, 2 * at + 1)))


def powers(spec: CarrySpec) -> Kernel:
    """The matrix, and then the square of each before. One group does it all."""
    real, items, limits = PacketType(spec.real), spec.items, np.finfo(spec.real)
    pair, negligible = _pair_reader(real), float(limits.tiny / limits.eps**2)

    @kernel
    def square(item: Item, matrix: Transition, squares: Memory, count: int) -> None:
        side, worker, zero = matrix.side, item.get_local_id(0), splat(real, 0)
        size = side * side
        for at in rolled(worker, 2 * size, items):
            store(squares, at, load(real, matrix.entries, at))
        for first in rolled(0, (count - 1) * size, size):
            group_barrier(item.get_group())
            for at in rolled(worker, size, items):
                row, total = divide(at, side), (zero, zero)
                column = at - row * side
                for k in rolled(
                    _row_length(matrix, column) - matrix.block, _row_length(matrix, row)
                ):
                    left = pair(squares, first + row * side + k)
                    high, low = pair(squares, first + k * side + column)
                    total = _plus_product((total[0], fma(left[0], low, total[1])), left, high)
                high, low = (zero, zero) if abs(total[0]) < negligible else total
                high, low = _exact_sum(high, low)
                store(squares, 2 * (first + size + at), high)
                store(squares, 2 * (first + size + at) + 1, low)

    return square


def carry(spec: CarrySpec) -> Kernel:
    """`totals` are the states that pieces leave from rest. A run goes from `firsts` to `lasts`."""
    real, items = PacketType(spec.real), spec.items
    pair = _pair_reader(real)

    @kernel
    def carry_run(
        item: Item,
        matrix: Transition,
        runs: Runs,
        totals: Memory,
        starts: Memory,
        firsts: Memory,
        lasts: Memory,
        from_rest: int,
    ) -> None:
        n, side = item.get_group().get_group_id(0) * items + item.get_local_id(0), matrix.side
        if n >= runs.lines * runs.per_line:
            return
        line, zero = divide(n, runs.per_line), splat(real, 0)
        first = (n - line * runs.per_line) * runs.length
        begin = (line * runs.pieces + first) * side
        end = begin + min(runs.length, runs.pieces - first) * side
        for k in rolled(side):
            store(starts, begin + k, zero if from_rest else load(real, firsts, n * side + k))
        for at in rolled(begin, end, side):
            for row in rolled(side):
                total = load(real, totals, at + row), zero
                for k in rolled(_row_length(matrix, row)):
                    entry = pair(matrix.entries, row * side + k)
                    total = _plus_product(total, entry, load(real, starts, at + k))
                if at + side < end:
                    store(starts, at + side + row, total[0] + total[1])
                else:
                    store(lasts, n * side + row, total[0] + total[1])

    return carry_run
