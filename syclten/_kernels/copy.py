"""Element by element, from a reader to a writer."""

from syclten._core.specs.access import ArrayArguments
from syclten._core.specs.copy import CopySpec
from syclten._kernels.access import reader, writer
from syclten._kernels.language import (
    Index,
    Item,
    Kernel,
    PacketType,
    kernel,
    moved,
    replace,
    steps,
    uniform,
    unravel,
    volume,
)


def copy(spec: CopySpec) -> Kernel:
    dtype, rank, items, lanes, packets = (
        spec.source.dtype,
        spec.rank,
        spec.items,
        spec.lanes,
        spec.packets,
    )
    read, write = reader(spec.source, PacketType(dtype, lanes)), writer(spec.target, dtype, lanes)
    read_one, write_one = reader(spec.source, PacketType(dtype)), writer(spec.target, dtype, 1)

    @kernel
    def copy_packets(
        item: Item, source: ArrayArguments, target: ArrayArguments, shape: Index, width: int
    ) -> None:
        grid = replace(shape, -1, width)  # in packets
        first = item.get_group().get_group_id(0) * items * packets
        last = min(first + items * packets, volume(grid))
        for n in steps(first + item.get_local_id(0), last, items):
            index = unravel(n, grid) * moved(uniform(rank, 1), lanes - 1)
            if index[-1] + lanes <= shape[-1]:
                write(target, index, read(source, index), lanes)
            else:
                for lane in steps(shape[-1] - index[-1]):
                    write_one(target, moved(index, lane), read_one(source, moved(index, lane)), 1)

    return copy_packets
