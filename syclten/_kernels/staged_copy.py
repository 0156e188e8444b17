"""Copies patches on a GPU: stage the lines that a block of them shares, and stream the block out.

The block is one stretch of the target, so work-items store whole, aligned packets of it wherever
patches begin and end. A turn moves on by whole patches, so each lane keeps its place in a patch.
"""

from syclten._core.specs.access import ArrayArguments
from syclten._core.specs.copy import StagedCopySpec, Stream
from syclten._kernels.access import fetcher, writer
from syclten._kernels.language import (
    Index,
    Item,
    Kernel,
    PacketType,
    await_copies,
    batched,
    device_func,
    divide,
    dot,
    group_barrier,
    integer,
    kernel,
    load,
    moved,
    registers,
    replace,
    small,
    splat,
    steps,
    uniform,
    unravel_short,
    unrolled,
    volume,
    with_lane,
)

INT32 = PacketType("i4")


def _line_stager(spec: StagedCopySpec) -> Kernel:
    fetch, run, items = fetcher(spec.source, PacketType(spec.dtype)), spec.run, spec.moves.items

    @device_func
    def stage_lines(
        source: ArrayArguments, corner: Index, length: int, stream: Stream, worker: int
    ) -> None:
        lines = replace(replace(stream.block, run, 1), -1, 1)
        team = small(divide(items, small(volume(lines))))
        line = small(divide(worker, team))
        if line < volume(lines):
            first, start = corner + unravel_short(line, lines), worker - line * team
            # A step along the last axis is one along the run, so a line may go on past its end.
            for turn in batched(divide(small(length + stream.shape[-1] - start + team - 2), team)):
                x = small(start + turn * team)
                fetch(source, moved(first, x), stream.tile, line * stream.pitch + x)

    return stage_lines


def staged_copy(spec: StagedCopySpec) -> Kernel:
    lanes, run, stage_lines = spec.moves.lanes, spec.run, _line_stager(spec)
    packet, scalar = PacketType(spec.dtype, lanes), PacketType(spec.dtype)
    write, write_one = (writer(spec.target, spec.dtype, count) for count in (lanes, 1))

    @kernel
    def stream_block(
        item: Item, source: ArrayArguments, target: ArrayArguments, stream: Stream
    ) -> None:
        group, worker = item.get_group(), item.get_local_id(0)
        corner = unravel_short(group.get_group_id(0), stream.grid) * stream.block
        length = small(min(stream.shape[run] - corner[run], stream.block[run]))
        stage_lines(source, corner, length, stream, worker)

        size, width = small(volume(replace(stream.block, run, 1))), small(stream.shape[-1])
        alignment = small(stream.alignment)
        start = worker * lanes - (dot(corner, target.strides) & (alignment - 1))
        cells = moved(uniform(3, 0), divide(size, width), width)  # patch, line, element
        places = registers(INT32, lanes)
        for lane in unrolled(lanes):
            at = unravel_short(start + lane + alignment * size, cells)  # which is never negative
            places[lane] = splat(INT32, at[1] * stream.pitch + at[2] + at[0] - alignment)
        await_copies()
        group_barrier(group)

        end, span, shift = length * size, stream.step * size, 0
        for first in steps(start if worker * lanes < span else end, end, span):
            if 0 <= first <= end - lanes:
                value = splat(packet, 0)
                for lane in unrolled(lanes):
                    at = integer(places[lane]) + shift
                    value = with_lane(value, lane, load(scalar, stream.tile, at))
                write(target, moved(corner, first), value, lanes)
            else:
                for lane in unrolled(lanes):
                    if 0 <= first + lane < end:
                        element = load(scalar, stream.tile, integer(places[lane]) + shift)
                        write_one(target, moved(corner, first + lane), element, 1)
            shift = small(shift + stream.step)

    return stream_block
