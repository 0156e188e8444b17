"""The least or the greatest value. A NaN wins, but for "fmin"."""

from functools import cache

from llvmlite import ir

from syclten._core.launches import Scalar
from syclten._core.operators import identity_of
from syclten._device.language import (
    Kernel,
    PacketType,
    constant,
    device_func,
    greater,
    lesser,
    splat,
)
from syclten._device.language.arithmetic import apply_ufunc
from syclten._device.language.primitives import primitive
from syclten._device.language.vectors import Vector
from syclten._ops.morphology.specs import ABSENT, ExtremeBoxSpec, ExtremeSpec, Pick, RaisedSpec
from syclten._ops.window.kernels.bodies import (
    Accumulator,
    BoxBody,
    every_tap,
    no_entries,
    table_entries,
)


@cache
def picker(pick: Pick) -> Kernel:
    """(total, value) -> total."""

    def better(builder: ir.IRBuilder, total: Vector, value: Vector) -> Vector:
        if value.dtype.kind != "f" or value.lanes == 1 or pick == "fmin":
            return apply_ufunc(pick, builder, value, total)
        # A CPU's instruction keeps a total that is NaN. Setting every bit makes one, with no blend.
        best = (lesser if pick == "minimum" else greater)(builder, value, total)
        bits = best.view(f"i{value.dtype.itemsize}")
        return (bits | value.compare("!=", value).select(bits.lift(-1), 0)).view(value.dtype)

    return primitive(better)


@cache
def worst(pick: Pick, packet: PacketType) -> Kernel:
    low, high = Scalar.of(identity_of(pick, packet.element), packet.element)
    return device_func(lambda: constant(packet, (low, high)))


@cache
def extreme(spec: ExtremeSpec, packet: PacketType, at_once: int) -> Accumulator:
    better = picker(spec.pick)
    if spec.footprint is None:
        entries, counts = no_entries(at_once), every_tap
    else:
        entries = table_entries(spec.footprint, packet.element, at_once)
        counts = device_func(lambda present: bool(present))
    include = device_func(lambda total, value, present: better(total, value))
    return Accumulator(entries, worst(spec.pick, packet), include, better, counts)


@cache
def extreme_of_box(spec: ExtremeBoxSpec, packet: PacketType) -> BoxBody:
    better, same = picker(spec.pick), device_func(lambda total, _: total)
    include = device_func(lambda total, value, own: better(total, value))
    return BoxBody(worst(spec.pick, packet), include, merge=better, repeat=same, finish=same)


@cache
def raised_extreme(spec: RaisedSpec, packet: PacketType, at_once: int) -> Accumulator:
    better, is_float = picker(spec.pick), spec.heights.dtype.kind == "f"
    return Accumulator(
        table_entries(spec.heights, spec.heights.dtype, at_once),
        worst(spec.pick, packet),
        device_func(lambda total, value, height: better(total, value + splat(packet, height))),
        merge=better,
        counts=device_func(lambda height: bool(height == height if is_float else height != ABSENT)),
    )
