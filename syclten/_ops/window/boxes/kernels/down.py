"""Boxes along y, straight from the source, with a column for each lane or work-item."""

from typing import Any

from syclten._core.access import ArrayArguments, Border
from syclten._device.access import prefetcher, reader, writer
from syclten._device.language import (
    Index,
    Item,
    Kernel,
    Memory,
    Packet,
    PacketType,
    clip,
    constant,
    device_func,
    group_barrier,
    integer,
    kernel,
    load,
    moved,
    replace,
    rolled,
    splat,
    store,
    unravel,
)
from syclten._ops.window.boxes.kernels.sweep import box_body, packet_of, sweeper
from syclten._ops.window.boxes.specs import BoxSpec, Gap, totals_spec
from syclten._ops.window.kernels.row_buffer import INT64, position
from syclten._ops.window.specs import Window

PREFETCH_PACKETS = 2


def column_reader(spec: BoxSpec) -> Kernel:
    """A column begins with the source, its border, a list of rows, and an index into that list."""
    packet, ahead = packet_of(spec), PREFETCH_PACKETS * spec.schedule.lanes
    read, ask_for = reader(spec.operands.source, packet), prefetcher(spec.operands.source)
    prefetches = spec.schedule.prefetch

    @device_func
    def read_down(column: Any, n: int) -> Packet:
        source, border, rows, top = column[0]
        y = integer(load(INT64, rows, top[-2] + n))
        if prefetches:
            ask_for(source, moved(replace(top, -2, y), ahead))
        return read(source, replace(top, -2, y)) if y >= 0 else constant(packet, border.fill)

    return read_down


def boxes_down(spec: BoxSpec) -> Kernel:
    """With a gap, a tile is one block high."""
    lanes, items, most = spec.schedule.lanes, spec.schedule.items, spec.schedule.block
    operands = spec.operands
    write, empty = writer(operands.target, operands.result, lanes), box_body(spec).empty
    read, has_gap = reader(operands.source, packet_of(spec)), spec.has_gap
    read_gap = reader(totals_spec(spec.body), PacketType(spec.body.total, lanes))

    @device_func
    def put(column: Any, r: int, result: Packet) -> None:
        _, target, first, height = column
        if r < height:
            write(target, moved(first, r, 0), result, lanes)

    # A GPU would wait for each load that follows a test, so its inner tiles do without the list.
    sweep, skips_list = sweeper(spec, column_reader(spec), put), items > 1
    sweep_inside = sweeper(spec, device_func(lambda x, n: read(x[0][0], moved(x[0][1], n, 0))), put)

    @kernel
    def sweep_boxes_down(
        item: Item,
        source: ArrayArguments,
        border: Border,
        own: Any,
        target: ArrayArguments,
        window: Window,
        tiles: Index,
        shape: Index,
        rows: Memory,
        gap: Gap,
    ) -> None:
        group, worker = item.get_group(), item.get_local_id(0)
        tile = unravel(group.get_group_id(0), tiles)
        corner, taps, skipped = tile * shape, window.taps[-2], gap.length if has_gap else 0
        size, top = clip(window.outputs - corner, 0, shape), corner[-2] + window.origin[-2]
        is_inside = skips_list and 0 <= top <= border.shape[-2] - (shape[-2] + taps + skipped)
        for n in rolled(worker, 0 if is_inside else shape[-2] + taps, items):
            y = top + n + skipped * (n >= taps)
            store(rows, n, splat(INT64, position(y, border.shape[-2], border.boundaries[-2])))
        group_barrier(group)

        count, shared = min(most, taps), empty()
        for y in rolled(0, size[-2], count):
            for x in rolled(corner[-1] + worker * lanes, corner[-1] + size[-1], items * lanes):
                first = replace(moved(corner, y, 0), -1, min(x, window.outputs[-1] - lanes))
                if has_gap:
                    shared = read_gap(gap.totals, replace(first, -2, tile[-2]))
                height = size[-2] - y
                if skips_list and is_inside:
                    inner = (source, replace(first, -2, top + y)), target, first, height
                    sweep_inside(inner, own, count, taps, taps + skipped, shared)
                else:
                    column = (source, border, rows, replace(first, -2, y)), target, first, height
                    sweep(column, own, min(count, height), taps, taps, shared)

    return sweep_boxes_down
