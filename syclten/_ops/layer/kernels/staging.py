"""Stages a chunk of a layer's input channels, with zeros past the edges.

Each phase of the stride has rows of its own, so that neighbouring outputs read neighbouring cells.
"""

from syclten._core.access import ArrayArguments
from syclten._core.dtypes import working
from syclten._device.access import fetcher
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
    replace,
    rolled,
    splat,
    store,
    unravel,
    unravel_by,
    volume,
)
from syclten._ops.layer.specs import Geometry, TiledSpec, Tiles

DISTANCE = PacketType("i4")


def chunk_stager(spec: TiledSpec) -> Kernel:
    """`corner` is the index in the source of the first output's first term."""
    lanes, items, has_packets = spec.staged_lanes, spec.blocking.items, spec.staged_lanes > 1
    packet, scalar = PacketType(working(spec.result), lanes), PacketType(working(spec.result))
    copy_packets, copy_cells = (_through_channels(spec, kind) for kind in (packet, scalar))

    @device_func
    def stage(
        source: ArrayArguments,
        corner: Index,
        count: int,
        geometry: Geometry,
        tiles: Tiles,
        tile: Memory,
        worker: int,
    ) -> None:
        (depth, height, width), step = _three(geometry.lengths), geometry.taps[0] * tiles.plane
        for n in rolled(worker, volume(tiles.cells.shape), items):
            cell = unravel_by(n, tiles.cells)
            down, across = cell[2] * geometry.stride[1], cell[3] * lanes * geometry.stride[2]
            for tap in rolled(geometry.taps[0]):
                index = moved(corner, tap * geometry.dilation[0], down + cell[0], across + cell[1])
                at, x = in_32_bits(tap * tiles.plane + n * lanes), index[-1]
                has_row = 0 <= index[-3] < depth and 0 <= index[-2] < height
                if has_row and 0 <= x <= width - lanes:
                    copy_packets(source, index, count, tile, at, step)
                    continue
                for channel in rolled(count):
                    store(tile, at + channel * step, splat(packet, 0))
                if has_packets and has_row:
                    for lane in rolled(max(0, -x), min(lanes, width - x)):
                        copy_cells(source, moved(index, lane), count, tile, at + lane, step)

    return stage


@device_func
def _three(index: Index) -> tuple[int, int, int]:
    return index[0], index[1], index[2]


def _through_channels(spec: TiledSpec, packet: PacketType) -> Kernel:
    fetch = fetcher(spec.source, packet)

    @device_func
    def copy(
        source: ArrayArguments, index: Index, count: int, tile: Memory, at: int, step: int
    ) -> None:
        for channel in batched(count):
            fetch(source, replace(index, 2, index[2] + channel), tile, at + channel * step)

    return copy


@device_func
def list_distances(
    geometry: Geometry, tiles: Tiles, pitch: int, distances: Memory, worker: int, items: int
) -> None:
    """From an output's first term to each of a chunk's."""
    phases = tiles.cells.shape
    for term in rolled(worker, tiles.chunk * volume(geometry.taps), items):
        tap = unravel(term, geometry.taps)  # whose first axis runs on through the channels
        reach = tap * geometry.dilation
        cell = divide(reach, geometry.stride)
        phase = reach - cell * geometry.stride
        row = (phase[1] * phases[1] + phase[2]) * phases[2] + cell[1]
        store(distances, term, splat(DISTANCE, tap[0] * tiles.plane + row * pitch + cell[2]))
