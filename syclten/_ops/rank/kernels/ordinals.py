"""Any rank of any footprint, at a cost that follows its side.

A tile is sorted once, which gives each cell an ordinal. A window slides along and counts its cells
below a pivot, which only those at the ends of its lines can change. From the pivot, the result is a
short walk through the sorted cells (Weiss, "Fast isotropic median filtering", 2025).
"""

from syclten._core.access import ArrayArguments, Border
from syclten._device.access import writer
from syclten._device.borders import border_reader
from syclten._device.language import (
    Index,
    Item,
    Kernel,
    Memory,
    Packet,
    PacketType,
    clip,
    convert,
    device_func,
    divide,
    dot,
    group_barrier,
    in_32_bits,
    integer,
    kernel,
    load,
    moved,
    replace,
    rolled,
    splat,
    store,
    uniform,
    unravel,
    unrolled,
    volume,
)
from syclten._ops.rank.kernels.keys import key_dtype, key_of, value_of
from syclten._ops.rank.kernels.tile_sort import tile_sorter
from syclten._ops.rank.specs import CHUNK, OrdinalSpec, Slider, Workspace
from syclten._ops.window.kernels.footprints import line_reader
from syclten._ops.window.specs import Window

BYTE, INT32 = PacketType("u1"), PacketType("i4")


def _key_stager(spec: OrdinalSpec) -> Kernel:
    operands, items = spec.operands, spec.items
    read = border_reader(operands.source, PacketType(operands.working), False, operands.rank)

    @device_func
    def stage_keys(
        source: ArrayArguments,
        border: Border,
        start: Index,
        extent: Index,
        keys: Memory,
        base: int,
        worker: int,
    ) -> None:
        stretch = extent[-1] if items == 1 else 1
        for cell in rolled(worker * stretch, volume(extent), items * stretch):
            first = start + unravel(cell, extent)
            for x in rolled(stretch):
                store(keys, base + cell + x, key_of(read(source, border, moved(first, x))))

    return stage_keys


def _footprint_marker(spec: OrdinalSpec) -> Kernel:
    read_line, items = line_reader(spec.operands.rank), spec.items

    @device_func
    def mark_footprint(
        item: Item, own: Slider, strides: Index, span: int, memory: Workspace, base: int, ends: int
    ) -> None:
        worker, step = item.get_local_id(0), strides[own.axis]
        for distance in rolled(worker, span + 1, items):
            store(memory.members, base + distance, splat(BYTE, 0))
        group_barrier(item.get_group())
        for n in rolled(worker, own.lines, items):
            length, tap = read_line(own, n)
            first = dot(tap, strides)
            store(memory.ends, ends + 2 * n, splat(INT32, first))
            store(memory.ends, ends + 2 * n + 1, splat(INT32, first + length * step))
            for distance in rolled(first, first + length * step, step):
                store(memory.members, base + distance, splat(BYTE, 1))

    return mark_footprint


def _walker(place: PacketType, lanes: int) -> Kernel:
    @device_func
    def is_member(memory: Workspace, view: tuple[int, int, int, int], ordinal: int) -> int:
        order, base, corner, span = view
        distance = in_32_bits(integer(load(place, memory.places, order + ordinal)) - corner)
        return integer(load(BYTE, memory.members, base + min(distance, span)))

    @device_func
    def walk(memory: Workspace, view: tuple[int, int, int, int], rank: int, kept: int) -> int:
        """The result's ordinal. The start of its chunk becomes the pivot that is `kept`."""
        pivot = integer(load(place, memory.counters, kept))
        below = integer(load(place, memory.counters, kept + lanes))
        while below > rank:
            pivot -= CHUNK
            for i in unrolled(CHUNK):
                below -= is_member(memory, view, pivot + i)
        while True:
            found, through = pivot, below
            for i in unrolled(CHUNK):
                through += is_member(memory, view, pivot + i)
                found += through <= rank
            if through > rank:
                store(memory.counters, kept, splat(place, pivot))
                store(memory.counters, kept + lanes, splat(place, below))
                return found
            pivot, below = pivot + CHUNK, through

    return walk


def by_ordinals(spec: OrdinalSpec) -> Kernel:
    operands, lanes, items, is_local = spec.operands, spec.lanes, spec.items, spec.is_local
    value, key = PacketType(operands.working), PacketType(key_dtype(operands.working))
    place, places, rank = PacketType(spec.place), PacketType(spec.place, lanes), operands.rank
    stage_keys, sort_tile = _key_stager(spec), tile_sorter(spec)
    mark_footprint, walk = _footprint_marker(spec), _walker(place, lanes)
    write = writer(operands.target, operands.result, 1)

    @device_func
    def is_below(memory: Workspace, at: int, pivots: Packet) -> Packet:
        return convert(places, load(places, memory.places, at) < pivots)

    @device_func
    def line_ends(memory: Workspace, at: int) -> tuple[int, int]:
        return integer(load(INT32, memory.ends, at)), integer(load(INT32, memory.ends, at + 1))

    @kernel
    def select_by_ordinals(
        item: Item,
        source: ArrayArguments,
        border: Border,
        own: Slider,
        target: ArrayArguments,
        window: Window,
        tiles: Index,
        shape: Index,
        memory: Workspace,
    ) -> None:
        group, worker, ones = item.get_group(), item.get_local_id(0), uniform(rank, 1)
        share = 0 if is_local else group.get_group_id(0)
        base, ends, kept = share * memory.room, share * 2 * own.lines, worker * 2 * lanes
        hop = replace(replace(ones, -1, lanes), own.axis, own.run)

        for tile in rolled(group.get_group_id(0), volume(tiles), memory.groups):
            corner = unravel(tile, tiles) * shape
            size = clip(window.outputs - corner, 0, shape)
            extent, strides, cells = size + window.taps - 1, ones, 1
            for n in unrolled(rank):
                strides, cells = replace(strides, rank - 1 - n, cells), cells * extent[rank - 1 - n]
            span, step = dot(window.taps - 1, strides) + 1, strides[own.axis]
            stage_keys(source, border, corner + window.origin, extent, memory.keys, base, worker)
            mark_footprint(item, own, strides, span, memory, base, ends)
            order, ordinals = sort_tile(item, memory, base, cells)
            for n in rolled(worker, CHUNK, items):
                store(memory.places, order + cells + n, splat(place, -1))  # in no window
            group_barrier(group)

            runs = divide(size + hop - 1, hop)
            for run in rolled(worker, volume(runs), items):
                first = unravel(run, runs) * hop
                at, counts = dot(first, strides), splat(places, 0)
                pivots = splat(places, divide(cells * own.rank, own.taps) & -CHUNK)
                for n in rolled(own.lines):
                    start, stop = line_ends(memory, ends + 2 * n)
                    for distance in rolled(start, stop, step):
                        counts += is_below(memory, ordinals + at + distance, pivots)

                for turn in rolled(min(own.run, size[own.axis] - first[own.axis])):
                    if turn:
                        for n in rolled(own.lines):
                            start, stop = line_ends(memory, ends + 2 * n)
                            counts += is_below(memory, ordinals + at + stop, pivots)
                            counts -= is_below(memory, ordinals + at + start, pivots)
                        at += step
                    output = corner + replace(first, own.axis, first[own.axis] + turn)
                    # The sort is done with its counters, and lanes are quicker to reach there.
                    store(memory.counters, kept, pivots)
                    store(memory.counters, kept + lanes, counts)
                    for lane in rolled(min(lanes, size[-1] - first[-1])):
                        found = walk(memory, (order, base, at + lane, span), own.rank, kept + lane)
                        cell = integer(load(place, memory.places, order + found))
                        result = value_of(value, load(key, memory.keys, base + cell))
                        write(target, moved(output, lane), result, 1)
                    pivots = load(places, memory.counters, kept)
                    counts = load(places, memory.counters, kept + lanes)
            group_barrier(group)

    return select_by_ordinals
