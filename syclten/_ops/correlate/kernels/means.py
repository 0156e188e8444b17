"""The mean of a box, in each of the ways that `Averaging` lists."""

from functools import cache

import numpy as np

from syclten._core.dtypes import DType, members_of
from syclten._device.language import (
    Kernel,
    Packet,
    PacketType,
    constant,
    convert,
    device_func,
    fma,
    members,
    record,
    splat,
    where,
)
from syclten._device.language.vectors import part_dtype
from syclten._ops.correlate.kernels.weighted_sum import scaled, scaled_sum
from syclten._ops.correlate.specs import Divisor, MeanSpec
from syclten._ops.window.kernels.bodies import BoxBody


@cache
def mean(spec: MeanSpec, packet: PacketType) -> BoxBody:
    total, real = PacketType(spec.total, packet.lanes), PacketType(_real(spec))
    if spec.averaging == "compensated":
        return _compensated(total, real)

    @device_func
    def rounded(sum: Packet, own: Divisor) -> Packet:
        return convert(packet, scaled(sum, constant(real, own.reciprocal)))

    return BoxBody(
        empty=device_func(lambda: splat(total, 0)),
        include=device_func(lambda sum, value, own: sum + convert(total, value)),
        merge=device_func(lambda a, b: a + b),
        repeat=device_func(lambda sum, times: scaled(sum, splat(real, times))),
        finish=rounded if spec.averaging == "wider" else quotient_truncator(packet),
    )


def _real(spec: MeanSpec) -> DType:
    return part_dtype(members_of(spec.total)[0])


@cache
def quotient_truncator(packet: PacketType) -> Kernel:
    """A product with the reciprocal may fall just short of an integer. Its remainder tells."""

    @device_func
    def truncated_quotient(sum: Packet, own: Divisor) -> Packet:
        size, reciprocal = constant(packet, own.size), constant(packet, own.reciprocal)
        guess = sum * reciprocal
        return np.trunc(fma(fma(guess, -size, sum), reciprocal, guess))

    return truncated_quotient


def _compensated(total: PacketType, real: PacketType) -> BoxBody:
    """A total is a rounded sum, and all that its additions lost, by Knuth's two-sum."""

    @device_func
    def include(sums: Packet, value: Packet, own: Divisor) -> Packet:
        (high, low), scale = members(sums), constant(real, own.scale)
        sum = scaled_sum(value, scale, high)
        part = sum - high
        return record(sum, low + ((high - (sum - part)) + scaled_sum(value, scale, -part)))

    @device_func
    def merge(a: Packet, b: Packet) -> Packet:
        (high, low), (other_high, other_low) = members(a), members(b)
        sum = high + other_high
        part = sum - high
        return record(sum, (low + other_low) + ((high - (sum - part)) + (other_high - part)))

    @device_func
    def repeat(sums: Packet, times: int) -> Packet:
        (high, low), factor = members(sums), splat(real, times)
        product = scaled(high, factor)
        return record(product, scaled_sum(low, factor, scaled_sum(high, factor, -product)))

    @device_func
    def finish(sums: Packet, own: Divisor) -> Packet:
        (high, low), reciprocal = members(sums), constant(real, own.reciprocal)
        guess = scaled(high + low, reciprocal)
        rest = scaled_sum(guess, -constant(real, own.size), high) + low
        mean = scaled_sum(rest, reciprocal, guess)
        return where(np.isnan(mean), scaled(high, reciprocal), mean)  # inf - inf was no error

    return BoxBody(device_func(lambda: splat(total, 0)), include, merge, repeat, finish)
