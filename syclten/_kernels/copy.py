"""Element by element, from a reader to a writer.

A work-item finds its slot once and then only steps along one axis, so short axes cost no more
than long ones.
"""

from syclten._core.specs.access import ArrayArguments
from syclten._core.specs.copy import Blocks, CopySpec
from syclten._kernels.access import fetcher, reader, writer
from syclten._kernels.language import (
    Index,
    Item,
    Kernel,
    Packet,
    PacketType,
    await_copies,
    device_func,
    divide,
    group_barrier,
    kernel,
    load,
    moved,
    registers,
    replace,
    small,
    steps,
    uniform,
    unravel,
    unrolled,
    volume,
)


def _block_stager(spec: CopySpec) -> Kernel:
    fetch, run, items = fetcher(spec.source, PacketType(spec.dtype)), spec.run, spec.moves.items

    @device_func
    def stage_block(
        source: ArrayArguments, corner: Index, length: int, blocks: Blocks, worker: int
    ) -> None:
        lines = small(replace(replace(blocks.slots, run, 1), -1, 1))
        for line in steps(volume(lines)):
            first = corner + unravel(small(line), lines)
            for x in steps(worker, length + blocks.shape[-1] - 1, items):
                along_run = min(x, length - 1)
                index = moved(replace(first, run, first[run] + along_run), x - along_run)
                fetch(source, index, blocks.tile, line * blocks.pitch + x)
        await_copies()

    return stage_block


def copy(spec: CopySpec) -> Kernel:
    rank, items, lanes, batch = spec.rank, spec.moves.items, spec.moves.lanes, spec.moves.batch
    packet, run, staged = PacketType(spec.dtype, lanes), spec.run, spec.staged
    read, write = reader(spec.source, packet), writer(spec.target, spec.dtype, lanes)
    stage_block, shifts_each_turn = _block_stager(spec), run == rank - 1 and lanes > 1

    @device_func
    def within(index: Index, shape: Index) -> Index:
        """A ragged last packet moves back over the one before."""
        return replace(index, -1, min(index[-1], shape[-1] - lanes))

    @device_func
    def place(first: Index, turn: int, blocks: Blocks) -> Index:
        index = replace(first, run, first[run] + small(blocks.step * turn))
        return within(index, blocks.shape) if shifts_each_turn else index

    @device_func
    def take(source: ArrayArguments, first: Index, at: int, turn: int, blocks: Blocks) -> Packet:
        if staged:
            return load(packet, blocks.tile, at + turn * blocks.step)
        return read(source, place(first, turn, blocks))

    @kernel
    def copy_block(
        item: Item, source: ArrayArguments, target: ArrayArguments, blocks: Blocks
    ) -> None:
        group, worker = item.get_group(), item.get_local_id(0)
        corner = unravel(group.get_group_id(0), blocks.grid) * blocks.block
        length, step = (
            small(min(blocks.shape[run] - corner[run], blocks.block[run])),
            small(blocks.step),
        )
        if staged:
            stage_block(source, corner, length, blocks, worker)
            group_barrier(group)

        values = registers(packet, batch)
        inner = small(volume(replace(blocks.slots, run, 1)))
        for n in steps(worker, volume(blocks.slots), items):
            cell = unravel(small(n), small(blocks.slots)) * moved(uniform(rank, 1), lanes - 1)
            first = within(corner + cell, blocks.shape)
            line = divide(small(n - cell[run] * inner), small(blocks.slots[-1]))
            at = line * blocks.pitch + cell[run] + cell[-1]  # in the tile, if there is one
            turns = divide(small(length - cell[run] + step - 1), step)
            whole = turns - turns % batch
            for turn in steps(0, whole, batch):
                for i in unrolled(batch):
                    values[i] = take(source, first, at, turn + i, blocks)
                for i in unrolled(batch):
                    write(target, place(first, turn + i, blocks), values[i], lanes)
            if whole < turns:
                for i in unrolled(batch - 1):
                    if whole + i < turns:
                        values[i] = take(source, first, at, whole + i, blocks)
                for i in unrolled(batch - 1):
                    if whole + i < turns:
                        write(target, place(first, whole + i, blocks), values[i], lanes)

    return copy_block
