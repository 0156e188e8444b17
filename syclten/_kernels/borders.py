"""Reading past the edge of a source."""

from functools import cache

from syclten._core.boundaries import CONSTANT
from syclten._core.specs.access import ArrayArguments, ArraySpec, Border
from syclten._kernels.access import reader
from syclten._kernels.folding import floor_divide, fold
from syclten._kernels.language import (
    Index,
    Kernel,
    Packet,
    PacketType,
    clip,
    constant,
    device_func,
    divide,
    dot,
    inside,
    replace,
    steps,
)


@device_func
def steps_before(distance: Index, step: Index, limit: Index) -> Index:
    """How many of 0, step, 2 * step, ... lie below `distance`, up to `limit`."""
    return divide(clip(distance, 0, limit * step) + step - 1, step)


@cache
def border_reader(spec: ArraySpec, packet: PacketType, conjugated: bool, rank: int) -> Kernel:
    """Reads at any index. A packet of several lanes must not cross an end of the last axis."""
    read = reader(spec, packet, conjugated)

    @device_func
    def read_anywhere(source: ArrayArguments, border: Border, index: Index) -> Packet:
        if not inside(index, border.shape) and dot(border.boundaries, border.boundaries):
            for axis in steps(rank):
                i, length, boundary = index[axis], border.shape[axis], border.boundaries[axis]
                if boundary != CONSTANT and not 0 <= i < length:
                    channels = border.channels if axis == rank - 1 else 1
                    cell = floor_divide(i, channels)
                    folded = fold(cell, divide(length, channels), boundary)
                    index = replace(index, axis, i + (folded - cell) * channels)
        if inside(index, border.shape):
            return read(source, index)
        return constant(packet, border.fill)

    return read_anywhere
