"""Stages a chunk of a layer's input channels, with zeros past the edges.

Each phase of the stride has rows of its own, so that neighbouring outputs read neighbouring cells.
"""

from syclten._core.access import ArrayArguments
from syclten._core.dtypes import working
from syclten._device.access import fetcher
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
    inside,
    moved,
    replace,
    rolled,
    splat,
    store,
    uniform,
    unravel,
    unravel_by,
    volume,
)
from syclten._ops.layer.specs import Geometry, TiledSpec, Tiles

DISTANCE = PacketType("i4")


def cell_stager(spec: TiledSpec) -> Kernel:
    """A work-item takes one cell through all the channels. `origin` is the first one's index."""
    scalar, items = PacketType(working(spec.result)), spec.blocking.items
    fetch = fetcher(spec.source, scalar)

    @device_func
    def stage(
        source: ArrayArguments,
        origin: Index,
        count: int,
        geometry: Geometry,
        tiles: Tiles,
        tile: Memory,
        worker: int,
    ) -> None:
        stride, step = geometry.stride, in_32_bits(geometry.taps[0] * tiles.plane)
        for n in rolled(worker, volume(tiles.cells.shape), items):
            cell = unravel_by(n, tiles.cells)
            down, across = cell[2] * stride[1] + cell[0], cell[3] * stride[2] + cell[1]
            for tap in rolled(geometry.taps[0]):
                index = moved(origin, tap * geometry.dilation[0], down, across)
                at = in_32_bits(tap * tiles.plane + n)
                if inside(moved(uniform(3, 0), index[3], index[4], index[5]), geometry.lengths):
                    for channel in batched(count):
                        fetch(source, moved(index, channel, 0, 0, 0), tile, at + channel * step)
                else:
                    for channel in rolled(count):
                        store(tile, at + channel * step, splat(scalar, 0))

    return stage


def row_stager(spec: TiledSpec) -> Kernel:
    """A CPU copies the part of each row that lies inside, into a tile that began as zeros."""
    lanes, dtype = spec.blocking.lanes, working(spec.result)
    fetch, fetch_packet = (fetcher(spec.source, PacketType(dtype, n)) for n in (1, lanes))
    has_packets = spec.source.contiguous

    @device_func
    def copy_row(
        source: ArrayArguments, first: Index, length: int, stride: int, tile: Memory, at: int
    ) -> None:
        if has_packets and stride == 1 and length >= lanes:
            for x in rolled(0, length - lanes, lanes):
                fetch_packet(source, moved(first, x), tile, at + x)
            fetch_packet(source, moved(first, length - lanes), tile, at + length - lanes)
        else:
            for x in batched(length):
                fetch(source, moved(first, x * stride), tile, at + x)

    @device_func
    def stage(
        source: ArrayArguments,
        origin: Index,
        count: int,
        geometry: Geometry,
        tiles: Tiles,
        tile: Memory,
    ) -> None:
        cells, stride, depth = tiles.cells.shape, geometry.stride, geometry.taps[0]
        box = moved(uniform(3, 0), depth, cells[2], cells[3])
        step = replace(stride, 0, geometry.dilation[0])
        for phase in rolled(cells[0] * cells[1]):
            below = divide(phase, cells[1])
            corner = moved(origin, below, phase - below * cells[1])
            place = moved(uniform(3, 0), corner[3], corner[4], corner[5])
            low = steps_before(place * -1, step, box)
            high = steps_before(geometry.lengths - place, step, box)
            for z in rolled(low[0], high[0]):
                for y in rolled(low[1], high[1]):
                    row = moved(corner, z * step[0], y * step[1], low[2] * step[2])
                    at = z * tiles.plane + (phase * cells[2] + y) * cells[3] + low[2]
                    for channel in rolled(count):
                        first, to = moved(row, channel, 0, 0, 0), at + channel * depth * tiles.plane
                        copy_row(source, first, high[2] - low[2], step[2], tile, to)

    return stage


@device_func
def list_distances(
    geometry: Geometry, tiles: Tiles, distances: Memory, worker: int, items: int
) -> None:
    """From an output's first term to each of a chunk's."""
    phases = tiles.cells.shape
    for term in rolled(worker, tiles.chunk * volume(geometry.taps), items):
        tap = unravel(term, geometry.taps)  # whose first axis runs on through the channels
        reach = tap * geometry.dilation
        cell = divide(reach, geometry.stride)
        phase = reach - cell * geometry.stride
        row = (phase[1] * phases[1] + phase[2]) * phases[2] + cell[1]
        store(distances, term, splat(DISTANCE, tap[0] * tiles.plane + row * phases[3] + cell[2]))
