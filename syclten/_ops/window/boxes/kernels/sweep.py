"""Computes one block of a line."""

from typing import Any

from syclten._device.factories import factory
from syclten._device.language import (
    Kernel,
    Packet,
    PacketType,
    batched,
    device_func,
    registers,
    rolled,
    unrolled,
)
from syclten._ops.window.boxes.specs import BoxSpec
from syclten._ops.window.kernels.bodies import BoxBody


def packet_of(spec: BoxSpec) -> PacketType:
    return PacketType(spec.operands.working, spec.schedule.lanes)


def box_body(spec: BoxSpec) -> BoxBody:
    return factory(spec.body.factory)(spec.body, packet_of(spec))


def sweeper(spec: BoxSpec, read: Kernel, put: Kernel) -> Kernel:
    """Calls `put(line, r, result)` for `count` outputs, and may overwrite what it has read.

    The first one's taps are `read(line, 0)` and on, and what follows them begins at `tail`, with
    one spare value at its end. All the windows hold `shared` too.
    """
    (empty, include, merge, _, finish), most = box_body(spec), spec.schedule.block
    total, packet = PacketType(spec.body.total, spec.schedule.lanes), packet_of(spec)
    in_registers = spec.schedule.items > 1
    turns, spare_turns = (unrolled, batched) if in_registers else (rolled, rolled)

    @device_func
    def sweep(line: Any, own: Any, count: int, taps: int, tail: int, shared: Packet) -> None:
        suffixes, prefix = registers(total, most), empty()
        if in_registers:  # whose stores wait, so that all the loads are in flight together
            count, results = most, registers(packet, most)
        for n in spare_turns(taps - count):
            shared = include(shared, read(line, taps - 1 - n), own)
        for n in turns(count):
            suffixes[count - 1 - n] = shared = include(shared, read(line, count - 1 - n), own)
        for r in turns(count):
            result = finish(merge(suffixes[r], prefix), own)
            prefix = include(prefix, read(line, tail + r), own)
            if in_registers:
                results[r] = result
            else:
                put(line, r, result)
        if in_registers:
            for r in unrolled(most):
                put(line, r, results[r])

    return sweep
