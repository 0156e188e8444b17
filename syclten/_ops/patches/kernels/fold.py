"""Adds patches back together. Each element gathers from the patches that cover it, in order."""

from syclten._core.access import ArrayArguments
from syclten._core.dtypes import working
from syclten._device.access import reader, writer
from syclten._device.borders import steps_before
from syclten._device.language import (
    Item,
    Kernel,
    PacketType,
    divide,
    dot,
    joined,
    kernel,
    moved,
    replace,
    rolled,
    splat,
    unravel,
    volume,
)
from syclten._ops.patches.specs import Cover, FoldSpec


def fold(spec: FoldSpec) -> Kernel:
    scalar = PacketType(working(spec.source.dtype))
    items = spec.items
    share = spec.items * spec.turns
    read, write = reader(spec.source, scalar), writer(spec.target, spec.source.dtype, 1)

    @kernel
    def fold_patches(
        item: Item, patches: ArrayArguments, target: ArrayArguments, cover: Cover
    ) -> None:
        first, reach = item.get_group().get_group_id(0) * share, (cover.patch - 1) * cover.dilation
        for n in rolled(
            first + item.get_local_id(0), min(first + share, volume(cover.shape)), items
        ):
            index = unravel(n, cover.shape)
            position = index + cover.before
            low = steps_before(position - reach, cover.stride, cover.grid)
            count = steps_before(position + 1, cover.stride, cover.grid) - low
            total, rows = splat(scalar, 0), replace(count, -1, 1)
            for row in rolled(volume(rows)):
                start = low + unravel(row, rows)
                for x in rolled(count[-1]):
                    patch = moved(start, x)
                    distance = position - patch * cover.stride
                    tap = divide(distance, cover.dilation)
                    miss = distance - tap * cover.dilation  # it may fall between dilated taps
                    if dot(miss, miss * 0 + 1) == 0:
                        total += read(patches, joined(patch, tap))
            write(target, index, total, 1)

    return fold_patches
