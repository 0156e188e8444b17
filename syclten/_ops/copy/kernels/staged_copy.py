"""Copies patches on a GPU: stage the lines that a block of them shares, and stream the block out.

The block is one stretch of the target, so work-items store whole, aligned packets of it wherever
patches begin and end. A turn moves on by whole patches, so each lane keeps its place in a patch.
"""

from syclten._core.access import ArrayArguments
from syclten._device.access import fetcher, writer
from syclten._device.language import (
    Index,
    Item,
    Kernel,
    PacketType,
    await_copies,
    batched,
    device_func,
    dot,
    group_barrier,
    in_32_bits,
    integer,
    joined,
    kernel,
    load,
    moved,
    registers,
    replace,
    rolled,
    splat,
    uniform,
    unravel_by,
    unrolled,
    with_lane,
)
from syclten._ops.copy.specs import PatchRow, StagedCopySpec

INT32 = PacketType("i4")


def _line_stager(spec: StagedCopySpec) -> Kernel:
    fetch = fetcher(spec.source, PacketType(spec.dtype))

    @device_func
    def stage_lines(
        source: ArrayArguments, corner: Index, length: int, patches: PatchRow, worker: int
    ) -> None:
        line, team = unravel_by(worker, patches.teams)[0], in_32_bits(patches.teams.shape[1])
        if line < patches.teams.shape[0]:
            place = unravel_by(worker, patches.teams_by_axis)
            first, at = joined(corner, replace(place, -1, 0)), in_32_bits(line * patches.pitch)
            # A step along the last axis is one along the run, so a line may go on past its end.
            reach = length + patches.cells.shape[-1] - 1
            for turn in batched(unravel_by(reach - place[-1] + team - 1, patches.teams)[0]):
                x = in_32_bits(place[-1] + turn * team)
                fetch(source, moved(first, x), patches.tile, in_32_bits(at + x))

    return stage_lines


def staged_copy(spec: StagedCopySpec) -> Kernel:
    lanes, stage_lines = spec.moves.lanes, _line_stager(spec)
    packet, scalar = PacketType(spec.dtype, lanes), PacketType(spec.dtype)
    write, write_one = (writer(spec.target, spec.dtype, count) for count in (lanes, 1))
    patch_rank = spec.rank - spec.run - 1

    @kernel
    def store_block(
        item: Item, source: ArrayArguments, target: ArrayArguments, patches: PatchRow
    ) -> None:
        group, worker = item.get_group(), item.get_local_id(0)
        cell = unravel_by(group.get_group_id(0), patches.grid)
        outer = replace(cell, -1, cell[-1] * in_32_bits(patches.length))
        length = in_32_bits(min(patches.row - outer[-1], patches.length))
        stage_lines(source, outer, length, patches, worker)

        corner, alignment = joined(outer, uniform(patch_rank, 0)), in_32_bits(patches.alignment)
        size = in_32_bits(patches.cells.shape[1] * patches.cells.shape[2])
        start = worker * lanes - (dot(corner, target.strides) & (alignment - 1))
        places = registers(INT32, lanes)
        for lane in unrolled(lanes):
            at = unravel_by(start + lane + alignment * size, patches.cells)  # never negative
            places[lane] = splat(INT32, at[1] * patches.pitch + at[2] + at[0] - alignment)
        await_copies()
        group_barrier(group)

        end, span, shift = length * size, patches.step * size, 0
        for first in rolled(start if worker * lanes < span else end, end, span):
            if 0 <= first <= end - lanes:
                value = splat(packet, 0)
                for lane in unrolled(lanes):
                    at = integer(places[lane]) + shift
                    value = with_lane(value, lane, load(scalar, patches.tile, at))
                write(target, moved(corner, first), value, lanes)
            else:
                for lane in unrolled(lanes):
                    if 0 <= first + lane < end:
                        element = load(scalar, patches.tile, integer(places[lane]) + shift)
                        write_one(target, moved(corner, first + lane), element, 1)
            shift = in_32_bits(shift + patches.step)

    return store_block
