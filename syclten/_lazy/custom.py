"""A step of the user's own, on whole arrays."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from syclten._call.aliasing import may_overlap
from syclten._call.stages import Staged, Stages
from syclten._core.buffers import Buffer
from syclten._core.operations import Result
from syclten._core.views import Source


@dataclass(frozen=True, eq=False)
class Custom(Staged):
    function: Callable[..., Any]
    """It takes the inputs, and then the array to fill."""
    result: Result

    @property
    def name(self) -> str:
        return f"custom {getattr(self.function, '__name__', type(self.function).__name__)}"

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        return (self.result,)

    def run(self, stages: Stages) -> Sequence[Buffer]:
        arrays = [stages.for_library(buffer, buffer.dtype) for buffer in stages.inputs]
        placement, (output,) = stages.placement, stages.outputs()
        returned = self.function(*arrays, output.array)
        if isinstance(returned, placement.library.ndarray):
            astray = returned.size and not may_overlap(placement.describe(returned), output)
        else:
            astray = hasattr(returned, "dtype")
        if astray:
            raise TypeError("fn returned its result; it must write to out, its last argument")
        return [output]
