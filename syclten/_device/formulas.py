"""Evaluates an element-wise formula on a tuple of packets."""

import itertools
from functools import cache

from llvmlite import ir

from syclten._core.access import Formula, Step
from syclten._core.user_functions import UserFunction
from syclten._device.dialect import types
from syclten._device.language import (
    Kernel,
    Packet,
    PacketType,
    appended,
    convert,
    device_func,
    members,
    record,
    splat,
    unrolled,
    where,
    with_lane,
)
from syclten._device.language.arithmetic import apply_ufunc
from syclten._device.language.primitives import primitive
from syclten._device.language.vectors import Vector
from syclten._device.user_functions import scalar_function

Values = tuple[Packet, ...]
"""A formula's inputs, and then the values of its steps so far."""


class Steps(types.Type):
    """Carries steps to a primitive, with their operands as positions among the values."""

    def __init__(self, steps: Formula) -> None:
        self.steps = steps
        super().__init__(f"steps{steps}")


@primitive
def with_steps(builder: ir.IRBuilder, run: Steps, values: Values) -> Values:
    for function, positions, dtype in run.steps:
        operands = [values[position] for position in positions]
        if function == "astype":
            (value,) = operands
        elif function == "view":
            value = operands[0].view(dtype)
        elif function in ("real", "imag"):
            value = getattr(operands[0], str(function))
        elif function == "where":
            value = where(builder, *operands)
        elif function == "record":
            value = record(builder, *operands)
        elif str(function).startswith("member "):
            value = members(builder, *operands)[int(str(function).removeprefix("member "))]
        else:
            value = apply_ufunc(str(function), builder, *operands)
        values = (*values, convert(builder, PacketType(dtype), value))
    return values


@primitive
def operands_in_lane(
    builder: ir.IRBuilder, run: Steps, values: tuple[Vector, ...], lane: ir.Value
) -> Values:
    return tuple(members(builder, values[at].lane(lane)) for at in run.steps[0].operands)


@cache
def evaluator(formula: Formula, inputs: int, lanes: int) -> Kernel:
    """(inputs) -> the formula's value. A run of ufuncs is emitted at once, to compile fast."""
    steps = [
        step._replace(operands=tuple(~k if k < 0 else inputs + k for k in step.operands))
        for step in formula
    ]
    extend = None
    for is_named, run in itertools.groupby(steps, lambda step: isinstance(step.function, str)):
        for more in [_ufuncs(tuple(run))] if is_named else [_call(step, lanes) for step in run]:
            extend = _after(extend, more) if extend else more
    return _after(extend, device_func(lambda values: values[-1]))


def _after(first: Kernel, then: Kernel) -> Kernel:
    return device_func(lambda values: then(first(values)))


def _ufuncs(steps: Formula) -> Kernel:
    run = Steps(steps)
    return device_func(lambda values: with_steps(run, values))


def _call(step: Step, lanes: int) -> Kernel:
    assert isinstance(step.function, UserFunction)
    function, run = scalar_function(step.function, len(step.operands)), Steps((step,))
    packet, scalar = PacketType(step.dtype, lanes), PacketType(step.dtype)

    @device_func
    def lane_by_lane(values: Values) -> Values:
        result = splat(packet, 0)
        for lane in unrolled(lanes):
            value = function(*operands_in_lane(run, values, lane))
            result = with_lane(result, lane, splat(scalar, value))
        return appended(values, result)

    return lane_by_lane
