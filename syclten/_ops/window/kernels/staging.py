"""Copies a box of the source, halo included, into a work-group's local memory."""

from functools import cache

from syclten._core.access import ArrayArguments, ArraySpec, Border, MappedSpec, SourceSpec
from syclten._device.access import fetcher, reader
from syclten._device.borders import steps_before
from syclten._device.language import (
    Index,
    Kernel,
    Memory,
    PacketType,
    batched,
    device_func,
    divide,
    in_32_bits,
    moved,
    registers,
    rolled,
    store,
    uniform,
    unrolled,
    volume,
)
from syclten._ops.window.kernels.edges import edge_stager
from syclten._ops.window.specs import WindowSpec

# A load that must be converted cannot be left to finish by itself, so many are started together.
DEEP_BATCH = 20


def _is_converted(spec: SourceSpec, packet: PacketType) -> bool:
    """Whether it is one array of another dtype, which is cheap enough to repeat in a batch."""
    if isinstance(spec, MappedSpec) and [step.function for step in spec.formula] == ["astype"]:
        return isinstance(spec.inputs[0], ArraySpec) and packet.element.itemsize <= 4
    return (
        isinstance(spec, ArraySpec)
        and spec.dtype != packet.element
        and packet.element.itemsize <= 4
    )


def tile_stager(spec: WindowSpec) -> Kernel:
    operands, tiling = spec.operands, spec.tiling
    lanes = tiling.lanes if spec.stride == 1 and operands.source.contiguous else 1
    packet = PacketType(operands.working, lanes)
    shape = operands.rank, tiling.pitch, tiling.stagers, tiling.one_line or tiling.group_size == 1
    return stager(operands.source, packet, operands.conjugated, *shape)


@cache
def stager(
    spec: SourceSpec,
    packet: PacketType,
    conjugated: bool,
    rank: int,
    pitch: int,
    items: tuple[int, int, int],
    by_rows: bool,
) -> Kernel:
    """Puts `source[corner + cell*step]` at `tile[z*plane + y*pitch + x]`, for each cell of a box.

    The box's extent is 1 on all but the last three axes, over which the work-items are spread.
    Each works along the rows, or else down the columns.
    """
    items_z, items_y, items_x = items
    lanes, group_size = packet.lanes, items_z * items_y * items_x
    fetch, read = fetcher(spec, packet, conjugated), reader(spec, packet, conjugated)
    stage_past_edges = edge_stager(spec, packet, conjugated, rank, pitch, group_size)
    has_packets, turns = lanes > 1, rolled if lanes > 1 else batched
    halo_items = min(8, items_x)
    sharers = items_x // halo_items

    @device_func
    def copy_column(
        source: ArrayArguments,
        top: Index,
        step: Index,
        tile: Memory,
        at: int,
        x: int,
        start: int,
        stop: int,
        by: int,
    ) -> None:
        index, at = moved(top, start * step[-2], x * step[-1]), at + start * pitch + x
        for _ in batched(divide(in_32_bits(stop - start + by - 1), by)):
            fetch(source, index, tile, at)
            index, at = moved(index, by * step[-2], 0), at + by * pitch

    @device_func
    def convert_column(
        source: ArrayArguments,
        top: Index,
        step: Index,
        tile: Memory,
        at: int,
        x: int,
        start: int,
        stop: int,
        by: int,
    ) -> None:
        values = registers(packet, DEEP_BATCH)
        for first in rolled(start, stop, DEEP_BATCH * by):
            for i in unrolled(DEEP_BATCH):
                y = in_32_bits(min(in_32_bits(first + i * by), stop - 1))
                values[i] = read(source, moved(top, y * step[-2], x * step[-1]))
            for i in unrolled(DEEP_BATCH):
                if in_32_bits(first + i * by) < stop:
                    store(tile, at + (first + i * by) * pitch + x, values[i])

    whole_column = convert_column if _is_converted(spec, packet) else copy_column

    @device_func
    def copy_interior(
        source: ArrayArguments,
        first: Index,
        step: Index,
        size: Index,
        tile: Memory,
        at: int,
        plane: int,
        worker: int,
    ) -> None:
        my_y, my_x, width = divide(worker, items_x) % items_y, worker % items_x, size[-1]
        for z in rolled(divide(worker, items_x * items_y), size[-3], items_z):
            if by_rows:
                for y in rolled(my_y, size[-2], items_y):
                    row = moved(first, z * step[-3], y * step[-2], 0)
                    for turn in turns(divide(width - my_x + items_x * lanes - 1, items_x * lanes)):
                        x = my_x + turn * items_x * lanes
                        if has_packets:
                            x = min(x, width - lanes)  # the last packet overlaps the one before
                        fetch(
                            source, moved(row, x * step[-1]), tile, at + z * plane + y * pitch + x
                        )
            else:
                # A narrow halo would leave most work-items idle, so they share its columns.
                top, top_at = moved(first, z * step[-3], 0, 0), at + z * plane
                whole, shared_y = width - width % items_x, my_y * sharers + divide(my_x, halo_items)
                for x in rolled(my_x, whole, items_x):
                    whole_column(source, top, step, tile, top_at, x, my_y, size[-2], items_y)
                for x in rolled(whole + my_x % halo_items, width, halo_items):
                    copy_column(
                        source, top, step, tile, top_at, x, shared_y, size[-2], items_y * sharers
                    )

    @device_func
    def stage(
        source: ArrayArguments,
        border: Border,
        corner: Index,
        step: Index,
        extent: Index,
        tile: Memory,
        plane: int,
        worker: int,
    ) -> None:
        # The cells from low to high lie inside the source, and need no checks.
        origin = uniform(rank, 0)
        low = in_32_bits(steps_before(origin - corner, step, extent))
        high = in_32_bits(steps_before(border.shape - corner, step, extent))
        if volume(high - low) == 0 or high[-1] - low[-1] < lanes:
            low = high = origin
        at = low[-3] * plane + low[-2] * pitch + low[-1]
        copy_interior(
            source, corner + low * step, step, in_32_bits(high - low), tile, at, plane, worker
        )
        if volume(high - low) < volume(extent):
            stage_past_edges(source, border, corner, step, extent, low, high, tile, plane, worker)

    return stage
