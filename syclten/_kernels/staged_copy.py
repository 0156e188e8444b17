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
    unravel,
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
        lines = small(replace(replace(stream.block, run, 1), -1, 1))
        for line in steps(volume(lines)):
            first = corner + unravel(small(line), lines)
            for x in steps(worker, length + stream.shape[-1] - 1, items):
                along_run = min(x, length - 1)
                index = moved(replace(first, run, first[run] + along_run), x - along_run)
                fetch(source, index, stream.tile, line * stream.pitch + x)

    return stage_lines


def staged_copy(spec: StagedCopySpec) -> Kernel:
    lanes, run, stage_lines = spec.moves.lanes, spec.run, _line_stager(spec)
    packet, scalar, sector = PacketType(spec.dtype, lanes), PacketType(spec.dtype), 2 * lanes
    write, write_one = (writer(spec.target, spec.dtype, count) for count in (lanes, 1))

    @kernel
    def stream_block(
        item: Item, source: ArrayArguments, target: ArrayArguments, stream: Stream
    ) -> None:
        group, worker = item.get_group(), item.get_local_id(0)
        corner = unravel(group.get_group_id(0), stream.grid) * stream.block
        length = small(min(stream.shape[run] - corner[run], stream.block[run]))
        stage_lines(source, corner, length, stream, worker)

        size, width = small(volume(replace(stream.block, run, 1))), small(stream.shape[-1])
        start = worker * lanes - (dot(corner, target.strides) & (sector - 1))
        places = registers(INT32, lanes)
        for lane in unrolled(lanes):
            n = small(start + lane + sector * size)  # never negative
            patch = divide(n, size)
            line = divide(small(n - patch * size), width)
            x = n - patch * size - line * width + patch - sector
            places[lane] = splat(INT32, line * stream.pitch + x)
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
