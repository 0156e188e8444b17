"""What a correlation does with each tap: a multiply-add, or one of its relatives."""

from functools import cache
from typing import NamedTuple

import numpy as np
from llvmlite import ir

from syclten._core.launches import Scalar
from syclten._core.operators import identity_of
from syclten._device.language import Kernel, Packet, PacketType, constant, device_func, fma, splat
from syclten._device.language.primitives import primitive
from syclten._device.language.vectors import Vector
from syclten._ops.correlate.specs import NEGLIGIBLE, Rule


class TapRule(NamedTuple):
    """Device functions. A weight has one lane, and everything else is a whole packet."""

    empty: Kernel
    """() -> the total of no taps."""
    counts: Kernel
    """(weight) -> whether its tap takes part at all."""
    include: Kernel
    """(total, value, weight) -> total."""
    merge: Kernel
    """(total, total) -> total."""


@cache
def tap_rule(rule: Rule, packet: PacketType) -> TapRule:
    if rule in ("minimum", "maximum"):
        return _extreme(rule, packet)
    plain = TapRule(
        empty=device_func(lambda: splat(packet, 0)),
        counts=device_func(lambda weight: True),
        include=device_func(lambda total, value, weight: fma(value, splat(packet, weight), total)),
        merge=device_func(lambda a, b: a + b),
    )
    if rule == "real weights":
        return plain._replace(include=_include_real_part)
    if rule == "sparse" and packet.element.kind == "c":
        return plain._replace(include=_include_parts_that_matter)
    return plain._replace(counts=_matters) if rule == "sparse" else plain


def _extreme(name: str, packet: PacketType) -> TapRule:
    pick = getattr(np, name)
    low, high = Scalar.of(identity_of(name, packet.element), packet.element)
    return TapRule(
        empty=device_func(lambda: constant(packet, (low, high))),
        counts=device_func(lambda weight: bool(weight)),
        # The first operand is the one tested for NaN, and a value serves many totals.
        include=device_func(lambda total, value, weight: pick(value, total)),
        merge=device_func(lambda a, b: pick(a, b)),
    )


@primitive
def _scaled_sum(builder: ir.IRBuilder, value: Vector, factor: Vector, total: Vector) -> Vector:
    """`value * factor + total` for a real factor, which keeps an infinity in its own part."""
    factor = factor.splat(value.lanes)
    return total.with_parts(value.real.fma(factor, total.real), value.imag.fma(factor, total.imag))


@primitive
def _times_i(builder: ir.IRBuilder, value: Vector) -> Vector:
    return value.with_parts(-value.imag, value.real)


@device_func
def _matters(weight: Packet) -> bool:
    return bool(abs(weight) > NEGLIGIBLE)


@device_func
def _include_real_part(total: Packet, value: Packet, weight: Packet) -> Packet:
    return _scaled_sum(value, weight.real, total)


@device_func
def _include_parts_that_matter(total: Packet, value: Packet, weight: Packet) -> Packet:
    if _matters(weight.real):
        total = _scaled_sum(value, weight.real, total)
    if _matters(weight.imag):
        total = _scaled_sum(_times_i(value), weight.imag, total)
    return total
