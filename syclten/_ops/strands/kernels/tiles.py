"""Moves a bundle's samples between an array and a tile, where each lane or item has a strand."""

from typing import NamedTuple

from syclten._core.access import ArrayArguments, ArraySpec, SourceSpec, TargetSpec
from syclten._core.dtypes import DType
from syclten._device.access import fetcher, prefetcher, writer
from syclten._device.language import (
    Index,
    Item,
    Kernel,
    Memory,
    PacketType,
    await_copies,
    batched,
    device_func,
    divide,
    group_barrier,
    joined,
    load,
    moved,
    replace,
    rolled,
    splat,
    store,
    uniform,
    unravel,
)
from syclten._ops.strands.specs import RUN, Bundles, Staging
from syclten._ops.window.boxes.kernels.transposes import lanes_to_rows, rows_to_lanes
from syclten._ops.window.boxes.specs import segment_lanes


class Places(NamedTuple):
    """Sample `t` of a work-item's strands lies in a tile at `worker * item + t * sample`."""

    item: int
    sample: int


def places(staging: Staging) -> Places:
    has_rows = staging.is_turned and not staging.transposes
    return Places(staging.pitch, 1) if has_rows else Places(1, staging.width)


def bundle_finder(staging: Staging, dtype: DType) -> Kernel:
    """(number, bundles, tile, samples, rows) -> its index at time 0, and its count of strands."""
    width, lanes, is_turned = staging.width, staging.lanes, staging.is_turned
    packet, has_lanes, pitch = PacketType(dtype, lanes), lanes > 1, staging.pitch

    @device_func
    def find(
        number: int, bundles: Bundles, tile: Memory, samples: int, rows: Memory
    ) -> tuple[Index, int]:
        cell = unravel(number, bundles.grid)
        first = cell[-1] * width
        strands = min(width, bundles.shape[-1] - first)
        if has_lanes and strands < width:  # what spare lanes happen to hold may be slow to compute
            for at in rolled(0, lanes * (pitch if is_turned else samples), lanes):
                store(rows if is_turned else tile, at, splat(packet, 0))
        corner = joined(replace(cell, -1, 0), uniform(1, 0))
        return replace(corner, -2 if is_turned else -1, first), strands

    return find


def _block_mover(staging: Staging, move_run: Kernel, move_one: Kernel) -> Kernel:
    """Rows along the last axis. A GPU's neighbouring work-items take neighbours."""
    is_turned, pitch, is_alone = staging.is_turned, staging.pitch, staging.items == 1
    across = min(staging.items, staging.length if is_turned else staging.width)
    down = staging.items // across

    @device_func
    def move(
        array: ArrayArguments,
        corner: Index,
        strands: int,
        count: int,
        local: Memory,
        worker: int,
        ahead: int,
    ) -> None:
        rows, columns = (strands, count) if is_turned else (count, strands)
        if is_alone:
            whole = columns - columns % RUN
            for y in rolled(rows):
                for x in rolled(0, whole, RUN):
                    move_run(array, moved(corner, y, x), local, y * pitch + x, ahead)
                for x in rolled(whole, columns):
                    move_one(array, moved(corner, y, x), local, y * pitch + x)
        elif worker % across < columns:
            top, x = divide(worker, across), worker % across
            for turn in batched(divide(rows - top + down - 1, down)):
                y = top + turn * down
                move_one(array, moved(corner, y, x), local, y * pitch + x)

    return move


def advancer(staging: Staging) -> Kernel:
    """(index, samples) -> the index that much later."""
    if staging.is_turned:
        return device_func(lambda index, samples: moved(index, samples))
    return device_func(lambda index, samples: moved(index, samples, 0))


def filler(staging: Staging, spec: SourceSpec, dtype: DType) -> Kernel:
    """Only a CPU's tile may be longer than the staging. `ahead` samples on, the next one begins."""
    fetch_run, fetch_one = (fetcher(spec, PacketType(dtype, lanes)) for lanes in (RUN, 1))
    ask_for, later = prefetcher(spec), advancer(staging)

    @device_func
    def fetch_and_ask(
        source: ArrayArguments, index: Index, local: Memory, at: int, ahead: int
    ) -> None:
        ask_for(source, later(index, ahead))
        fetch_run(source, index, local, at)

    move, packet = _block_mover(staging, fetch_and_ask, fetch_one), PacketType(dtype, staging.lanes)
    transposes, length, pitch = staging.transposes, staging.length, staging.pitch
    segment = segment_lanes(dtype, staging.lanes)

    @device_func
    def fill(
        item: Item,
        source: ArrayArguments,
        corner: Index,
        strands: int,
        count: int,
        tile: Memory,
        rows: Memory,
        ahead: int,
    ) -> None:
        if transposes:
            for first in rolled(0, count, length):
                some = min(length, count - first)
                move(source, later(corner, first), strands, some, rows, 0, ahead)
                for t in rolled(0, some, segment):
                    rows_to_lanes(packet, rows, t, pitch, tile, first + t)
        else:
            move(source, corner, strands, count, tile, item.get_local_id(0), ahead)
            await_copies()
            group_barrier(item.get_group())

    return fill


def drainer(staging: Staging, spec: TargetSpec, dtype: DType, result: DType) -> Kernel:
    """The reverse. Values are rounded to `result`."""
    write_run, write_one = (writer(spec, result, lanes) for lanes in (RUN, 1))
    run, scalar, later = PacketType(dtype, RUN), PacketType(dtype), advancer(staging)
    ask_for = prefetcher(spec) if isinstance(spec, ArraySpec) else device_func(lambda x, at: None)

    @device_func
    def put_run(target: ArrayArguments, index: Index, local: Memory, at: int, ahead: int) -> None:
        ask_for(target, later(index, ahead))
        write_run(target, index, load(run, local, at), RUN)

    @device_func
    def put_one(target: ArrayArguments, index: Index, local: Memory, at: int) -> None:
        write_one(target, index, load(scalar, local, at), 1)

    move = _block_mover(staging, put_run, put_one)
    transposes, length, pitch = staging.transposes, staging.length, staging.pitch
    packet, segment = PacketType(dtype, staging.lanes), segment_lanes(dtype, staging.lanes)

    @device_func
    def drain(
        item: Item,
        target: ArrayArguments,
        corner: Index,
        strands: int,
        count: int,
        tile: Memory,
        rows: Memory,
        ahead: int,
    ) -> None:
        if transposes:
            for first in rolled(0, count, length):
                some = min(length, count - first)
                for t in rolled(0, some, segment):
                    lanes_to_rows(packet, rows, t, pitch, tile, first + t)
                move(target, later(corner, first), strands, some, rows, 0, ahead)
        else:
            group_barrier(item.get_group())
            move(target, corner, strands, count, tile, item.get_local_id(0), ahead)

    return drain
