"""A copy as an operation."""

from collections.abc import Sequence
from dataclasses import dataclass

from syclten._core.dtypes import DType
from syclten._core.hardware import Hardware
from syclten._core.launches import Plan
from syclten._core.operations import Result
from syclten._core.patterns import Elementwise
from syclten._core.views import Source, memory_order
from syclten._ops.copy.planning import plan_copy


@dataclass(frozen=True)
class Copy(Elementwise):
    dtype: DType

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        return (Result(inputs[0].shape, self.dtype, memory_order(inputs[0])),)

    def plan(self, hardware: Hardware, inputs: Sequence[Source], outputs: Sequence[Source]) -> Plan:
        return plan_copy(hardware, inputs[0], outputs[0])
