"""Takes a tile through a filter, in place.

Nothing is fused, and the order is SciPy's. An ill-conditioned filter's result is largely rounding
error, which only the same operations repeat.
"""

import numpy as np

from syclten._device.language import (
    Kernel,
    Memory,
    Packet,
    PacketType,
    device_func,
    load,
    registers,
    rolled,
    splat,
    store,
    unrolled,
    where,
)
from syclten._ops.recursive.specs import HELD, Stages


def _coefficient_reader(packet: PacketType) -> Kernel:
    scalar = PacketType(packet.element)
    return device_func(lambda stages, at: splat(packet, load(scalar, stages.coefficients, at)))


def _fade_test(packet: PacketType) -> Kernel:
    """In silence the states would circle among the subnormal numbers, which are slow."""
    tiny = float(np.finfo(packet.element).tiny)
    if packet.element.kind == "c":
        return device_func(lambda state: abs(state.real) + abs(state.imag) < tiny)
    return device_func(lambda state: abs(state) < tiny)


def sections(packet: PacketType, width: int) -> Kernel:
    coefficient, has_faded = _coefficient_reader(packet), _fade_test(packet)

    @device_func
    def run(stages: Stages, own: int, tile: Memory, first: int, step: int, count: int) -> None:
        for n in rolled(stages.number):
            b0, b1 = coefficient(stages, 6 * n), coefficient(stages, 6 * n + 1)
            b2 = coefficient(stages, 6 * n + 2)
            a1, a2 = coefficient(stages, 6 * n + 4), coefficient(stages, 6 * n + 5)
            at = own + 2 * n * width
            near, far = load(packet, stages.states, at), load(packet, stages.states, at + width)
            for t in rolled(count):
                x = load(packet, tile, first + t * step)
                y = b0 * x + near
                near = b1 * x - a1 * y + far
                far = b2 * x - a2 * y
                store(tile, first + t * step, y)
            is_silent = has_faded(near) & has_faded(far)
            store(stages.states, at, where(is_silent, splat(packet, 0), near))
            store(stages.states, at + width, where(is_silent, splat(packet, 0), far))

    return run


def polynomial(packet: PacketType, width: int) -> Kernel:
    room = HELD + 1  # as a zero follows the last state
    coefficient, has_faded = _coefficient_reader(packet), _fade_test(packet)

    @device_func
    def advanced(stages: Stages, k: int, following: Packet, x: Packet, y: Packet) -> Packet:
        b, a = coefficient(stages, k + 1), coefficient(stages, stages.order + k + 2)
        return following + x * b - y * a

    @device_func
    def run(stages: Stages, own: int, tile: Memory, first: int, step: int, count: int) -> None:
        held, states, order = registers(packet, room), stages.states, stages.order
        for k in unrolled(room):
            held[k] = load(packet, states, own + k * width)
        for t in rolled(count):
            x = load(packet, tile, first + t * step)
            y = held[0] + coefficient(stages, 0) * x
            store(tile, first + t * step, y)
            for k in unrolled(HELD):
                if k < order:
                    held[k] = advanced(stages, k, held[k + 1], x, y)
            if order > HELD:
                for k in rolled(HELD, order):
                    following = load(packet, states, own + (k + 1) * width)
                    store(states, own + k * width, advanced(stages, k, following, x, y))
                held[HELD] = load(packet, states, own + HELD * width)
        is_silent = has_faded(held[0])
        for k in unrolled(HELD):
            is_silent &= has_faded(held[k])
        for k in unrolled(HELD):
            store(states, own + k * width, where(is_silent, splat(packet, 0), held[k]))

    return run


FORMS = {"sections": sections, "polynomial": polynomial}
