"""Derivatives over three taps, each written for one output.

Once a register block is unrolled, the compiler shares the loads and differences of its rows.
"""

import functools
from typing import Any

from syclten._device.language import (
    Kernel,
    Memory,
    Packet,
    PacketType,
    device_func,
    load,
    moved,
    uniform,
    unrolled,
)
from syclten._ops.correlate.specs import DerivativeSpec, Triad
from syclten._ops.window.kernels.bodies import BlockBody, tap_reader
from syclten._ops.window.specs import Triple, Window, WindowSpec

FORMULAS = {
    # As in SciPy, a centre that is not finite spoils the result, though its weight is zero.
    "first": device_func(lambda a, b, c: (c - a) + (b - b)),
    "second": device_func(lambda a, b, c: (a - b) + (c - b)),
    "sobel": device_func(lambda a, b, c: (a + c) + (b + b)),
    "prewitt": device_func(lambda a, b, c: (a + c) + b),
}
STEPS = [(1, 0, 0), (0, 1, 0), (0, 0, 1)]


def derivative(spec: WindowSpec) -> BlockBody:
    assert isinstance(spec.body, DerivativeSpec)
    triads, operands, tiling = spec.body.triads, spec.operands, spec.tiling
    packet, read_tap = PacketType(operands.working, tiling.lanes), tap_reader(operands)
    rank, rows, row_distance = operands.rank, tiling.rows, tiling.row_distance
    z, y, x = (int(triad is not None) for triad in triads)  # the centre

    @device_func
    def staged(tile: tuple[Memory, int, int, int], z: int, y: int, x: int) -> Packet:
        values, top, plane, dilation = tile
        return load(packet, values, top + z * plane + x * dilation + y * row_distance)

    from_tile = _formula(triads, staged)
    from_source = _formula(
        triads,
        device_func(lambda around, z, y, x: read_tap(around, moved(uniform(rank, 0), z, y, x))),
    )

    @device_func
    def block(
        results: Memory,
        tile: Memory,
        top: int,
        plane: int,
        own: Any,
        window: Window,
        memory: Any,
        prepared: int,
    ) -> None:
        for r in unrolled(rows):
            results[r] = from_tile((tile, top, plane, window.dilation[-1]), z, y + r, x)

    return BlockBody(
        prepare=device_func(lambda own, window, corner, plane, memory, worker: 0),
        block=block,
        single=device_func(lambda own, window, around: from_source(around, z, y, x)),
    )


def _formula(triads: tuple[Triad | None, ...], read: Kernel) -> Kernel:
    """Like `read`, a function of a source and a place in it."""
    along = [(triad, step) for triad, step in zip(triads, STEPS, strict=True) if triad]
    if "second" in triads:
        return functools.reduce(_sum, (_across(read, *one) for one in along))
    # Smoothing along y comes last, as its rows then share all that came before.
    for one in sorted(along, key=lambda one: (one[0] != "first", one[1] == STEPS[1])):
        read = _across(read, *one)
    return read


def _across(read: Kernel, triad: Triad, step: Triple) -> Kernel:
    formula, (dz, dy, dx) = FORMULAS[triad], step

    @device_func
    def combine(source: Any, z: int, y: int, x: int) -> Packet:
        before, after = read(source, z - dz, y - dy, x - dx), read(source, z + dz, y + dy, x + dx)
        return formula(before, read(source, z, y, x), after)

    return combine


def _sum(one: Kernel, other: Kernel) -> Kernel:
    return device_func(lambda source, z, y, x: one(source, z, y, x) + other(source, z, y, x))
