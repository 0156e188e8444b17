"""Element by element, from a reader to a writer.

A work-item finds its slot once and then only steps along one axis, so short axes cost no more
than long ones.
"""

from syclten._core.access import ArrayArguments
from syclten._device.access import reader, writer
from syclten._device.language import (
    Index,
    Item,
    Kernel,
    PacketType,
    device_func,
    divide,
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
from syclten._ops.copy.specs import Blocks, CopySpec


def copy(spec: CopySpec) -> Kernel:
    rank, items, lanes, batch = spec.rank, spec.moves.items, spec.moves.lanes, spec.moves.batch
    packet, run = PacketType(spec.dtype, lanes), spec.run
    read, write = reader(spec.source, packet), writer(spec.target, spec.dtype, lanes)
    shifts_each_turn = run == rank - 1 and lanes > 1

    @device_func
    def within(index: Index, shape: Index) -> Index:
        """A ragged last packet moves back over the one before."""
        return replace(index, -1, min(index[-1], shape[-1] - lanes))

    @device_func
    def place(first: Index, turn: int, blocks: Blocks) -> Index:
        index = replace(first, run, first[run] + in_32_bits(blocks.step * turn))
        return within(index, blocks.shape) if shifts_each_turn else index

    @kernel
    def copy_block(
        item: Item, source: ArrayArguments, target: ArrayArguments, blocks: Blocks
    ) -> None:
        group, worker = item.get_group(), item.get_local_id(0)
        corner = unravel(group.get_group_id(0), blocks.grid) * blocks.block
        length = in_32_bits(min(blocks.shape[run] - corner[run], blocks.block[run]))
        step = in_32_bits(blocks.step)

        values = registers(packet, batch)
        for n in rolled(worker, volume(blocks.slots), items):
            cell = unravel(in_32_bits(n), in_32_bits(blocks.slots)) * moved(
                uniform(rank, 1), lanes - 1
            )
            first = within(corner + cell, blocks.shape)
            turns = divide(in_32_bits(length - cell[run] + step - 1), step)
            whole = turns - turns % batch
            for turn in rolled(0, whole, batch):
                for i in unrolled(batch):
                    values[i] = read(source, place(first, turn + i, blocks))
                for i in unrolled(batch):
                    write(target, place(first, turn + i, blocks), values[i], lanes)
            if whole < turns:
                for i in unrolled(batch - 1):
                    if whole + i < turns:
                        values[i] = read(source, place(first, whole + i, blocks))
                for i in unrolled(batch - 1):
                    if whole + i < turns:
                        write(target, place(first, whole + i, blocks), values[i], lanes)

    return copy_block
