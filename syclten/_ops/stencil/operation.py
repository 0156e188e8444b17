"""A stencil as an operation."""

from collections.abc import Sequence
from dataclasses import dataclass

from syclten._core.boundaries import WRAP
from syclten._core.hardware import Hardware
from syclten._core.launches import Plan
from syclten._core.operations import Result
from syclten._core.patterns import Halo, Windowed
from syclten._core.views import Source, memory_order
from syclten._ops.stencil.planning import Stencilling, plan_stencil, together


@dataclass(frozen=True)
class Stencil(Windowed):
    """The inputs are those of the recipe's windows, which broadcast, and then of its elements."""

    work: Stencilling

    @property
    def companions(self) -> int:
        return len(self.work.recipe.windows) - 1

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        joint = together(inputs[: 1 + self.companions])
        return tuple(Result(joint.shape, x, memory_order(joint)) for x in self.work.results)

    def plan(self, hardware: Hardware, inputs: Sequence[Source], outputs: Sequence[Source]) -> Plan:
        return plan_stencil(hardware, inputs, outputs, self.work)

    def halos(self, inputs: Sequence[Source]) -> dict[int, Halo]:
        return {
            side.axis: Halo(side.before, side.after, wraps=side.boundary == WRAP)
            for side in self.work.sides
        }
