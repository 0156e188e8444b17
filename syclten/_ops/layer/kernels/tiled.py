"""A layer as a product whose patches stay in a staged tile, where a table finds their terms.

The weights come straight from a copy that lists them as the register blocks take them.
"""

from syclten._core.access import ArrayArguments
from syclten._core.dtypes import working
from syclten._device.access import writer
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
    fma,
    group_barrier,
    in_32_bits,
    integer,
    kernel,
    load,
    moved,
    registers,
    replace,
    rolled,
    splat,
    store,
    uniform,
    unravel,
    unravel_by,
    unrolled,
    volume,
)
from syclten._ops.layer.kernels.staging import DISTANCE, chunk_stager, list_distances
from syclten._ops.layer.specs import TEAM, Geometry, TiledSpec, Tiles, Workspace

Size = tuple[int, int]
"""The rows and columns of outputs in a tile."""


def _slot_finder(spec: TiledSpec) -> Kernel:
    """A slot's row and column, and whether it holds any output."""
    lanes = spec.blocking.position_lanes

    @device_func
    def find_slot(slot: int, tiles: Tiles, size: Size) -> tuple[int, int, bool]:
        place = unravel_by(slot, tiles.slots)
        y, x = place[0], place[1] * lanes
        is_live = y < size[0] and x < size[1]
        return y, max(0, min(x, size[1] - lanes)) if lanes > 1 else x, is_live

    return find_slot


def _block_multiplier(spec: TiledSpec) -> Kernel:
    blocking, dtype = spec.blocking, working(spec.result)
    positions, filters, channels = blocking.positions, blocking.filters, blocking.channels
    packet, filter_lanes = PacketType(dtype, blocking.lanes), channels // filters
    staged, weight = PacketType(dtype, blocking.position_lanes), PacketType(dtype, filter_lanes)
    has_teams, find_slot, lanes = blocking.items > 1, _slot_finder(spec), spec.staged_lanes
    holds_values, turns = blocking.along_x, batched if has_teams else rolled

    @device_func
    def multiply_block(
        sums: Memory,
        slot: int,
        tiles: Tiles,
        size: Size,
        workspace: Workspace,
        weights: Memory,
        first: int,
        terms: int,
    ) -> None:
        places = registers(DISTANCE, positions)
        for r in unrolled(0 if has_teams else positions):
            y, x, _ = find_slot(slot + r, tiles, size)
            places[r] = splat(DISTANCE, y * tiles.cells.shape[-1] * lanes + x)
        values, factors = registers(packet, positions), registers(packet, filters)
        for term in turns(terms):
            distance = in_32_bits(integer(load(DISTANCE, workspace.distances, term)))
            for r in unrolled(positions):
                place = slot + r * TEAM if has_teams else in_32_bits(integer(places[r]))
                values[r] = splat(packet, load(staged, workspace.tile, distance + place))
            for q in unrolled(filters):
                at = (first + term) * channels + q * filter_lanes
                factors[q] = splat(packet, load(weight, weights, at, True))
            for n in unrolled(positions * filters):  # in the order that frees registers soonest
                r = n % positions if holds_values else n // filters
                q = n // positions if holds_values else n % filters
                sums[r * filters + q] = fma(values[r], factors[q], sums[r * filters + q])

    return multiply_block


def _block_writer(spec: TiledSpec) -> Kernel:
    blocking, find_slot = spec.blocking, _slot_finder(spec)
    positions, filters, lanes = blocking.positions, blocking.filters, blocking.lanes
    write, along_x = writer(spec.target, spec.result, lanes), blocking.along_x
    gap = TEAM if blocking.items > 1 else 1

    @device_func
    def write_block(
        target: ArrayArguments,
        corner: Index,
        channel: int,
        slot: int,
        tiles: Tiles,
        size: Size,
        sums: Memory,
    ) -> None:
        for r in unrolled(positions):
            y, x, is_live = find_slot(slot + r * gap, tiles, size)
            z, row, column = corner[2], corner[3] + y, corner[4] + x
            for q in unrolled(filters):
                own = channel + (q if along_x else q * lanes)
                if is_live and own < tiles.outputs:
                    if along_x:
                        index = moved(uniform(6, 0), corner[0], corner[1], own, z, row, column)
                    else:
                        index = moved(uniform(6, 0), corner[0], corner[1], z, row, column, own)
                    count = size[1] - x if along_x else tiles.outputs - own
                    write(target, index, sums[r * filters + q], count)

    return write_block


def tiled(spec: TiledSpec) -> Kernel:
    blocking, lanes = spec.blocking, spec.staged_lanes
    stage, multiply_block = chunk_stager(spec), _block_multiplier(spec)
    write_block, packet = _block_writer(spec), PacketType(working(spec.result), blocking.lanes)
    items, positions, channels = blocking.items, blocking.positions, blocking.channels
    count, has_teams, sum_lanes = positions * blocking.filters, items > 1, blocking.lanes

    @kernel
    def layer_in_tiles(
        item: Item,
        source: ArrayArguments,
        weights: Memory,
        target: ArrayArguments,
        geometry: Geometry,
        tiles: Tiles,
        workspace: Workspace,
    ) -> None:
        group, worker, ones = item.get_group(), item.get_local_id(0), uniform(6, 1)
        shape = moved(ones, tiles.height - 1, tiles.width - 1, tiles.blocks - 1)
        corner = unravel(group.get_group_id(0), tiles.grid) * shape
        size = (
            in_32_bits(min(tiles.height, geometry.outputs[1] - corner[3])),
            in_32_bits(min(tiles.width, geometry.outputs[2] - corner[4])),
        )
        start = moved(uniform(3, 0), corner[2], corner[3], corner[4]) * geometry.stride
        start = start - geometry.before
        origin = moved(ones * 0, corner[0], corner[1], 0, start[0], start[1], start[2])
        taps, all_blocks = volume(geometry.taps), divide(tiles.outputs + channels - 1, channels)
        pitch = tiles.cells.shape[-1] * lanes
        list_distances(geometry, tiles, pitch, workspace.distances, worker, items)

        # A GPU's work-item has one register block, and a CPU's takes all of them in turn.
        sums, above = registers(packet, count), divide(divide(worker, TEAM), tiles.blocks)
        mine = corner[5] + divide(worker, TEAM) - above * tiles.blocks
        slot = in_32_bits(above * TEAM * positions + worker % TEAM)
        for first in rolled(0, tiles.inputs, tiles.chunk):
            chunk = min(tiles.chunk, tiles.inputs - first)
            stage(source, replace(origin, 2, first), chunk, geometry, tiles, workspace.tile, worker)
            await_copies()
            group_barrier(group)
            before = (corner[1] * all_blocks * tiles.inputs + first) * taps
            if has_teams:
                if mine < all_blocks:
                    at = before + mine * tiles.inputs * taps
                    multiply_block(sums, slot, tiles, size, workspace, weights, at, chunk * taps)
                group_barrier(group)
                continue
            kept = 0
            for block in rolled(corner[5], min(corner[5] + tiles.blocks, all_blocks)):
                at = before + block * tiles.inputs * taps
                for slot in rolled(0, size[0] * tiles.slots.shape[1], positions):
                    for i in unrolled(count):
                        sums[i] = splat(packet, 0)
                    multiply_block(sums, slot, tiles, size, workspace, weights, at, chunk * taps)
                    if first:
                        for i in unrolled(count):
                            sums[i] += load(packet, workspace.totals, (kept + i) * sum_lanes)
                    if first + chunk < tiles.inputs:
                        for i in unrolled(count):
                            store(workspace.totals, (kept + i) * sum_lanes, sums[i])
                    else:
                        write_block(target, corner, block * channels, slot, tiles, size, sums)
                    kept += count
        if has_teams:
            write_block(target, corner, mine * channels, slot, tiles, size, sums)

    return layer_in_tiles
