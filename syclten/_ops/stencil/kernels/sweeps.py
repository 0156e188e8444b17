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
    replace,
    rolled,
    uniform,
    unravel,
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


def tiled(spec: TiledSpec) -> Kernel:
    computation, pitch, channels = spec.computation, spec.tiles.pitch, spec.channels
    lanes, window_rank = computation.lanes, computation.window_rank
    _, items_y, items_x = spec.tiles.items
    compute, (read, write) = computer(computation, Local(0)), _ends(computation)
    stage = _tile_stager(spec, len(spec.sources.inputs) - 1)
    ask_for, prefetches = prefetcher(spec.sources), spec.tiles.prefetch
    along_z, along_y, along_x = (-1 if n is None else n for n in spec.dimensions)

    @device_func
    def with_step(steps: Index, dimension: int, step: int) -> Index:
        return replace(steps, dimension, step) if dimension >= 0 else steps

    @kernel
    def stencil_in_tiles(
        item: Item,
        sources: Any,
        borders: Any,
        arrays: Any,
        target: Any,
        reach: Reach,
        grid: Grid,
        memories: Any,
    ) -> None:
        group, worker = item.get_group(), item.get_local_id(0)
        corner = unravel(group.get_group_id(0), grid.tiles) * grid.tile
        corner = replace(corner, -1, min(corner[-1], grid.outputs[-1] - lanes))
        size = in_32_bits(clip(grid.outputs - corner, 0, grid.tile))
        extent = in_32_bits(size + grid.halo)
        plane = in_32_bits(extent[-2] * pitch)
        stage(sources, borders, (corner - grid.before, extent), memories, plane, worker)
        elements = read(arrays, uniform(1, 0))
        await_copies()
        group_barrier(group)

        steps = with_step(uniform(window_rank, 0), along_z, plane)
        steps = with_step(with_step(steps, along_y, pitch), along_x, channels)
        first = in_32_bits(grid.before[-3] * plane + grid.before[-2] * pitch + grid.before[-1])
        ahead = unravel(group.get_group_id(0) + 1, grid.tiles) * grid.tile - grid.before + grid.halo
        for z in rolled(size[-3]):
            for y in rolled(divide(worker, items_x), size[-2], items_y):
                for start in rolled(worker % items_x * lanes, size[-1], items_x * lanes):
                    x = min(start, size[-1] - lanes) if lanes > 1 else start
                    if prefetches:
                        ask_for(sources, moved(ahead, z, y, x))
                    centre = first + z * plane + y * pitch + x
                    results = compute(memories, centre, steps, reach, elements)
                    write(target, moved(corner, z, y, x), results, lanes)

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
