"""The median of whole lines, which the array library finds."""

from collections.abc import Sequence
from dataclasses import dataclass

from syclten._call.stages import StagedLines, Stages
from syclten._core.buffers import Buffer
from syclten._core.dtypes import DType
from syclten._core.operations import Result
from syclten._core.views import Shape, Source, with_entry


@dataclass(frozen=True)
class LineMedians(StagedLines):
    axis: int
    dtype: DType

    @property
    def name(self) -> str:
        return "the array library"

    @property
    def whole_axes(self) -> Shape:
        return (self.axis,)

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        return (Result.in_c_order(with_entry(inputs[0].shape, self.axis, 1), self.dtype),)

    def run(self, stages: Stages) -> Sequence[Buffer]:
        lines, placement = stages.for_library(stages.inputs[0], self.dtype), stages.placement
        return [placement.describe(placement.library.median(lines, self.axis, keepdims=True))]
