"""Combines the lanes of one packet, by halves."""

from collections.abc import Callable

from llvmlite import ir

from syclten._device.language import members, record
from syclten._device.language.arithmetic import apply_ufunc
from syclten._device.language.primitives import primitive
from syclten._device.language.vectors import Vector


def _by_halves(combine: Callable[[Vector, Vector], Vector], value: Vector) -> Vector:
    while value.lanes > 1:
        half = value.lanes // 2
        value = combine(
            value.shuffle(value, range(half)), value.shuffle(value, range(half, 2 * half))
        )
    return value


@primitive
def sum_of_lanes(builder: ir.IRBuilder, value: Vector) -> Vector:
    return _by_halves(lambda a, b: a + b, value)


@primitive
def minimum_of_lanes(builder: ir.IRBuilder, value: Vector) -> Vector:
    return _by_halves(lambda a, b: apply_ufunc("minimum", builder, a, b), value)


@primitive
def maximum_of_lanes(builder: ir.IRBuilder, value: Vector) -> Vector:
    return _by_halves(lambda a, b: apply_ufunc("maximum", builder, a, b), value)


@primitive
def one_of_lanes(builder: ir.IRBuilder, value: Vector, wanted: Vector) -> Vector:
    """Any of the `wanted` lanes, in every lane."""

    def either(a: Vector, b: Vector) -> Vector:
        return members(builder, a)[1].select(a, b)

    return members(builder, _by_halves(either, record(builder, value, wanted)))[0].splat(
        value.lanes
    )
