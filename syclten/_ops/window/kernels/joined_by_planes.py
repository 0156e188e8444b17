"""Passes along y, x and then z, in one trip through memory, on a CPU.

A work-group takes the same rows of plane after plane through the first two, and keeps the latest
in a ring. Whenever that holds enough for a register block of planes, the third runs along it.
"""

from typing import Any

from syclten._core.access import ArrayArguments, ArraySpec, Border
from syclten._device.access import prefetcher, writer
from syclten._device.language import (
    Index,
    Item,
    Kernel,
    Packet,
    PacketType,
    clip,
    constant,
    device_func,
    kernel,
    load,
    moved,
    registers,
    replace,
    rolled,
    store,
    uniform,
    unravel,
    unrolled,
)
from syclten._ops.window.kernels.bodies import line_body
from syclten._ops.window.kernels.row_buffer import buffer_filler, list_rows, position
from syclten._ops.window.specs import PlaneRing, RowBuffer, Window, WindowSpec


def _plane_slider(spec: WindowSpec) -> Kernel:
    operands, tiling = spec.operands, spec.tiling
    rows, lanes = tiling.rows, tiling.lanes
    packet = PacketType(operands.working, lanes)
    write = writer(operands.target, operands.result, lanes)

    @device_func
    def along_ring(line: tuple[PlaneRing, int, int], n: int) -> Packet:
        ring, oldest, at = line
        plane = oldest + n if oldest + n < ring.length else oldest + n - ring.length
        return load(packet, ring.values, plane * ring.pitch + at)

    slide = line_body(spec, -3).slider(rows, along_ring)

    @device_func
    def along_planes(
        ring: PlaneRing,
        own: Any,
        memory: Any,
        taps: int,
        target: ArrayArguments,
        corner: Index,
        size: Index,
        z: int,
    ) -> None:
        """Writes a register block of the group's planes, from `z`."""
        totals, oldest = registers(packet, rows), z % ring.length
        for y in rolled(size[-2]):
            for column in rolled(0, size[-1], lanes):
                slide(totals, (ring, oldest, column * rows + y * lanes), own, memory, taps)
                x = max(0, min(column, size[-1] - lanes))
                for r in unrolled(rows):
                    if z + r < size[-3]:
                        write(target, moved(corner, z + r, y, x), totals[r], size[-1] - x)

    return along_planes


def joined_by_planes(spec: WindowSpec) -> Kernel:
    operands, tiling = spec.operands, spec.tiling
    rank, rows, lanes, pitch = operands.rank, tiling.rows, tiling.lanes, tiling.pitch
    packet = PacketType(operands.working, lanes)
    stage_z, stage_y = line_body(spec, -3).stage, line_body(spec, -2).stage
    stage_x, _, along_rows = line_body(spec)
    fill_buffer, along_planes = buffer_filler(spec), _plane_slider(spec)
    ask_for, prefetches = prefetcher(operands.source), tiling.prefetch
    claims = prefetches and isinstance(operands.target, ArraySpec)
    claim = claims and prefetcher(operands.target)

    @kernel
    def windows_joined_by_planes(
        item: Item,
        source: ArrayArguments,
        border: Border,
        owns: tuple[Any, Any, Any],
        target: ArrayArguments,
        window: Window,
        tiles: Index,
        memories: tuple[Any, Any, Any],
        buffer: RowBuffer,
        ring: PlaneRing,
    ) -> None:
        shape = moved(uniform(rank, 1), ring.depth - 1, rows - 1, ring.width - 1)
        corner = unravel(item.get_group().get_group_id(0), tiles) * shape
        size = clip(window.outputs - corner, 0, shape)
        front, top = corner[-3] + window.origin[-3], corner[-2] + window.origin[-2]
        halo, height = window.taps[-3] - 1, rows + window.taps[-2] - 1
        stage_z(owns[0], memories[0], window.taps[-3], 0)
        stage_y(owns[1], memories[1], window.taps[-2], 0)
        stage_x(owns[2], memories[2], window.taps[-1], 0)
        list_rows(border, buffer, top, height)

        totals = registers(packet, rows)
        for n in rolled(size[-3] + halo):
            plane = position(front + n, border.shape[-3], border.boundaries[-3])
            following = position(front + n + 1, border.shape[-3], border.boundaries[-3])
            first, z = replace(replace(corner, -3, plane), -2, 0), n - halo
            if plane >= 0:
                given = source, owns[1], memories[1]
                fill_buffer(given, border, window, first, (rows, size[-1]), buffer, pitch)
            newest = n % ring.length * ring.pitch
            for column in rolled(0, size[-1], lanes):
                if prefetches:
                    for y in rolled(height):
                        ask_for(source, moved(first, following - plane, top + y, column))
                if claims:  # the stores come in bursts, which would wait for their cache lines
                    for r in unrolled(rows):
                        claim(target, moved(corner, z, r, column))
                if plane >= 0:
                    at = buffer.margin + window.origin[-1] + max(0, min(column, size[-1] - lanes))
                    along_rows(totals, buffer.values, at, window, owns[2], memories[2])
                else:
                    for r in unrolled(rows):
                        totals[r] = constant(packet, border.fill)
                for r in unrolled(rows):
                    store(ring.values, newest + column * rows + r * lanes, totals[r])
            if z >= 0 and (z % rows == rows - 1 or z == size[-3] - 1):
                along_planes(
                    ring, owns[0], memories[0], window.taps[-3], target, corner, size, z - z % rows
                )

    return windows_joined_by_planes
