"""Correlation as bodies of `window`: the sum of each tap's value times its weight."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from syclten._core.dtypes import DType
from syclten._core.hardware import Hardware
from syclten._core.launches import Index, Local, Scalar
from syclten._core.views import Axis, Source
from syclten._ops.contract.specs import Semiring
from syclten._ops.correlate.specs import OrderedWeights, SemiringSpec, Summation, SumSpec, Weighting
from syclten._ops.correlate.tuning import multiply_add_cycles
from syclten._ops.window.bodies import Body, TapTable
from syclten._ops.window.specs import BodyMemory, Tiling


@dataclass(frozen=True)
class WeightedSum(Body):
    """In whichever order is fastest."""

    accumulates: ClassVar[bool] = True

    weights: TapTable
    weighting: Weighting = "plain"
    conjugated: bool = False
    finite: bool = False
    """Whether the weights are known to hold no inf or NaN."""

    def bind(self, arrays: Sequence[Source], taps: Sequence[Axis]) -> tuple[SumSpec, Any]:
        weights = self.weights.along(arrays, taps)
        factory = "correlate.kernels.weighted_sum.weighted_sum"
        any_layout = weights.spec(in_packets=False)
        return SumSpec(factory, any_layout, self.weighting, self.conjugated), weights.arguments()

    def cycles(self, hardware: Hardware, taps: int) -> float:
        return taps * multiply_add_cycles(hardware)

    def memory(self, tiling: Tiling, dtype: DType, entries: int) -> BodyMemory:
        return (Local(entries * dtype.itemsize),)

    def preserves(self, fill: Scalar) -> bool:
        return fill == Scalar(0, 0)

    @property
    def ignores_padding(self) -> bool:
        return self.finite


@dataclass(frozen=True)
class SemiringSum(Body):
    """With any two operators, of which `add` commutes."""

    accumulates: ClassVar[bool] = True

    weights: TapTable
    semiring: Semiring
    empty: Scalar
    conjugated: bool

    def bind(self, arrays: Sequence[Source], taps: Sequence[Axis]) -> tuple[SemiringSpec, Any]:
        weights = self.weights.along(arrays, taps)
        any_layout = weights.spec(in_packets=False)
        spec = SemiringSpec(any_layout, self.semiring, self.empty, self.conjugated)
        return spec, weights.arguments()

    def cycles(self, hardware: Hardware, taps: int) -> float:
        return 2 * taps * multiply_add_cycles(hardware)

    def memory(self, tiling: Tiling, dtype: DType, entries: int) -> BodyMemory:
        return (Local(entries * dtype.itemsize),)

    @property
    def ignores_padding(self) -> bool:
        return False


@dataclass(frozen=True)
class OrderedSum(Body):
    """Of real numbers, in the order that `summation` prescribes."""

    weights: TapTable
    weighting: Weighting
    summation: Summation

    def bind(self, arrays: Sequence[Source], taps: Sequence[Axis]) -> tuple[SumSpec, Any]:
        weights, shape = self.weights.along(arrays, taps), [n for n, *_ in self.weights.axes]
        places = Index(1 if d is None else math.prod(shape[d + 1 :]) for _, d, _ in taps)
        factory = "correlate.kernels.ordered_sum.ordered_sum"
        any_layout = weights.spec(in_packets=False)
        arguments = OrderedWeights(weights.arguments(), self.summation, places)
        return SumSpec(factory, any_layout, self.weighting), arguments

    def cycles(self, hardware: Hardware, taps: int) -> float:
        return taps * multiply_add_cycles(hardware)

    def memory(self, tiling: Tiling, dtype: DType, entries: int) -> BodyMemory:
        """Each tap's weight, and its distance in the tile from the first as an int32."""
        return Local(entries * dtype.itemsize), Local(entries * 4)
