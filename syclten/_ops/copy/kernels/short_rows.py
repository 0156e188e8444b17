"""Copies patches on a CPU, with one packet for each row however short.

Spare lanes read what belongs to later patches, and write where the next row is about to go.
"""

from syclten._core.access import ArrayArguments
from syclten._device.access import reader, writer
from syclten._device.language import (
    Item,
    Kernel,
    PacketType,
    kernel,
    moved,
    replace,
    rolled,
    unravel,
)
from syclten._ops.copy.specs import PatchRuns, ShortRowSpec


def copy_rows(spec: ShortRowSpec) -> Kernel:
    dtype, lanes = spec.dtype, spec.lanes
    read, read_one = (reader(spec.source, PacketType(dtype, n)) for n in (lanes, 1))
    write, write_one = (writer(spec.target, dtype, n) for n in (lanes, 1))

    @kernel
    def copy_patches(
        item: Item, source: ArrayArguments, target: ArrayArguments, runs: PatchRuns
    ) -> None:
        cell = unravel(item.get_group().get_group_id(0), runs.grid)
        start = cell[-4] * runs.length
        stop = min(start + runs.length, runs.shape[-4])
        whole = max(start, stop - runs.tail)
        for n in rolled(start, whole):
            for z in rolled(runs.shape[-3]):
                for y in rolled(runs.shape[-2]):
                    index = moved(replace(cell, -4, n), z, y, 0)
                    write(target, index, read(source, index), lanes)
        for n in rolled(whole, stop):
            for z in rolled(runs.shape[-3]):
                for y in rolled(runs.shape[-2]):
                    for x in rolled(runs.shape[-1]):
                        index = moved(replace(cell, -4, n), z, y, x)
                        write_one(target, index, read_one(source, index), 1)

    return copy_patches
