"""One work-item's share of a tile: where its register blocks lie, and where they go."""

from functools import cache

from syclten._core.access import ArrayArguments, ArraySpec
from syclten._core.dtypes import DType
from syclten._device.access import prefetcher, writer
from syclten._device.language import Index, Kernel, Memory, device_func, divide, moved, unrolled
from syclten._ops.window.specs import Tiling


def block_count(tiling: Tiling) -> int:
    """Register blocks that each work-item computes."""
    z, y, x = tiling.tile
    return z * y * x // (tiling.group_size * tiling.rows * tiling.lanes)


@cache
def block_finder(tiling: Tiling) -> Kernel:
    """Where in the tile a work-item's block begins, and whether it holds any output."""
    (_, tile_y, tile_x), (items_z, items_y, items_x) = tiling.tile, tiling.items
    rows, lanes, one_line = tiling.rows, tiling.lanes, tiling.one_line
    across, down = tile_x // (items_x * lanes), tile_y // (items_y * rows)

    @device_func
    def find_block(worker: int, block: int, size: Index) -> tuple[int, int, int, bool]:
        z = divide(block, across * down) * items_z + divide(worker, items_x * items_y)
        y = (divide(block, across) % down * items_y + divide(worker, items_x) % items_y) * rows
        x = (block % across * items_x + worker % items_x) * lanes
        if one_line:
            return z, y, x, y * tile_x + x < size[-1]
        live = z < size[-3] and y < size[-2] and x < size[-1]
        # A ragged last packet moves back over the one before, so that it can be stored whole.
        return z, y, max(0, min(x, size[-1] - lanes)) if lanes > 1 else x, live

    return find_block


@cache
def block_writer(tiling: Tiling, spec: ArraySpec, result: DType) -> Kernel:
    write = writer(spec, result, tiling.lanes)
    rows, lanes, one_line, width = tiling.rows, tiling.lanes, tiling.one_line, tiling.tile[2]

    @device_func
    def write_block(
        target: ArrayArguments,
        corner: Index,
        size: Index,
        place: tuple[int, int, int],
        results: Memory,
        first: int,
    ) -> None:
        z, y, x = place
        if one_line:
            start, count = moved(corner, y * width + x), size[-1] - y * width - x
            whole, down = count >= (rows - 1) * width + lanes, moved(corner * 0, width)
        else:
            start, count = moved(corner, z, y, x), size[-1] - x
            whole, down = count >= lanes and y + rows <= size[-2], moved(corner * 0, 1, 0)
        if whole:
            for r in unrolled(rows):
                write(target, start + down * r, results[first + r], lanes)
        else:
            for r in unrolled(rows):
                if one_line or y + r < size[-2]:
                    write(target, start + down * r, results[first + r], count - down[-1] * r)

    return write_block


@cache
def block_prefetcher(tiling: Tiling, spec: ArraySpec) -> Kernel:
    ask_for = prefetcher(spec)
    rows, one_line, width = tiling.rows, tiling.one_line, tiling.tile[2]

    @device_func
    def prefetch_block(source: ArrayArguments, corner: Index, place: tuple[int, int, int]) -> None:
        z, y, x = place
        for r in unrolled(rows):
            if one_line:
                ask_for(source, moved(corner, (y + r) * width + x))
            else:
                ask_for(source, moved(corner, z, y + r, x))

    return prefetch_block
