"""The analytic signal. Its real part is the input, so only real transforms are needed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from syclten._call.stages import StagedLines, Stages
from syclten._core.buffers import Buffer
from syclten._core.dtypes import DType
from syclten._core.hardware import Hardware
from syclten._core.launches import Plan
from syclten._core.operations import Planned, Result
from syclten._core.padding import Margin, padded
from syclten._core.sources import converted, mapped, with_number
from syclten._core.views import Shape, Source, memory_order, with_entry
from syclten._ops.copy.planning import plan_copy
from syclten._ops.strands.planning import during, time_last, transposed


@dataclass(frozen=True)
class AnalyticSignal(StagedLines):
    axis: int
    length: int
    """To which the input is cut, or padded with zeros."""
    dtype: DType

    @property
    def name(self) -> str:
        return "the array library"

    @property
    def whole_axes(self) -> Shape:
        return (self.axis,)

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        shape = with_entry(inputs[0].shape, self.axis, self.length)
        return (Result(shape, self.dtype, memory_order(inputs[0])),)

    def run(self, stages: Stages) -> Sequence[Buffer]:
        (x,), (result,), sizes = stages.inputs, stages.results, (self.length,)
        if 0 in result.shape:
            return stages.outputs()
        device, order = stages.placement.for_transforms(), tuple(time_last(x.view(0), self.axis))
        stages = stages.keeping_in(device)
        (lines,) = stages.compute(_Lines(self, order), x)
        spectra = device.transform("rfftn", lines.array, sizes)
        del lines
        spectra = stages.compute(_QuarterTurn(self.length), device.describe(spectra))[0].array
        spectra = device.transform("irfftn", spectra, sizes)
        return stages.finish(_Joining(self, order), x, device.describe(spectra))

    def fitted(self, source: Source, order: Shape) -> Source:
        kept = min(self.length, source.shape[self.axis])
        return _within_zeros(during(transposed(source, order), 0, kept), 0, self.length - kept)


def _within_zeros(lines: Source, before: int, after: int) -> Source:
    return padded(lines, [*[Margin(0, 0)] * (len(lines.shape) - 1), Margin(before, after)])


@dataclass(frozen=True)
class _Lines(Planned):
    whole: AnalyticSignal
    order: Shape

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        shape = self.whole.fitted(inputs[0], self.order).shape
        return (Result.in_c_order(shape, np.finfo(self.whole.dtype).dtype),)

    def plan(self, hardware: Hardware, inputs: Sequence[Source], outputs: Sequence[Source]) -> Plan:
        return plan_copy(hardware, self.whole.fitted(inputs[0], self.order), outputs[0])


@dataclass(frozen=True)
class _QuarterTurn(Planned):
    """Of each frequency between zero and Nyquist's, with the inverse transform's scale."""

    length: int

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        return (Result.in_c_order(inputs[0].shape, inputs[0].dtype),)

    def plan(self, hardware: Hardware, inputs: Sequence[Source], outputs: Sequence[Source]) -> Plan:
        between = _within_zeros(
            during(inputs[0], 1, (self.length - 1) // 2), 1, 1 - self.length % 2
        )
        return plan_copy(hardware, with_number("multiply", between, -1j / self.length), outputs[0])


@dataclass(frozen=True)
class _Joining(_Lines):
    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        return self.whole.results(inputs)

    def plan(self, hardware: Hardware, inputs: Sequence[Source], outputs: Sequence[Source]) -> Plan:
        real, dtype = self.whole.fitted(inputs[0], self.order), self.whole.dtype
        imaginary = with_number("multiply", converted(inputs[1], dtype), 1j)
        both = mapped("add", dtype, converted(real, dtype), imaginary)
        return plan_copy(hardware, both, transposed(outputs[0], self.order))
