"""Each output straight from the source, for problems that tiles do not suit."""

from typing import Any

from syclten._core.access import ArrayArguments, Border
from syclten._device.access import writer
from syclten._device.borders import steps_before
from syclten._device.language import (
    Index,
    Item,
    Kernel,
    Memory,
    Packet,
    PacketType,
    atomic_min,
    clip,
    device_func,
    divide,
    group_barrier,
    kernel,
    load,
    registers,
    replace,
    rolled,
    splat,
    store,
    uniform,
    unravel,
    volume,
)
from syclten._ops.window.kernels.bodies import accumulator, block_body, line_body, tap_reader
from syclten._ops.window.specs import Window, WindowSpec

# Long totals are taken in batches of this many terms, which keeps rounding errors from piling up.
BATCH = 256
FLAG = PacketType("i4")


def one_by_one(spec: WindowSpec) -> Kernel:
    """One output to a work-item: for small problems, and for windows past local memory."""
    single = block_body(spec).single
    prepare = device_func(lambda item, own, window, memory: None)
    return _one_by_one(
        spec, prepare, device_func(lambda own, window, around, memory: single(own, window, around))
    )


def line_one_by_one(spec: WindowSpec) -> Kernel:
    """The same for a line body."""
    (stage, slider, _), read_tap = line_body(spec), tap_reader(spec.operands)
    slide = slider(1, device_func(lambda line, n: read_tap(line[0], line[1] * n)))
    scalar = PacketType(spec.operands.working)

    @device_func
    def prepare(item: Item, own: Any, window: Window, memory: Any) -> None:
        stage(own, memory, volume(window.taps), item.get_local_id(0))
        group_barrier(item.get_group())

    @device_func
    def compute(own: Any, window: Window, around: Any, memory: Any) -> Packet:
        result = registers(scalar, 1)
        slide(result, (around, clip(window.taps - 1, 0, 1)), own, memory, volume(window.taps))
        return result[0]

    return _one_by_one(spec, prepare, compute)


def _one_by_one(spec: WindowSpec, prepare: Kernel, compute: Kernel) -> Kernel:
    items = spec.tiling.group_size
    write = writer(spec.operands.target, spec.operands.result, 1)

    @kernel
    def window_one_by_one(
        item: Item,
        source: ArrayArguments,
        border: Border,
        own: Any,
        target: ArrayArguments,
        window: Window,
        share: int,
        memory: Any,
    ) -> None:
        prepare(item, own, window, memory)
        begin = item.get_group().get_group_id(0) * share
        end = min(begin + share, volume(window.outputs))
        for n in rolled(begin + item.get_local_id(0), end, items):
            position = unravel(n, window.outputs)
            around = source, border, window.origin + position * window.stride, window.dilation
            write(target, position, compute(own, window, around, memory), 1)

    return window_one_by_one


def in_teams(spec: WindowSpec) -> Kernel:
    """A team of work-items accumulates each output, and visits only the taps that take part.

    It also repairs the tiled kernels' edges. Those pad with the empty total for the taps that
    should be left out, which is the same thing unless an entry makes more of it, as infinity does.
    """
    operands, items, rank = spec.operands, spec.tiling.group_size, spec.operands.rank
    scalar, has_teams = PacketType(operands.working), items > 1
    read_tap, write = tap_reader(operands), writer(operands.target, operands.result, 1)
    (read_entry, _, _), empty, include, merge, counts = accumulator(spec)

    @device_func
    def team_total(item: Item, value: Packet, team: int, partials: Memory) -> Packet:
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
    def ignores_padding(item: Item, own: Any, window: Window, partials: Memory) -> bool:
        shape, group = window.taps + (window.outputs - 1) * window.varies, item.get_group()
        if item.get_local_id(0) == 0:
            store(partials, 0, splat(FLAG, 1))
        group_barrier(group)
        for n in rolled(item.get_local_id(0), volume(shape), items):
            if include(empty(), empty(), read_entry(own, unravel(n, shape))) != empty():
                atomic_min(partials, 0, splat(FLAG, 0))
        group_barrier(group)
        is_harmless = bool(load(FLAG, partials, 0))
        group_barrier(group)
        return is_harmless

    @kernel
    def window_in_teams(
        item: Item,
        source: ArrayArguments,
        border: Border,
        own: Any,
        target: ArrayArguments,
        window: Window,
        share: int,
        team: int,
        inner: int,
        repairing: int,
        partials: Memory,
    ) -> None:
        if repairing and ignores_padding(item, own, window, partials):
            return
        worker, begin = item.get_local_id(0), item.get_group().get_group_id(0) * share
        end = min(begin + share, volume(window.outputs))
        member, origin = worker & (team - 1), uniform(rank, 0)
        along: Index = replace(origin, inner, 1)

        while begin < end:
            n, begin = begin + divide(worker, team), begin + divide(items, team)
            position = unravel(n, window.outputs)
            corner = window.origin + position * window.stride
            low, count = origin, window.taps
            if window.leaves_out:
                low = steps_before(origin - corner, window.dilation, window.taps)
                count = steps_before(border.shape - corner, window.dilation, window.taps) - low
            wanted = n < end and not (repairing and volume(count) == volume(window.taps))
            if not has_teams and not wanted:  # nor are those that follow, up to the row's end
                reach = (window.taps[-1] - 1) * window.dilation[-1]
                inner_ones = divide(border.shape[-1] - 1 - reach - corner[-1], window.stride[-1])
                begin += min(inner_ones, window.outputs[-1] - 1 - position[-1])

            total, lines, length = empty(), replace(count, inner, 1), count[inner]
            for line in rolled(volume(lines) if wanted else 0):
                start = low + unravel(line, lines)
                for batch in rolled(member, length, team * BATCH):
                    subtotal = empty()
                    for t in rolled(batch, min(length, batch + team * BATCH), team):
                        tap = start + along * t
                        value = read_tap((source, border, corner, window.dilation), tap)
                        entry = read_entry(own, tap + position * window.varies)
                        if counts(entry):
                            subtotal = include(subtotal, value, entry)
                    total = merge(total, subtotal)

            total = team_total(item, total, team, partials)
            if wanted and member == 0:
                write(target, position, total, 1)

    return window_in_teams
