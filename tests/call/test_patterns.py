"""An operation that declares its pattern works eagerly, lazily and on Dask, with nothing more."""

from dataclasses import dataclass

import numpy as np
import pytest

import syclten
from syclten._call.call import Outs
from syclten._call.eager import begin
from syclten._call.operands import Operand
from syclten._call.stages import Staged
from syclten._core.launches import Plan
from syclten._core.operations import Result
from syclten._core.padding import Margin, padded
from syclten._core.patterns import Elementwise, Halo, WholeLines, Windowed
from syclten._core.sources import mapped
from syclten._core.views import Axis, broadcast, joint_shape, own_axes
from syclten._ops.copy.operation import Copy
from syclten._ops.copy.planning import plan_copy
from syclten._public import public
from tests.dask_arrays import assert_computes, chunked
from tests.targets import POISON, assert_matches, random


@dataclass(frozen=True)
class SumAndDifference(Elementwise):
    def results(self, inputs):
        return (Result.in_c_order(joint_shape(inputs), inputs[0].dtype),) * 2

    def plan(self, hardware, inputs, outputs):
        a, b = (broadcast(x, outputs[0].shape) for x in inputs)
        values = (mapped(name, a.dtype, a, b) for name in ("add", "subtract"))
        plans = map(plan_copy, [hardware] * 2, values, outputs)
        return Plan(tuple(launch for plan in plans for launch in plan.launches))


@dataclass(frozen=True)
class LastRowsFirst(WholeLines):
    whole_axes = (0,)

    def results(self, inputs):
        return (Result.in_c_order((3, *inputs[0].shape[1:]), inputs[0].dtype),)

    def plan(self, hardware, inputs, outputs):
        (x,) = inputs
        rows = x.remap([Axis(3, 0, -1), *own_axes(x)[1:]], [x.shape[0] - 1])
        return plan_copy(hardware, rows, outputs[0])


@dataclass(frozen=True)
class RowAbove(Windowed):
    def results(self, inputs):
        return (Result.in_c_order(inputs[0].shape, inputs[0].dtype),)

    def plan(self, hardware, inputs, outputs):
        (x,) = inputs
        return plan_copy(
            hardware, padded(x, [Margin(1, 0), Margin(0, 0)]).remap(own_axes(x)), outputs[0]
        )

    def halos(self, inputs):
        return {0: Halo(before=1, after=0)}


@dataclass(frozen=True)
class FlipIfNegative(Staged):
    """It reads a value back to choose its last launch, and has a second result."""

    def results(self, inputs):
        return (Result.in_c_order(inputs[0].shape, inputs[0].dtype),) * 2

    def run(self, stages):
        (x,) = stages.inputs
        (copy,) = stages.compute(Copy(x.dtype), x)
        is_negative = stages.report(Copy(x.dtype), x)()[0, 0] < 0
        outputs = stages.finish(SumAndDifference(), *((x, copy) if is_negative else (copy, x)))
        return outputs[::-1] if is_negative else outputs


@public
def apply(operation, a: Operand, b: Operand = None, out=None):
    operands = {"a": a} if b is None else {"a": a, "b": b}
    return begin(out and Outs(out), **operands).run_all(operation)


X, Y = random((9, 40)), random((1, 40), seed=1)
CASES = [
    (SumAndDifference(), (X, Y), (X + Y, X - Y)),
    (LastRowsFirst(), (X,), (X[:-4:-1],)),
    (RowAbove(), (X,), (np.pad(X, ((1, 0), (0, 0)))[:-1],)),
]
each_case = pytest.mark.parametrize(
    ("operation", "operands", "expected"), CASES, ids=[case[0].name for case in CASES]
)


@each_case
def test_eagerly(device, operation, operands, expected):
    out = tuple(device.put(np.full_like(wanted, POISON)) for wanted in expected)
    apply(operation, *map(device.put, operands), out=out)
    for result, wanted in zip(out, expected, strict=True):
        assert_matches(result, wanted, 0)


@each_case
def test_lazily(device, operation, operands, expected):
    tensors = apply(operation, *(syclten.lazy(device.put(x)) for x in operands))
    for tensor, wanted in zip(tensors, expected, strict=True):
        assert_matches(tensor[1:, 5:].eval(), wanted[1:, 5:], 0)


@each_case
def test_on_chunks(device, operation, operands, expected):
    results = apply(operation, *(chunked(x, (2, 17), device) for x in operands))
    for result, wanted in zip(results, expected, strict=True):
        assert_computes(result, wanted, device, 0)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_stage_reads_a_value_back(device, sign):
    x = abs(X) * sign
    expected = (2 * x, 0 * abs(x))[::sign]
    out = device.put(x), None
    for results in (
        apply(FlipIfNegative(), device.put(x)),
        apply(FlipIfNegative(), out[0], out=out),
        [tensor.eval() for tensor in apply(FlipIfNegative(), syclten.lazy(device.put(x)))],
    ):
        for result, wanted in zip(results, expected, strict=True):
            assert_matches(result, wanted, 0)
    with pytest.raises(TypeError, match="map_blocks"):
        apply(FlipIfNegative(), chunked(x, 4, device))
