"""A layer as a product whose patches stay in a staged tile, where a table finds their terms.

The weights come from a copy that lists them as the register blocks take them.
"""

from typing import NamedTuple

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
from syclten._ops.layer.kernels.staging import DISTANCE, cell_stager, list_distances, row_stager
from syclten._ops.layer.specs import TEAM, Geometry, TiledSpec, Tiles, Workspace

PLACE = PacketType("i8")

Size = tuple[int, int]
"""The rows and columns of outputs in a tile."""


class Slot(NamedTuple):
    """One packet of positions."""

    y: int
    x: int
    is_live: bool


def _slot_finders(spec: TiledSpec) -> tuple[Kernel, Kernel]:
    """What finds a slot, and what must list them first: a CPU looks each up many times."""
    lanes, has_teams = spec.blocking.position_lanes, spec.blocking.items > 1

    @device_func
    def work_out(slot: int, tiles: Tiles, size: Size, table: Memory) -> Slot:
        place = unravel_by(slot, tiles.slots)
        y, x = place[0], place[1] * lanes
        return Slot(
            y, max(0, min(x, size[1] - lanes)) if lanes > 1 else x, y < size[0] and x < size[1]
        )

    @device_func
    def look_up(slot: int, tiles: Tiles, size: Size, table: Memory) -> Slot:
        y, x = (
            integer(load(DISTANCE, table, 2 * slot)),
            integer(load(DISTANCE, table, 2 * slot + 1)),
        )
        return Slot(y, x, y < size[0])

    @device_func
    def list_slots(count: int, tiles: Tiles, size: Size, table: Memory) -> None:
        for slot in rolled(0 if has_teams else count):
            y, x, is_live = work_out(slot, tiles, size, table)
            store(table, 2 * slot, splat(DISTANCE, y if is_live else size[0]))
            store(table, 2 * slot + 1, splat(DISTANCE, x if is_live else 0))

    return work_out if has_teams else look_up, list_slots


def _block_multiplier(spec: TiledSpec) -> Kernel:
    blocking, dtype = spec.blocking, working(spec.result)
    positions, filters, channels = blocking.positions, blocking.filters, blocking.channels
    packet, filter_lanes = PacketType(dtype, blocking.lanes), channels // filters
    staged, weight = PacketType(dtype, blocking.position_lanes), PacketType(dtype, filter_lanes)
    find_slot, gap = _slot_finders(spec)[0], blocking.gap
    along_x, turns = blocking.along_x, batched if blocking.items > 1 else rolled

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
        places = registers(PLACE, positions)
        for r in unrolled(positions if along_x else 0):
            y, x, _ = find_slot(slot + r, tiles, size, workspace.slots)
            places[r] = splat(PLACE, y * tiles.cells.shape[-1] + x)
        values, factors = registers(packet, positions), registers(packet, filters)
        for term in turns(terms):
            distance = in_32_bits(integer(load(DISTANCE, workspace.distances, term)))
            for r in unrolled(positions):
                place = integer(places[r]) if along_x else slot + r * gap
                values[r] = splat(packet, load(staged, workspace.tile, distance + place))
            for q in unrolled(filters):
                at = (first + term) * channels + q * filter_lanes
                factors[q] = splat(packet, load(weight, weights, at, True))
            for n in unrolled(positions * filters):  # in the order that frees registers soonest
                r = n % positions if along_x else n // filters
                q = n // positions if along_x else n % filters
                sums[r * filters + q] = fma(values[r], factors[q], sums[r * filters + q])

    return multiply_block


def _block_writer(spec: TiledSpec) -> Kernel:
    blocking, find_slot = spec.blocking, _slot_finders(spec)[0]
    positions, filters, lanes = blocking.positions, blocking.filters, blocking.lanes
    write, along_x = writer(spec.target, spec.result, lanes), blocking.along_x
    gap, channels = blocking.gap, blocking.channels
    # Given a constant count, NVIDIA's compiler merges an aligned store with the unaligned one.
    has_shortcut = blocking.items == 1 or not spec.target.contiguous
    axis, each = (2, 1) if along_x else (5, lanes)
    step = device_func(lambda q: replace(uniform(6, 0), axis, q * each))

    @device_func
    def write_block(
        target: ArrayArguments,
        corner: Index,
        channel: int,
        slot: int,
        tiles: Tiles,
        size: Size,
        table: Memory,
        sums: Memory,
    ) -> None:
        is_whole = channel + channels <= tiles.outputs and (size[1] >= lanes or not along_x)
        for r in unrolled(positions):
            y, x, is_live = find_slot(slot + r * gap, tiles, size, table)
            z, row, column = corner[2], corner[3] + y, corner[4] + x
            if along_x:
                first = moved(uniform(6, 0), corner[0], corner[1], channel, z, row, column)
            else:
                first = moved(uniform(6, 0), corner[0], corner[1], z, row, column, channel)
            if has_shortcut and is_live and is_whole:
                for q in unrolled(filters):
                    write(target, first + step(q), sums[r * filters + q], lanes)
            elif is_live:
                for q in unrolled(filters):
                    left = tiles.outputs - channel - q * (1 if along_x else lanes)
                    if left > 0:
                        count = size[1] - x if along_x else left
                        write(target, first + step(q), sums[r * filters + q], count)

    return write_block


class Share(NamedTuple):
    """A group's."""

    corner: Index
    """Its first batch index, group, z, y, x, and block of output channels."""
    size: Size
    blocks: int
    origin: Index
    """In the source, the first term of its first output."""
    weights: int
    """The first term of its first block."""


@device_func
def _share_of(group: int, geometry: Geometry, tiles: Tiles, channels: int) -> Share:
    shape = moved(uniform(6, 1), tiles.height - 1, tiles.width - 1, tiles.blocks - 1)
    corner, all_blocks = (
        unravel(group, tiles.grid) * shape,
        divide(tiles.outputs + channels - 1, channels),
    )
    size = (
        in_32_bits(min(tiles.height, geometry.outputs[1] - corner[3])),
        in_32_bits(min(tiles.width, geometry.outputs[2] - corner[4])),
    )
    start = (
        moved(uniform(3, 0), corner[2], corner[3], corner[4]) * geometry.stride - geometry.before
    )
    origin = moved(uniform(6, 0), corner[0], corner[1], 0, start[0], start[1], start[2])
    weights = (corner[1] * all_blocks + corner[5]) * tiles.inputs * volume(geometry.taps)
    return Share(corner, size, min(tiles.blocks, all_blocks - corner[5]), origin, weights)


def tiled(spec: TiledSpec) -> Kernel:
    return (_in_teams if spec.blocking.items > 1 else _in_turn)(spec)


def _in_teams(spec: TiledSpec) -> Kernel:
    """A GPU's work-item has one register block."""
    blocking, stage = spec.blocking, cell_stager(spec)
    multiply_block, write_block = _block_multiplier(spec), _block_writer(spec)
    items, positions, channels = blocking.items, blocking.positions, blocking.channels
    filters, lanes = blocking.filters, blocking.lanes
    packet, count = PacketType(working(spec.result), lanes), positions * filters

    @kernel
    def layer_in_teams(
        item: Item,
        source: ArrayArguments,
        weights: Memory,
        target: ArrayArguments,
        geometry: Geometry,
        tiles: Tiles,
        workspace: Workspace,
    ) -> None:
        group, worker, taps = item.get_group(), item.get_local_id(0), volume(geometry.taps)
        corner, size, blocks, origin, start = _share_of(
            group.get_group_id(0), geometry, tiles, channels
        )
        sums, above = registers(packet, count), divide(divide(worker, TEAM), tiles.blocks)
        block = in_32_bits(divide(worker, TEAM) - above * tiles.blocks)
        slot = in_32_bits(above * TEAM * positions + worker % TEAM)
        for first in rolled(0, tiles.inputs, tiles.chunk):
            chunk = min(tiles.chunk, tiles.inputs - first)
            terms, own = in_32_bits(chunk * taps), start + (block * tiles.inputs + first) * taps
            stage(source, replace(origin, 2, first), chunk, geometry, tiles, workspace.tile, worker)
            if not first:
                list_distances(geometry, tiles, workspace.distances, worker, items)
            await_copies()
            group_barrier(group)
            if block < blocks:
                multiply_block(sums, slot, tiles, size, workspace, weights, own, terms)
            if first + chunk < tiles.inputs:
                group_barrier(group)
        channel = (corner[5] + block) * channels
        write_block(target, corner, channel, slot, tiles, size, workspace.slots, sums)

    return layer_in_teams


def _in_turn(spec: TiledSpec) -> Kernel:
    """A CPU's takes all the register blocks, in the order in which the target lies."""
    blocking, stage, list_slots = spec.blocking, row_stager(spec), _slot_finders(spec)[1]
    multiply_block, write_block = _block_multiplier(spec), _block_writer(spec)
    positions, channels, lanes = blocking.positions, blocking.channels, blocking.lanes
    packet, count = PacketType(working(spec.result), lanes), positions * blocking.filters
    along_x = blocking.along_x

    @kernel
    def layer_in_turn(
        item: Item,
        source: ArrayArguments,
        weights: Memory,
        target: ArrayArguments,
        geometry: Geometry,
        tiles: Tiles,
        workspace: Workspace,
    ) -> None:
        number, taps = item.get_group().get_group_id(0), volume(geometry.taps)
        corner, size, blocks, origin, start = _share_of(number, geometry, tiles, channels)
        sums, runs = (
            registers(packet, count),
            divide(size[0] * tiles.slots.shape[1] + positions - 1, positions),
        )
        list_slots(runs * positions, tiles, size, workspace.slots)
        list_distances(geometry, tiles, workspace.distances, 0, 1)
        for at in rolled(0, tiles.chunk * geometry.taps[0] * tiles.plane, lanes):
            store(workspace.tile, at, splat(packet, 0))
        for first in rolled(0, tiles.inputs, tiles.chunk):
            chunk, kept = min(tiles.chunk, tiles.inputs - first), 0
            stage(source, replace(origin, 2, first), chunk, geometry, tiles, workspace.tile)
            for outer in rolled(blocks if along_x else runs):
                for inner in rolled(runs if along_x else blocks):
                    block, slot = (
                        (outer, inner * positions) if along_x else (inner, outer * positions)
                    )
                    for i in unrolled(count):
                        sums[i] = splat(packet, 0)
                    own = start + (block * tiles.inputs + first) * taps
                    multiply_block(sums, slot, tiles, size, workspace, weights, own, chunk * taps)
                    if first:
                        for i in unrolled(count):
                            sums[i] += load(packet, workspace.totals, (kept + i) * lanes)
                    if first + chunk < tiles.inputs:
                        for i in unrolled(count):
                            store(workspace.totals, (kept + i) * lanes, sums[i])
                    else:
                        channel = (corner[5] + block) * channels
                        write_block(
                            target, corner, channel, slot, tiles, size, workspace.slots, sums
                        )
                    kept += count

    return layer_in_turn
