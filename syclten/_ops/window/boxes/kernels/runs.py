"""The totals of runs of elements, one packet of them to a work-item."""

from typing import Any

from syclten._core.access import ArrayArguments, ArraySpec, Border
from syclten._core.boundaries import WRAP
from syclten._device.access import reader, writer
from syclten._device.factories import factory
from syclten._device.language import (
    Index,
    Item,
    Kernel,
    Packet,
    PacketType,
    batched,
    constant,
    device_func,
    divide,
    kernel,
    replace,
    rolled,
    unravel,
    volume,
)
from syclten._ops.window.boxes.specs import Run, RunSpec, Share, totals_spec
from syclten._ops.window.kernels.bodies import BoxBody
from syclten._ops.window.kernels.row_buffer import position


def _adder_of_totals(spec: RunSpec, body: BoxBody) -> Kernel:
    read, axis = reader(spec.source, PacketType(spec.body.total)), spec.axis
    empty, merge = body.empty, body.merge

    @device_func
    def total_of(source: Any, border: Border, own: Any, first: Index, run: Run) -> Packet:
        total = empty()
        for n in batched(run.count):
            total = merge(total, read(source, replace(first, axis, first[axis] + n * run.step)))
        return total

    return total_of


def _adder_of_values(spec: RunSpec, body: BoxBody) -> Kernel:
    """Along x, the lanes share a run. Otherwise each has its own."""
    packet, wide = PacketType(spec.values, spec.across), PacketType(spec.values, spec.lanes)
    read, read_wide, axis = reader(spec.source, packet), reader(spec.source, wide), spec.axis
    empty, include, merge, _, _ = body
    wide_empty, wide_include, _, _, _ = factory(spec.body.factory)(spec.body, wide)
    depth = spec.lanes // spec.across
    shares_lanes = depth > 1

    @device_func
    def total_of(source: Any, border: Border, own: Any, first: Index, run: Run) -> Packet:
        start, length, total, totals = first[axis], border.shape[axis], empty(), wide_empty()
        packets, boundary = 0, border.boundaries[axis]
        low, high = (
            position(start, length, boundary),
            position(start + run.count - 1, length, boundary),
        )
        if high < low and boundary != WRAP:  # a reflection has the same total
            low, high = high, low
        if low >= 0 and high - low == run.count - 1:
            start, packets = low, divide(run.count, depth)
        for n in batched(packets):
            value = read_wide(source, replace(first, axis, start + n * depth))
            totals = wide_include(totals, value, own)
        if shares_lanes:
            for lane in rolled(depth):
                total = merge(total, totals[lane])
        else:
            total = totals
        for n in rolled(packets * depth, run.count):
            i = position(start + n, length, boundary)
            value = read(source, replace(first, axis, max(0, i)))
            total = include(total, value if i >= 0 else constant(packet, border.fill), own)
        return total

    return total_of


def run_totals(spec: RunSpec) -> Kernel:
    axis, lanes, items = spec.axis, spec.across, spec.items
    body = factory(spec.body.factory)(spec.body, PacketType(spec.values, lanes))
    total_of = (_adder_of_totals if spec.reads_totals else _adder_of_values)(spec, body)
    broadcast = ArraySpec(spec.body.total, step=None)
    read_earlier = reader(broadcast, PacketType(spec.body.total, lanes))
    write = writer(totals_spec(spec.body), spec.body.total, lanes)
    merge, repeat = body.merge, body.repeat

    @kernel
    def total_runs(
        item: Item,
        source: ArrayArguments,
        border: Border,
        own: Any,
        target: ArrayArguments,
        run: Run,
        share: Share,
        earlier: ArrayArguments,
        adds_earlier: int,
    ) -> None:
        start = item.get_group().get_group_id(0) * items * share.turns
        stop = min(start + items * share.turns, volume(share.grid))
        for number in rolled(start + item.get_local_id(0), stop, items):
            index = unravel(number, share.grid)
            index = replace(index, -1, min(index[-1] * lanes, share.shape[-1] - lanes))
            first = replace(index, axis, run.first + index[axis] * run.hop)
            total = repeat(total_of(source, border, own, first, run), run.times)
            if adds_earlier:
                total = merge(total, read_earlier(earlier, index))
            write(target, index, total, lanes)

    return total_runs
