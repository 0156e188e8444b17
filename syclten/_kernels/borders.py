"""Reading past the edge of a source."""

from functools import cache

from syclten._core.boundaries import CONSTANT
from syclten._core.specs.access import ArrayArguments, ArraySpec, Border
from syclten._kernels.access import reader
from syclten._kernels.folding import floor_divide, fold
from syclten._kernels.language import (
    Index,
    Kernel,
    Memory,
    Packet,
    PacketType,
    clip,
    constant,
    device_func,
    divide,
    dot,
    inside,
    moved,
    replace,
    steps,
    store,
    volume,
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


@cache
def end_filler(spec: ArraySpec, scalar: PacketType, conjugated: bool, pitch: int) -> Kernel:
    """Stages a tile's cells from `low` to `high`, which lie past an end of the source's rows.

    A lone work-item goes down each column, so that it folds only once.
    """
    read = reader(spec, scalar, conjugated)

    @device_func
    def fill_ends(
        source: ArrayArguments,
        border: Border,
        corner: Index,
        step: Index,
        low: Index,
        high: Index,
        tile: Memory,
        plane: int,
    ) -> None:
        length, boundary, channels = border.shape[-1], border.boundaries[-1], border.channels
        for x in steps(low[-1], high[-1] if volume(high - low) else 0):
            i = corner[-1] + x * step[-1]
            cell = floor_divide(i, channels)
            twin = i + (fold(cell, divide(length, channels), boundary) - cell) * channels
            top = replace(corner, -1, twin)
            for z in steps(low[-3], high[-3]):
                for y in steps(low[-2], high[-2]):
                    value = constant(scalar, border.fill)
                    if boundary != CONSTANT:
                        value = read(source, moved(top, z * step[-3], y * step[-2], 0))
                    store(tile, z * plane + y * pitch + x, value)

    return fill_ends
