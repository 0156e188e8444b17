"""Stages the cells of a tile that lie past the edges of the source."""

from functools import cache

from syclten._core.access import ArrayArguments, Border, SourceSpec
from syclten._device.access import fetcher
from syclten._device.boundaries import inward_indexer
from syclten._device.language import (
    Index,
    Kernel,
    Memory,
    PacketType,
    constant,
    device_func,
    divide,
    in_32_bits,
    inside,
    replace,
    rolled,
    store,
    uniform,
    unravel,
    volume,
)

# Leading an index inward costs several times a load, so a work-item reuses it for this many cells.
REUSE = 8


def _filler(spec: SourceSpec, packet: PacketType, conjugated: bool) -> Kernel:
    fetch = fetcher(spec, packet, conjugated)

    @device_func
    def fill(source: ArrayArguments, border: Border, index: Index, tile: Memory, at: int) -> None:
        if inside(index, border.shape):
            fetch(source, index, tile, at)
        else:
            store(tile, at, constant(packet, border.fill))

    return fill


@cache
def edge_stager(
    spec: SourceSpec, packet: PacketType, conjugated: bool, rank: int, pitch: int, group_size: int
) -> Kernel:
    """Completes a box of which the cells from `low` to `high` have been staged."""
    lanes, has_packets, inward_index = packet.lanes, packet.lanes > 1, inward_indexer(rank)
    fill_packet = _filler(spec, packet, conjugated)
    fill_cell = _filler(spec, PacketType(packet.element), conjugated)

    @device_func
    def fill_line(
        source: ArrayArguments,
        border: Border,
        index: Index,
        step: Index,
        down: bool,
        length: int,
        team: int,
        tile: Memory,
        at: int,
    ) -> None:
        """Every `team`th of `length` cells, down or else across."""
        while length > 0:
            inner, hop = inward_index(border, index), team
            has_room = length >= lanes and 0 <= index[-1] <= border.shape[-1] - lanes
            if has_packets and has_room and not down:
                fill_packet(source, border, inner, tile, at)
                hop = lanes
            else:
                fill_cell(source, border, inner, tile, at)
            if down:
                index, at = replace(inner, -2, index[-2] + hop * step[-2]), at + hop * pitch
            else:
                index, at = replace(inner, -1, index[-1] + hop * step[-1]), at + hop
            length -= hop

    @device_func
    def stage_past_edges(
        source: ArrayArguments,
        border: Border,
        corner: Index,
        step: Index,
        extent: Index,
        low: Index,
        high: Index,
        tile: Memory,
        plane: int,
        worker: int,
    ) -> None:
        # Peel a layer off each of the box's six sides.
        start, stop = uniform(rank, 0), extent
        for side in rolled(6):
            axis, first, size = rank - 3 + (side >> 1), start, stop - start
            if side & 1:
                first = replace(start, axis, high[axis])
                size, stop = stop - first, replace(stop, axis, high[axis])
            else:
                size = replace(size, axis, low[axis] - start[axis])
                start = replace(start, axis, low[axis])

            # Lines run along the edge, so that few of their cells are led inward anew.
            down = axis == rank - 1
            along = rank - 2 if down else rank - 1
            team = 1 if group_size == 1 else in_32_bits(divide(size[along] + REUSE - 1, REUSE))
            crew = in_32_bits(replace(size, along, team))
            for n in rolled(worker, volume(crew), group_size):
                place = in_32_bits(unravel(in_32_bits(n), crew))
                cell, length = in_32_bits(first + place), size[along] - place[along]
                at = in_32_bits(cell[-3] * plane + cell[-2] * pitch + cell[-1])
                fill_line(source, border, corner + cell * step, step, down, length, team, tile, at)

    return stage_past_edges
