"""Accumulates a weighted sum: a multiply-add for each tap, or one of its relatives."""

from functools import cache

from llvmlite import ir

from syclten._device.language import Kernel, Packet, PacketType, device_func, fma, splat
from syclten._device.language.casts import cast
from syclten._device.language.primitives import primitive
from syclten._device.language.vectors import Vector
from syclten._ops.correlate.specs import NEGLIGIBLE, SumSpec
from syclten._ops.window.kernels.bodies import Accumulator, every_tap, table_entries


@cache
def weighted_sum(spec: SumSpec, packet: PacketType, at_once: int) -> Accumulator:
    include = device_func(lambda total, value, weight: fma(value, splat(packet, weight), total))
    if spec.weighting == "real":
        include = _include_real_part
    elif spec.weighting == "sparse" and packet.element.kind == "c":
        include = _include_parts_that_matter
    return Accumulator(
        table_entries(spec.weights, packet.element, at_once, spec.conjugated),
        empty=device_func(lambda: splat(packet, 0)),
        include=include,
        merge=device_func(lambda a, b: a + b),
        counts=weight_test(spec, packet),
    )


def weight_test(spec: SumSpec, packet: PacketType) -> Kernel:
    """Whether a weight's tap takes part. The parts of a complex one are tested as they are used."""
    return _matters if spec.weighting == "sparse" and packet.element.kind != "c" else every_tap


@primitive
def scaled_sum(builder: ir.IRBuilder, value: Vector, factor: Vector, total: Vector) -> Vector:
    """`value * factor + total` for a real factor, which keeps an infinity in its own part."""
    factor = factor.splat(value.lanes)
    if value.dtype.kind != "c":
        return value.fma(factor, total)
    return total.with_parts(value.real.fma(factor, total.real), value.imag.fma(factor, total.imag))


@primitive
def scaled(builder: ir.IRBuilder, value: Vector, factor: Vector) -> Vector:
    """The same with no total. The factor may be a number."""
    factor = cast(factor, value.real.dtype).splat(value.lanes)
    if value.dtype.kind != "c":
        return value * factor
    return value.with_parts(value.real * factor, value.imag * factor)


@primitive
def _times_i(builder: ir.IRBuilder, value: Vector) -> Vector:
    return value.with_parts(-value.imag, value.real)


@device_func
def _matters(weight: Packet) -> bool:
    return bool(abs(weight) > NEGLIGIBLE)


@device_func
def _include_real_part(total: Packet, value: Packet, weight: Packet) -> Packet:
    return scaled_sum(value, weight.real, total)


@device_func
def _include_parts_that_matter(total: Packet, value: Packet, weight: Packet) -> Packet:
    if _matters(weight.real):
        total = scaled_sum(value, weight.real, total)
    if _matters(weight.imag):
        total = scaled_sum(_times_i(value), weight.imag, total)
    return total
