"""Boxes along x, over rows that are staged in local memory."""

from typing import Any

from syclten._core.access import ArrayArguments, Border
from syclten._core.boundaries import CONSTANT
from syclten._device.access import fetcher
from syclten._device.boundaries import inward_by_pixels
from syclten._device.language import (
    Index,
    Item,
    Kernel,
    Memory,
    PacketType,
    await_copies,
    batched,
    clip,
    constant,
    device_func,
    divide,
    group_barrier,
    kernel,
    moved,
    replace,
    rolled,
    store,
    unravel,
)
from syclten._ops.window.boxes.kernels.lines import row_sweeper
from syclten._ops.window.boxes.kernels.sweep import packet_of
from syclten._ops.window.boxes.specs import BoxSpec, Gap, Lines
from syclten._ops.window.specs import Window


def _row_stager(spec: BoxSpec) -> Kernel:
    lanes, items = spec.schedule.lanes, spec.schedule.items
    scalar = PacketType(spec.operands.working)
    fetch, fetch_one = (fetcher(spec.operands.source, kind) for kind in (packet_of(spec), scalar))

    @device_func
    def stage_rows(
        source: ArrayArguments,
        border: Border,
        first: Index,
        size: tuple[int, int],
        rows: Memory,
        pitch: int,
        at: int,
        worker: int,
    ) -> None:
        (height, width), length, boundary = size, border.shape[-1], border.boundaries[-1]
        start = clip(-first[-1], 0, width)
        packets = divide(max(0, min(width, length - first[-1]) - start), lanes)
        for y in rolled(height):
            for turn in batched(divide(packets + items - 1 - worker, items)):
                x = start + (worker + turn * items) * lanes
                fetch(source, moved(first, y, x), rows, at + y * pitch + x)

        for n in rolled(worker, width - packets * lanes, items):
            x = n if n < start else n + packets * lanes
            twin = inward_by_pixels(first[-1] + x, length, border.channels, boundary)
            for y in rolled(height):
                cell = at + y * pitch + x
                if boundary != CONSTANT or twin == first[-1] + x:
                    fetch_one(source, replace(moved(first, y, 0), -1, twin), rows, cell)
                else:
                    store(rows, cell, constant(scalar, border.fill))

    return stage_rows


def boxes_along(spec: BoxSpec) -> Kernel:
    stage_rows, sweep_rows, has_gap = _row_stager(spec), row_sweeper(spec), spec.has_gap

    @kernel
    def sweep_boxes_along(
        item: Item,
        source: ArrayArguments,
        border: Border,
        own: Any,
        target: ArrayArguments,
        window: Window,
        tiles: Index,
        shape: Index,
        lines: Lines,
        rows: Memory,
        gap: Gap,
    ) -> None:
        group, worker, taps = item.get_group(), item.get_local_id(0), window.taps[-1]
        corner = unravel(group.get_group_id(0), tiles) * shape
        size, first = clip(window.outputs - corner, 0, shape), moved(corner, window.origin[-1])
        reach = size[-1] + (taps - 1) * window.dilation[-1]
        if has_gap:
            reach = min(reach, lines.tail)
            tail = moved(first, taps + gap.length)
            stage_rows(
                source, border, tail, (size[-2], size[-1]), rows, lines.pitch, lines.tail, worker
            )
        stage_rows(source, border, first, (size[-2], reach), rows, lines.pitch, 0, worker)
        await_copies()
        group_barrier(group)
        sweep_rows(item, own, target, window, lines, rows, 0, corner, size, gap)

    return sweep_boxes_along
