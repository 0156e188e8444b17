"""A depthwise layer whose channels lie side by side, and so fill the lanes. Nothing is staged."""

from syclten._core.access import ArrayArguments
from syclten._core.dtypes import working
from syclten._device.access import reader, writer
from syclten._device.language import (
    Index,
    Item,
    Kernel,
    Memory,
    PacketType,
    fma,
    inside,
    kernel,
    load,
    moved,
    registers,
    rolled,
    splat,
    uniform,
    unravel,
    unrolled,
    volume,
)
from syclten._ops.layer.specs import DepthwiseSpec, Geometry


def depthwise(spec: DepthwiseSpec) -> Kernel:
    lanes, positions, items = spec.lanes, spec.positions, spec.items
    packet = PacketType(working(spec.result), lanes)
    read, write = reader(spec.source, packet), writer(spec.target, spec.result, lanes)

    @kernel
    def layer_across_channels(
        item: Item,
        source: ArrayArguments,
        weights: Memory,
        target: ArrayArguments,
        geometry: Geometry,
        grid: Index,
        channels: int,
        share: int,
    ) -> None:
        lengths, taps, outputs, stride, dilation, before = geometry
        begin, sums = item.get_group().get_group_id(0) * share, registers(packet, positions)
        for n in rolled(begin + item.get_local_id(0), min(begin + share, volume(grid)), items):
            cell = unravel(n, grid)
            x, channel = cell[3] * positions, min(cell[4] * lanes, channels - lanes)
            start, at = moved(uniform(3, 0), cell[1], cell[2], x) * stride - before, channel
            for r in unrolled(positions):
                sums[r] = splat(packet, 0)
            for z in rolled(taps[0]):
                for y in rolled(taps[1]):
                    for tap in rolled(taps[2]):
                        place = start + moved(uniform(3, 0), z, y, tap) * dilation
                        index = moved(cell * 0, cell[0], place[0], place[1], place[2], channel)
                        weight, at = load(packet, weights, at), at + channels
                        last = moved(place, (positions - 1) * stride[2])
                        if inside(place, lengths) and last[2] < lengths[2]:
                            for r in unrolled(positions):
                                value = read(source, moved(index, r * stride[2], 0))
                                sums[r] = fma(value, weight, sums[r])
                            continue
                        for r in unrolled(positions):
                            value = splat(packet, 0)
                            if inside(moved(place, r * stride[2]), lengths):
                                value = read(source, moved(index, r * stride[2], 0))
                            sums[r] = fma(value, weight, sums[r])
            for r in unrolled(positions):
                if x + r < outputs[2]:
                    index = moved(cell * 0, cell[0], cell[1], cell[2], x + r, channel)
                    write(target, index, sums[r], lanes)

    return layer_across_channels
