"""Sweeps boxes along rows in local memory, and stores the results."""

from typing import Any

from syclten._core.access import ArrayArguments
from syclten._device.access import reader, writer
from syclten._device.language import (
    Index,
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
    moved,
    registers,
    replace,
    rolled,
    store,
    unrolled,
    with_lane,
)
from syclten._ops.window.boxes.kernels.sweep import box_body, packet_of, sweeper
from syclten._ops.window.boxes.kernels.transposes import lanes_to_rows, rows_to_lanes
from syclten._ops.window.boxes.specs import BoxSpec, Gap, Lines, segment_lanes, totals_spec
from syclten._ops.window.specs import Window


def row_sweeper(spec: BoxSpec) -> Kernel:
    """Builds (item, own, target, window, lines, rows, at, corner, size, gap).

    The first output is `corner`, and its first tap is `rows[at]`. With a gap, a piece is one block.
    """
    return _by_work_items(spec) if spec.schedule.items > 1 else _by_lanes(spec)


def _by_lanes(spec: BoxSpec) -> Kernel:
    """The lanes are either that many rows, or that many pieces of one."""
    packet, lanes, most = packet_of(spec), spec.schedule.lanes, spec.schedule.block
    segment, has_gap = segment_lanes(packet.element, lanes), spec.has_gap
    empty = box_body(spec).empty
    read_gap, write_rows = _gap_reader(spec), _row_writer(spec)
    read = device_func(lambda line, n: load(packet, line[0], line[1] + n * line[2]))
    put = device_func(lambda line, r, result: store(line[0], line[1] + r * line[2], result))
    sweep = sweeper(spec, read, put)

    @device_func
    def sweep_rows(
        item: Item,
        own: Any,
        target: ArrayArguments,
        window: Window,
        lines: Lines,
        rows: Memory,
        at: int,
        corner: Index,
        size: Index,
        gap: Gap,
    ) -> None:
        taps, step, is_one_row = window.taps[-1], window.dilation[-1], lines.pieces > 1
        length, distance = min(lines.length, size[-1]), lines.length if is_one_row else lines.pitch
        shared, reach = empty(), length + (taps - 1) * step
        for n in rolled(0, taps if has_gap else reach, segment):
            rows_to_lanes(packet, rows, at + n, distance, lines.transposed, n)
        if has_gap:
            for n in rolled(0, length, segment):
                rows_to_lanes(packet, rows, lines.tail + n, distance, lines.transposed, taps + n)
            for lane in rolled(divide(size[-1] + most - 1, most) if is_one_row else size[-2]):
                first = moved(corner, lane * most) if is_one_row else moved(corner, lane, 0)
                shared = with_lane(shared, lane, read_gap(gap, first))

        outputs, count = divide(length + step - 1, step), min(most, taps)
        for first_output in rolled(0, outputs, count):
            for channel in rolled(step):
                line = lines.transposed, (first_output * step + channel) * lanes, step * lanes
                sweep(line, own, min(count, outputs - first_output), taps, taps, shared)
        for n in rolled(0, length, segment):
            lanes_to_rows(packet, rows, at + n, distance, lines.transposed, n)
        write_rows(target, corner, size, rows, at, lines.pitch, 0)

    return sweep_rows


def _by_work_items(spec: BoxSpec) -> Kernel:
    """Each has one block of one channel. They change hands, so that neighbours store neighbours."""
    scalar, most, has_gap = packet_of(spec), spec.schedule.block, spec.has_gap
    read_gap, write_rows, empty = _gap_reader(spec), _row_writer(spec), box_body(spec).empty
    read = device_func(lambda line, n: load(scalar, line[0], line[2] + n * line[3]))

    @device_func
    def put(line: Any, r: int, result: Packet) -> None:
        line[1][r] = result

    sweep = sweeper(spec, read, put)

    @device_func
    def sweep_rows(
        item: Item,
        own: Any,
        target: ArrayArguments,
        window: Window,
        lines: Lines,
        rows: Memory,
        at: int,
        corner: Index,
        size: Index,
        gap: Gap,
    ) -> None:
        worker, taps, step = item.get_local_id(0), window.taps[-1], in_32_bits(window.dilation[-1])
        number = in_32_bits(divide(worker, step))
        y = in_32_bits(divide(number, in_32_bits(lines.pieces)))
        x = in_32_bits((number - y * lines.pieces) * lines.length + worker - number * step)
        results, is_live = registers(scalar, most), y < size[-2] and x < size[-1]
        start = in_32_bits(y * lines.pitch + x)
        if is_live:
            line = rows, results, start, step
            if has_gap:
                sweep(line, own, most, taps, lines.tail, read_gap(gap, moved(corner, y, x)))
            else:
                sweep(line, own, most, taps, taps, empty())
        group_barrier(item.get_group())
        if is_live:
            for r in unrolled(most):
                store(rows, start + r * step, results[r])
        group_barrier(item.get_group())
        write_rows(target, corner, size, rows, 0, lines.pitch, worker)

    return sweep_rows


def _gap_reader(spec: BoxSpec) -> Kernel:
    read, most = reader(totals_spec(spec.body), PacketType(spec.body.total)), spec.schedule.block

    @device_func
    def read_gap(gap: Gap, first_output: Index) -> Packet:
        return read(gap.totals, replace(first_output, -1, divide(first_output[-1], most)))

    return read_gap


def _row_writer(spec: BoxSpec) -> Kernel:
    lanes, items = spec.schedule.lanes, spec.schedule.items
    packet = packet_of(spec)
    write = writer(spec.operands.target, spec.operands.result, lanes)

    @device_func
    def write_rows(
        target: ArrayArguments,
        corner: Index,
        size: Index,
        values: Memory,
        at: int,
        pitch: int,
        worker: int,
    ) -> None:
        for y in rolled(size[-2]):
            for x in rolled(worker * lanes, size[-1], items * lanes):
                x = max(0, min(x, size[-1] - lanes))  # the last packet overlaps the one before
                value = load(packet, values, at + y * pitch + x)
                write(target, moved(corner, y, x), value, size[-1] - x)

    return write_rows
