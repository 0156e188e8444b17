"""Computes one block of a line."""

from typing import Any

from syclten._device.factories import factory
from syclten._device.language import (
    Kernel,
    Packet,
    PacketType,
    device_func,
    in_32_bits,
    registers,
    rolled,
    unrolled,
)
from syclten._ops.window.boxes.specs import BoxSpec
from syclten._ops.window.kernels.bodies import BoxBody

BATCH = 8


def packet_of(spec: BoxSpec) -> PacketType:
    return PacketType(spec.operands.working, spec.schedule.lanes)


def box_body(spec: BoxSpec) -> BoxBody:
    return factory(spec.body.factory)(spec.body, packet_of(spec))


def sweeper(spec: BoxSpec, read: Kernel, put: Kernel) -> Kernel:
    """Builds (line, own, count, taps, tail, shared), which has `put(line, r, result)` called for
    `count` outputs. That may overwrite what has been read.

    The first one's taps are `read(line, 0)` and on, and what follows them begins at `tail`, with
    one spare value at its end. All the windows hold `shared` too.
    """
    return (_in_registers if spec.schedule.items > 1 else _in_memory)(spec, read, put)


def _in_memory(spec: BoxSpec, read: Kernel, put: Kernel) -> Kernel:
    (empty, include, merge, _, finish), most = box_body(spec), spec.schedule.block
    total = PacketType(spec.body.total, spec.schedule.lanes)

    @device_func
    def sweep(line: Any, own: Any, count: int, taps: int, tail: int, shared: Packet) -> None:
        suffixes, prefix = registers(total, most), empty()
        for n in rolled(taps - count):
            shared = include(shared, read(line, taps - 1 - n), own)
        for n in rolled(count):
            suffixes[count - 1 - n] = shared = include(shared, read(line, count - 1 - n), own)
        for r in rolled(count):
            put(line, r, finish(merge(suffixes[r], prefix), own))
            prefix = include(prefix, read(line, tail + r), own)

    return sweep


def _in_registers(spec: BoxSpec, read: Kernel, put: Kernel) -> Kernel:
    """The same for whole blocks on a GPU, which must have many loads in flight at once."""
    (empty, include, merge, _, finish), most = box_body(spec), spec.schedule.block
    total, scalar, batch = PacketType(spec.body.total), packet_of(spec), min(most, BATCH)

    @device_func
    def sweep(line: Any, own: Any, count: int, taps: int, tail: int, shared: Packet) -> None:
        heads, tails, some = (
            registers(scalar, most),
            registers(scalar, most),
            registers(scalar, batch),
        )
        for r in unrolled(most):
            heads[r], tails[r] = read(line, r), read(line, tail + r)
        for first in rolled(most, in_32_bits(taps), batch):
            for n in unrolled(batch):
                some[n] = read(line, in_32_bits(min(first + n, taps - 1)))
            for n in unrolled(batch):
                if first + n < taps:
                    shared = include(shared, some[n], own)
        suffixes, prefix = registers(total, most), empty()
        for n in unrolled(most):
            suffixes[most - 1 - n] = shared = include(shared, heads[most - 1 - n], own)
        for r in unrolled(most):
            put(line, r, finish(merge(suffixes[r], prefix), own))
            prefix = include(prefix, tails[r], own)

    return sweep
