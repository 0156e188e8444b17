"""A selection network as a block body."""

from typing import Any

from llvmlite import ir

from syclten._device.language import (
    Memory,
    PacketType,
    device_func,
    greater,
    in_32_bits,
    lesser,
    load,
)
from syclten._device.language.casts import cast
from syclten._device.language.primitives import Typed, primitive
from syclten._device.language.vectors import I64, Vector
from syclten._ops.rank.kernels.keys import key_of, value_of
from syclten._ops.rank.networks import Pick, selection_network
from syclten._ops.rank.specs import NetworkSpec
from syclten._ops.window.kernels.bodies import BlockBody
from syclten._ops.window.specs import Window, WindowSpec

PICKS = {"lesser": lesser, "greater": greater}


def network(spec: WindowSpec) -> BlockBody:
    assert isinstance(spec.body, NetworkSpec)
    tiling, packet = spec.tiling, PacketType(spec.operands.working, spec.tiling.lanes)
    steps, chosen = selection_network(spec.body.taps, spec.body.rank, tiling.rows)
    widens = tiling.lanes == 1 and packet.element.itemsize < 4  # a GPU compares whole registers

    @primitive
    def select(
        builder: ir.IRBuilder,
        results: Typed,
        tile: ir.Value,
        top: ir.Value,
        plane: ir.Value,
        dilation: ir.Value,
    ) -> None:
        """Emitted at once: numba would take minutes over so many lines."""
        values: dict[int, Vector] = {}
        for number, step in steps.items():
            if isinstance(step, Pick):
                values[number] = PICKS[step.which](builder, values[step.a], values[step.b])
                continue
            z, y, x = step
            column = builder.add(builder.mul(plane, I64(z)), builder.mul(dilation, I64(x)))
            at = builder.add(builder.add(top, column), I64(y * tiling.row_distance))
            key = key_of(builder, load(builder, packet, tile, at))
            values[number] = cast(key, "i4") if widens else key
        for row, number in enumerate(chosen):
            result = value_of(builder, packet, values[number])
            builder.store(result.pack(), builder.gep(results.value, [I64(row)]))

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
        select(results, tile, in_32_bits(top), plane, in_32_bits(window.dilation[-1]))

    return BlockBody(device_func(lambda own, window, corner, plane, memory, worker: 0), block)
