"""How a product's kernels take a term into a total."""

from syclten._device.language import Kernel, PacketType, convert, device_func, fma
from syclten._device.operators import packet_operator
from syclten._ops.contract.specs import Semiring


def accumulator(semiring: Semiring, lanes: int) -> Kernel:
    """(total, a, b) -> add(total, multiply(a, b))."""
    if semiring.is_ordinary:
        return device_func(lambda total, a, b: fma(a, b, total))
    packet = PacketType(semiring.total, lanes)
    add = packet_operator(semiring.add, packet)
    multiply = packet_operator(
        semiring.multiply, PacketType(semiring.operands, lanes), semiring.swapped
    )
    return device_func(lambda total, a, b: add(total, convert(packet, multiply(a, b))))
