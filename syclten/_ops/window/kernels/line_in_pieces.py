"""A line body along x on a GPU, where each work-item slides over its own piece of the line.

Neighbouring outputs share their loads that way. They then change hands through the tile, so that
neighbouring work-items store them.
"""

from typing import Any

from syclten._core.access import ArrayArguments, Border
from syclten._device.language import (
    Index,
    Item,
    Kernel,
    Memory,
    PacketType,
    await_copies,
    clip,
    device_func,
    divide,
    group_barrier,
    in_32_bits,
    kernel,
    load,
    moved,
    registers,
    store,
    uniform,
    unravel,
    unrolled,
)
from syclten._ops.window.kernels.bodies import line_body
from syclten._ops.window.kernels.register_blocks import block_writer
from syclten._ops.window.kernels.staging import stager
from syclten._ops.window.specs import Window, WindowSpec


def line_in_pieces(spec: WindowSpec) -> Kernel:
    """The dilation must divide the group's size."""
    operands, tiling, scalar = spec.operands, spec.tiling, PacketType(spec.operands.working)
    rank, piece, items, dilation = operands.rank, tiling.rows, tiling.group_size, spec.dilation
    stage_tile = stager(
        operands.source, scalar, operands.conjugated, rank, tiling.pitch, tiling.stagers, True
    )
    stage, slider, _ = line_body(spec)
    slide = slider(piece, device_func(lambda line, n: load(scalar, line[0], line[1] + n * line[2])))
    write_block = block_writer(tiling, operands.target, operands.result)

    @kernel
    def window_in_pieces(
        item: Item,
        source: ArrayArguments,
        border: Border,
        own: Any,
        target: ArrayArguments,
        window: Window,
        tiles: Index,
        tile: Memory,
        memory: Any,
    ) -> None:
        group, worker, ones = item.get_group(), item.get_local_id(0), uniform(rank, 1)
        shape, step = moved(ones, piece * items - 1), dilation or window.dilation[-1]
        corner = unravel(group.get_group_id(0), tiles) * shape
        size = in_32_bits(clip(window.outputs - corner, 0, shape))
        extent = in_32_bits(moved(size, (window.taps[-1] - 1) * step))

        stage_tile(source, border, corner + window.origin, ones, extent, tile, 0, worker)
        stage(own, memory, window.taps[-1], worker)
        await_copies()
        group_barrier(group)

        results = registers(scalar, piece)
        start = in_32_bits(worker + divide(worker, step) * step * (piece - 1))
        if start < size[-1]:
            slide(results, (tile, start, step), own, memory, window.taps[-1])
        group_barrier(group)
        if start < size[-1]:
            for r in unrolled(piece):
                store(tile, start + r * step, results[r])
        group_barrier(group)

        if worker < size[-1]:
            for r in unrolled(piece):
                results[r] = load(scalar, tile, worker + r * items)
            write_block(target, corner, size, (0, 0, worker), results, 0)

    return window_in_pieces
