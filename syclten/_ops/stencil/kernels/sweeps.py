"""Runs a stencil over its outputs: from staged tiles, or straight from padded arrays."""

from typing import Any

from syclten._core.launches import Local, Pointer
from syclten._device.access import prefetcher, reader, writer
from syclten._device.language import (
    Index,
    Item,
    Kernel,
    PacketType,
    await_copies,
    clip,
    device_func,
    divide,
    dot,
    group_barrier,
    in_32_bits,
    kernel,
    moved,
    registers,
    replace,
    rolled,
    uniform,
    unravel,
    unrolled,
    volume,
)
from syclten._ops.stencil.kernels.application import computer
from syclten._ops.stencil.specs import Computation, Grid, Reach, TiledSpec, UntiledSpec
from syclten._ops.window.kernels.staging import stager


def _ends(computation: Computation) -> tuple[Kernel, Kernel]:
    """What reads the elements, and what writes the results."""
    read = reader(computation.elements, PacketType(computation.elements.dtype))
    return read, writer(computation.target, computation.results, computation.lanes)


def _tile_stager(spec: TiledSpec, last: int) -> Kernel:
    """For the sources up to the `last`."""
    source, tiles, rank = spec.sources.inputs[last], spec.tiles, spec.computation.rank
    lanes = spec.computation.lanes if source.contiguous else 1
    packet, by_rows = PacketType(spec.computation.recipe.windows[last], lanes), tiles.items[1] == 1
    stage = stager(source, packet, False, rank, tiles.pitch, tiles.items, by_rows)
    has_earlier = last > 0
    stage_earlier: Kernel = has_earlier and _tile_stager(spec, last - 1)

    @device_func
    def stage_all(
        sources: Any, borders: Any, box: tuple[Index, Index], memories: Any, plane: int, worker: int
    ) -> None:
        if has_earlier:
            stage_earlier(sources, borders, box, memories, plane, worker)
        ones = uniform(rank, 1)
        stage(sources[last], borders[last], box[0], ones, box[1], memories[last], plane, worker)

    return stage_all


def _sweeper(spec: TiledSpec, is_staged: bool) -> Kernel:
    """Computes a box whose first window lies at `first`, with these distances along z and y."""
    computation, channels, (_, items_y, items_x) = spec.computation, spec.channels, spec.tiles.items
    compute = computer(computation, Local(0) if is_staged else Pointer(0, 0))
    rows, lanes, rank = (
        spec.tiles.rows,
        computation.lanes,
        computation.window_rank,
    )
    write, packet = _ends(computation)[1], PacketType(computation.results, lanes)
    ask_for, prefetches = prefetcher(spec.sources), spec.tiles.prefetch and is_staged
    along_z, along_y, along_x = (-1 if n is None else n for n in spec.dimensions)

    @device_func
    def with_step(steps: Index, dimension: int, step: int) -> Index:
        return replace(steps, dimension, step) if dimension >= 0 else steps

    @device_func
    def sweep(
        common: Any, memories: Any, first: int, plane: int, pitch: int, corner: Index, size: Index
    ) -> None:
        sources, target, reach, elements, worker = common
        steps = with_step(with_step(uniform(rank, 0), along_z, plane), along_y, pitch)
        steps, results = with_step(steps, along_x, channels), registers(packet, rows)
        for z in rolled(size[-3]):
            for top in rolled(divide(worker, items_x) * rows, size[-2], items_y * rows):
                y = min(top, size[-2] - rows) if rows > 1 else top
                for left in rolled(worker % items_x * lanes, size[-1], items_x * lanes):
                    x = min(left, size[-1] - lanes) if lanes > 1 else left
                    if prefetches:  # for the next tile
                        ask_for(sources, moved(corner, z, y + 1, x + size[-1]))
                    for r in unrolled(rows):
                        centre = first + z * plane + (y + r) * pitch + x
                        results[r] = compute(memories, centre, steps, reach, elements)
                    for r in unrolled(rows):
                        write(target, moved(corner, z, y + r, x), results[r], lanes)

    return sweep


def _pointers(last: int) -> Kernel:
    """Those of the arrays up to the `last`."""
    if not last:
        return device_func(lambda arrays: (arrays[0].data,))
    earlier = _pointers(last - 1)
    return device_func(lambda arrays: earlier(arrays) + (arrays[last].data,))  # noqa: RUF005


def _tile_computer(spec: TiledSpec) -> Kernel:
    """A tile that is less than a register block moves back over its neighbours."""
    pitch, rows, lanes = spec.tiles.pitch, spec.tiles.rows, spec.computation.lanes
    stage, sweep = _tile_stager(spec, len(spec.sources.inputs) - 1), _sweeper(spec, True)

    @device_func
    def compute_tile(
        item: Item, common: Any, borders: Any, grid: Grid, tiles: Any, corner: Index, stop: Index
    ) -> None:
        block = moved(corner * 0 + 1, rows - 1, lanes - 1)
        size = in_32_bits(clip(stop - corner, block, grid.tile))
        corner, extent = clip(corner, 0, grid.outputs - block), in_32_bits(size + grid.halo)
        plane = in_32_bits(extent[-2] * pitch)
        stage(common[0], borders, (corner - grid.before, extent), tiles, plane, common[-1])
        await_copies()
        group_barrier(item.get_group())
        first = grid.before[-3] * plane + grid.before[-2] * pitch + grid.before[-1]
        sweep(common, tiles, in_32_bits(first), plane, pitch, corner, size)

    return compute_tile


def tiled(spec: TiledSpec) -> Kernel:
    lanes, rank, read = spec.computation.lanes, spec.computation.rank, _ends(spec.computation)[0]
    compute_tile, edges_only = _tile_computer(spec), spec.tiles.edges_only
    memories_of = _pointers(len(spec.sources.inputs) - 1)
    sweep_arrays: Kernel = edges_only and _sweeper(spec, False)

    @kernel
    def stencil_in_tiles(
        item: Item,
        sources: Any,
        borders: Any,
        arrays: Any,
        target: Any,
        reach: Reach,
        grid: Grid,
        tiles: Any,
    ) -> None:
        common = sources, target, reach, read(arrays, uniform(1, 0)), item.get_local_id(0)
        start = unravel(item.get_group().get_group_id(0), grid.boxes) * grid.box
        stop = clip(start + grid.box, 0, grid.outputs)
        if not edges_only:
            compute_tile(item, common, borders, grid, tiles, start, stop)
            return
        low = clip(grid.before, start, stop)
        high = clip(grid.outputs + grid.before - grid.halo, low, stop)
        if volume(high - low) and high[-1] - low[-1] >= lanes:
            strides, memories = sources[0].strides, memories_of(sources)
            first = dot(low, replace(strides, -1, 1))
            sweep_arrays(common, memories, first, strides[-3], strides[-2], low, high - low)
        else:
            low = high = start

        # Peel a layer off each of the box's six sides.
        for side in rolled(6):
            axis, begin, end = rank - 3 + (side >> 1), start, stop
            if side & 1:
                begin, stop = replace(start, axis, high[axis]), replace(stop, axis, high[axis])
            else:
                end, start = replace(stop, axis, low[axis]), replace(start, axis, low[axis])
            counts = divide(end - begin + grid.tile - 1, grid.tile)
            for n in rolled(volume(counts)):
                corner = begin + unravel(n, counts) * grid.tile
                compute_tile(item, common, borders, grid, tiles, corner, end)

    return stencil_in_tiles


def untiled(spec: UntiledSpec) -> Kernel:
    computation, items, lanes = spec.computation, spec.items, spec.computation.lanes
    compute = computer(computation, Pointer(0, 0))
    read, write = _ends(computation)

    @kernel
    def stencil_of_padded(
        item: Item,
        memories: Any,
        strides: Index,
        steps: Index,
        arrays: Any,
        target: Any,
        reach: Reach,
        packets: Index,
        width: int,
        share: int,
    ) -> None:
        begin, elements = item.get_group().get_group_id(0) * share, read(arrays, uniform(1, 0))
        for n in rolled(begin + item.get_local_id(0), min(begin + share, volume(packets)), items):
            index = unravel(n, packets)
            index = replace(index, -1, min(index[-1] * lanes, width - lanes))
            results = compute(memories, dot(index, strides), steps, reach, elements)
            write(target, index, results, lanes)

    return stencil_of_padded
