"""Accumulates with any two operators."""

from functools import cache

from syclten._device.language import Packet, PacketType, constant, convert, device_func, splat
from syclten._device.operators import packet_operator
from syclten._ops.correlate.specs import SemiringSpec
from syclten._ops.window.kernels.bodies import Accumulator, table_entries


@cache
def semiring_sum(spec: SemiringSpec, packet: PacketType, at_once: int) -> Accumulator:
    semiring, (low, high) = spec.semiring, spec.empty
    operand, summed = (PacketType(x, packet.lanes) for x in (semiring.operands, semiring.total))
    multiply = packet_operator(semiring.multiply, operand, semiring.swapped)
    add = packet_operator(semiring.add, summed)

    @device_func
    def merge(a: Packet, b: Packet) -> Packet:
        return convert(packet, add(convert(summed, a), convert(summed, b)))

    @device_func
    def include(total: Packet, value: Packet, weight: Packet) -> Packet:
        return merge(total, multiply(convert(operand, value), splat(operand, weight)))

    entries = table_entries(spec.weights, packet.element, at_once, spec.conjugated)
    return Accumulator(entries, device_func(lambda: constant(packet, (low, high))), include, merge)
