"""Reading past the edge of a source."""

from functools import cache

from syclten._core.access import ArrayArguments, ArraySpec, Border
from syclten._device.access import reader
from syclten._device.boundaries import inward_indexer
from syclten._device.language import (
    Index,
    Kernel,
    Packet,
    PacketType,
    clip,
    constant,
    device_func,
    divide,
    inside,
)


@device_func
def steps_before(distance: Index, step: Index, limit: Index) -> Index:
    """How many of 0, step, 2 * step, ... lie below `distance`, up to `limit`."""
    return divide(clip(distance, 0, limit * step) + step - 1, step)


@cache
def border_reader(spec: ArraySpec, packet: PacketType, conjugated: bool, rank: int) -> Kernel:
    """Reads one element at any index."""
    read, inward_index = reader(spec, packet, conjugated), inward_indexer(rank)

    @device_func
    def read_anywhere(source: ArrayArguments, border: Border, index: Index) -> Packet:
        index = inward_index(border, index)
        if inside(index, border.shape):
            return read(source, index)
        return constant(packet, border.fill)

    return read_anywhere
