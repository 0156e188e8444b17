"""Multiplies floats as a fraction times a power of a large base.

A tile is multiplied plainly. Only if that leaves the normal range is each factor scaled first.
"""

import numpy as np
from llvmlite import ir

from syclten._core.dtypes import members_of
from syclten._device.language import (
    Kernel,
    Memory,
    Packet,
    PacketType,
    convert,
    device_func,
    lesser,
    members,
    record,
    splat,
    unrolled,
    where,
)
from syclten._device.language.primitives import primitive
from syclten._device.language.vectors import Vector
from syclten._ops.lines.kernels.checks import in_all_lanes, size_of
from syclten._ops.lines.specs import Algebra
from syclten._ops.reduce.products import limit_of


@primitive
def _element(builder: ir.IRBuilder, value: Vector, exponent: Vector) -> Vector:
    """Of `value` times that power of the base."""
    size, limit = size_of(builder, value), limit_of(value.dtype)
    is_large, is_small = size.compare(">", limit), size.compare("<", 1 / limit)
    factor = is_large.select(size.lift(limit**-2), is_small.select(size.lift(limit**2), 1))
    change = is_large.select(size.lift(1), is_small.select(size.lift(-1), 0))
    if value.dtype.kind == "c":
        fraction = value.with_parts(value.real * factor, value.imag * factor)
    else:
        fraction = value * factor
    return record(builder, fraction, exponent + change)


@device_func
def _combine(one: Packet, other: Packet) -> Packet:
    (a, m), (b, n) = members(one), members(other)
    return _element(a * b, m + n)


class Scaled:
    def __init__(self, algebra: Algebra) -> None:
        self.dtypes = members_of(algebra.dtype)

    def combiner(self, lanes: int) -> Kernel:
        return _combine

    def summariser(self, lanes: int, count: int, along: bool) -> Kernel:
        number, real = (PacketType(dtype, lanes) for dtype in self.dtypes)
        limits = np.finfo(self.dtypes[0])
        lowest, highest, limit = float(limits.tiny), float(limits.max), limit_of(self.dtypes[0])

        @device_func
        def factor(tile: Memory, present: Memory, k: int) -> Packet:
            return where(present[k], convert(number, tile[k]), splat(number, 1))

        @device_func
        def summarise(tile: Memory, present: Memory) -> Packet:
            product, zero = factor(tile, present, 0), splat(real, 0)
            least = size = size_of(product)
            for k in unrolled(count - 1):
                product = product * factor(tile, present, k + 1)
                size = size_of(product)
                least = lesser(least, size)
            if in_all_lanes((least >= 1 / limit) & (size <= limit)):
                return record(product, zero)

            smallest = splat(real, 1)
            for k in unrolled(count):
                smallest = lesser(smallest, size_of(factor(tile, present, k)))
            if in_all_lanes(((least >= lowest) | (smallest == 0)) & (size <= highest)):
                return _element(product, zero)

            total = _element(factor(tile, present, 0), zero)
            for k in unrolled(count - 1):
                total = _combine(total, _element(factor(tile, present, k + 1), zero))
            return total

        return summarise
