"""A copy, and an element-wise formula, as operations."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from syclten._core.dtypes import DType
from syclten._core.hardware import Hardware
from syclten._core.launches import Plan
from syclten._core.operations import Result
from syclten._core.patterns import Elementwise
from syclten._core.sources import converted
from syclten._core.views import Source, broadcast, joint_shape, memory_order
from syclten._ops.copy.planning import plan_copy


@dataclass(frozen=True)
class Copy(Elementwise):
    dtype: DType

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        return (Result(inputs[0].shape, self.dtype, memory_order(inputs[0])),)

    def plan(self, hardware: Hardware, inputs: Sequence[Source], outputs: Sequence[Source]) -> Plan:
        return plan_copy(hardware, inputs[0], outputs[0])


@dataclass(frozen=True)
class Evaluation(Elementwise):
    """Of inputs that broadcast together."""

    formula: Callable[..., Source]
    """A function at a module's top level, of `dtype` and the inputs."""
    dtype: DType

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        shape = joint_shape(inputs)
        return (Result(shape, self.dtype, memory_order(broadcast(inputs[0], shape))),)

    def plan(self, hardware: Hardware, inputs: Sequence[Source], outputs: Sequence[Source]) -> Plan:
        value = self.formula(self.dtype, *(broadcast(x, outputs[0].shape) for x in inputs))
        return plan_copy(hardware, converted(value, self.dtype), outputs[0])
