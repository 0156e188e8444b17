"""Correlation straight from the definition, for problems that tiles do not suit.

A team of work-items computes each output, and visits only the terms that belong to it.

It also repairs the tiled kernels' edges. Those put zeros for the terms that should be left out,
which is the same thing unless a weight is infinite or NaN.
"""

import numpy as np

from syclten._core.access import ArrayArguments, Border
from syclten._device.access import reader, writer
from syclten._device.borders import border_reader, steps_before
from syclten._device.language import (
    Index,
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
    replace,
    rolled,
    splat,
    store,
    uniform,
    unravel,
    volume,
)
from syclten._ops.correlate.kernels.tap_rules import tap_rule
from syclten._ops.correlate.specs import DirectSpec, Window

# Long sums are taken in blocks of this many terms, which keeps rounding errors from piling up.
BLOCK = 256


def direct(spec: DirectSpec) -> Kernel:
    operands, items, rank = spec.operands, spec.items, spec.operands.rank
    scalar, has_teams = PacketType(operands.working), spec.items > 1
    read = border_reader(operands.source, scalar, operands.conjugate_source, rank)
    read_weight = reader(operands.weights, scalar, operands.conjugate_weights)
    write = writer(operands.target, operands.result, 1)
    empty, counts, include, merge = tap_rule(operands.rule, scalar)

    @device_func
    def team_sum(item: Item, value: Packet, team: int, partials: Memory) -> Packet:
        if has_teams and team > 1:
            group, worker = item.get_group(), item.get_local_id(0)
            member, half = worker & (team - 1), team >> 1
            store(partials, worker, value)
            group_barrier(group)
            while half:
                if member < half:
                    value = merge(value, load(scalar, partials, worker + half))
                    store(partials, worker, value)
                group_barrier(group)
                half >>= 1
            value = load(scalar, partials, worker - member)
            group_barrier(group)
        return value

    @device_func
    def all_finite(item: Item, weights: ArrayArguments, window: Window, partials: Memory) -> bool:
        shape = window.taps + (window.outputs - 1) * window.follows
        zero = poison = splat(scalar, 0)
        for n in rolled(item.get_local_id(0), volume(shape), items):
            poison = fma(read_weight(weights, unravel(n, shape)), zero, poison)
        return bool(np.isfinite(team_sum(item, poison, items, partials)))

    @kernel
    def correlate_directly(
        item: Item,
        source: ArrayArguments,
        border: Border,
        weights: ArrayArguments,
        target: ArrayArguments,
        window: Window,
        share: int,
        team: int,
        inner: int,
        repairing: int,
        partials: Memory,
    ) -> None:
        if repairing and all_finite(item, weights, window, partials):
            return
        worker, begin = item.get_local_id(0), item.get_group().get_group_id(0) * share
        end = min(begin + share, volume(window.outputs))
        member, origin = worker & (team - 1), uniform(rank, 0)
        along: Index = replace(origin, inner, 1)

        for first in rolled(begin, end, divide(items, team)):
            n = first + divide(worker, team)
            position = unravel(n, window.outputs)
            corner = window.origin + position * window.stride
            low, count = origin, window.taps
            if window.leaves_out:
                low = steps_before(origin - corner, window.dilation, window.taps)
                count = steps_before(border.shape - corner, window.dilation, window.taps) - low
            wanted = n < end and not (repairing and volume(count) == volume(window.taps))

            total, lines, length = empty(), replace(count, inner, 1), count[inner]
            for line in rolled(volume(lines) if wanted else 0):
                start = low + unravel(line, lines)
                for block in rolled(member, length, team * BLOCK):
                    subtotal = empty()
                    for t in rolled(block, min(length, block + team * BLOCK), team):
                        tap = start + along * t
                        value = read(source, border, corner + tap * window.dilation)
                        weight = read_weight(weights, tap + position * window.follows)
                        if counts(weight):
                            subtotal = include(subtotal, value, weight)
                    total = merge(total, subtotal)

            total = team_sum(item, total, team, partials)
            if wanted and member == 0:
                write(target, position, total, 1)

    return correlate_directly
