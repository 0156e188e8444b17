"""Plans sweeps of a filter along lines. A view's last axis is time, or else the states."""

from abc import ABC, abstractmethod

from syclten._core.dtypes import DType
from syclten._core.hardware import Hardware
from syclten._core.planning import PlanBuilder
from syclten._core.views import (
    Shape,
    Source,
    View,
)
from syclten._ops.copy.planning import plan_copy
from syclten._ops.recursive.design import Design


class Sweeper(PlanBuilder, ABC):
    works_in_place: bool

    def __init__(self, hardware: Hardware, design: Design, table: Source) -> None:
        super().__init__()
        self.hardware, self.design, self.table = hardware, design, table

    @abstractmethod
    def sweep(
        self, source: Source, target: Source, dtype: DType, first: View | None, backwards: bool
    ) -> View:
        """Stores results of `dtype`, and gives the last states. The table has default `first`."""

    def states(self, lines: Shape) -> View:
        shape = (*lines, self.design.states)
        return self.scratch(shape, tuple(range(len(shape))), self.table.dtype)

    def copy(self, source: Source, target: Source) -> None:
        """For a few elements of each line."""
        if target.size:
            self.include(plan_copy(self.hardware, source, target, in_packets=False))
