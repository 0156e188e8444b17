"""Element by element, from a reader to a writer.

A work-item finds its slot once and then only steps along one axis, so short axes cost no more
than long ones.
"""

from syclten._core.specs.access import ArrayArguments
from syclten._core.specs.copy import Blocks, CopySpec
from syclten._kernels.access import reader, writer
from syclten._kernels.language import (
    Index,
    Item,
    Kernel,
    PacketType,
    device_func,
    divide,
    kernel,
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

BATCH = 4  # loads in flight before the first store, which no compiler would dare move them past


def copy(spec: CopySpec) -> Kernel:
    rank, items, lanes, packet = (
        spec.rank,
        spec.items,
        spec.lanes,
        PacketType(spec.dtype, spec.lanes),
    )
    read, write = reader(spec.source, packet), writer(spec.target, spec.dtype, lanes)
    shifts_each_turn = spec.runs_last and lanes > 1

    @device_func
    def within(index: Index, shape: Index) -> Index:
        """A ragged last packet moves back over the one before."""
        return replace(index, -1, min(index[-1], shape[-1] - lanes))

    @device_func
    def place(first: Index, turn: int, blocks: Blocks) -> Index:
        index = first + blocks.step * turn
        return within(index, blocks.shape) if shifts_each_turn else index

    @kernel
    def copy_block(
        item: Item, source: ArrayArguments, target: ArrayArguments, blocks: Blocks
    ) -> None:
        corner, run = (
            unravel(item.get_group().get_group_id(0), blocks.grid) * blocks.block,
            blocks.run,
        )
        end, step = min(blocks.shape[run], corner[run] + blocks.block[run]), small(blocks.step[run])
        values = registers(packet, BATCH)
        for n in steps(item.get_local_id(0), volume(blocks.slots), items):
            first = corner + unravel(small(n), blocks.slots) * moved(uniform(rank, 1), lanes - 1)
            turns = divide(small(end - first[run] + step - 1), step)
            first = within(first, blocks.shape)
            for turn in steps(0, turns - BATCH + 1, BATCH):
                for i in unrolled(BATCH):
                    values[i] = read(source, place(first, turn + i, blocks))
                for i in unrolled(BATCH):
                    write(target, place(first, turn + i, blocks), values[i], lanes)
            for turn in steps(turns - turns % BATCH, turns):
                index = place(first, turn, blocks)
                write(target, index, read(source, index), lanes)

    return copy_block
