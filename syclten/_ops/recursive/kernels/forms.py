"""Takes a tile through a filter, in place."""

import numpy as np

from syclten._device.language import (
    Kernel,
    Memory,
    Packet,
    PacketType,
    device_func,
    fma,
    load,
    registers,
    rolled,
    splat,
    store,
    unrolled,
    where,
)
from syclten._ops.recursive.specs import HELD, Stages


def _fade_test(packet: PacketType) -> Kernel:
    """In silence the states would circle among the subnormal numbers, which are slow."""
    tiny = float(np.finfo(packet.element).tiny)
    if packet.element.kind == "c":
        return device_func(lambda state: abs(state.real) + abs(state.imag) < tiny)
    return device_func(lambda state: abs(state) < tiny)


def sections(packet: PacketType, width: int) -> Kernel:
    scalar, has_faded = PacketType(packet.element), _fade_test(packet)
    coefficient = device_func(
        lambda stages, at: splat(packet, load(scalar, stages.coefficients, at))
    )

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
                y = fma(b0, x, near)
                near = fma(-a1, y, fma(b1, x, far))
                far = fma(-a2, y, b2 * x)
                store(tile, first + t * step, y)
            is_silent = has_faded(near) & has_faded(far)
            store(stages.states, at, where(is_silent, splat(packet, 0), near))
            store(stages.states, at + width, where(is_silent, splat(packet, 0), far))

    return run


def polynomial(packet: PacketType, width: int) -> Kernel:
    """Unfused, and in SciPy's order. At a high order, only the same rounding gives its values."""
    room = HELD + 1  # as a zero follows the last state
    scalar, has_faded = PacketType(packet.element), _fade_test(packet)

    @device_func
    def advanced(following: Packet, x: Packet, b: Packet, y: Packet, a: Packet) -> Packet:
        return following + x * splat(packet, b) - y * splat(packet, a)

    @device_func
    def run(stages: Stages, own: int, tile: Memory, first: int, step: int, count: int) -> None:
        table, states, order = stages.coefficients, stages.states, stages.order
        held, b, a = registers(packet, room), registers(scalar, room), registers(scalar, room)
        for k in unrolled(room):
            held[k] = load(packet, states, own + k * width)
            b[k] = load(scalar, table, min(k, order))
            a[k] = load(scalar, table, min(k, order) + order + 1)
        for t in rolled(count):
            x = load(packet, tile, first + t * step)
            y = held[0] + splat(packet, b[0]) * x
            store(tile, first + t * step, y)
            for quarter in unrolled(HELD // 4):
                if 4 * quarter < order:  # a GPU computes each side of a short branch
                    for i in unrolled(4):
                        k = 4 * quarter + i
                        if k < order:
                            held[k] = advanced(held[k + 1], x, b[k + 1], y, a[k + 1])
            if order > HELD:
                for k in rolled(HELD, order):
                    following = load(packet, states, own + (k + 1) * width)
                    of_x, of_y = load(scalar, table, k + 1), load(scalar, table, order + k + 2)
                    store(states, own + k * width, advanced(following, x, of_x, y, of_y))
                held[HELD] = load(packet, states, own + HELD * width)
        is_silent = has_faded(held[0])
        for k in unrolled(HELD):
            is_silent &= has_faded(held[k])
        for k in unrolled(HELD):
            store(states, own + k * width, where(is_silent, splat(packet, 0), held[k]))

    return run


FORMS = {"sections": sections, "polynomial": polynomial}
