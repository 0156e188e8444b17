"""Means along one axis, as bodies of `window`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from syclten._core.dtypes import DType, record_dtype
from syclten._core.hardware import Hardware
from syclten._core.launches import Scalar
from syclten._core.views import Axis, Source
from syclten._ops.correlate import tuning
from syclten._ops.correlate.specs import Averaging, Divisor, MeanLineSpec, MeanSpec
from syclten._ops.window.bodies import Body, Box


def scale_for(size: int) -> float:
    """A power of two, which rounds nothing and keeps the sum from overflowing."""
    return 0.5 ** (size - 1).bit_length()


@dataclass(frozen=True)
class Mean(Box):
    """A sum of floats has twice their digits, so that it hardly ever rounds.

    Its order then does not show: a flat region stays flat, and a mirror image is mirrored.
    """

    size: int
    averaging: Averaging
    precision: DType

    @property
    def spec(self) -> MeanSpec:
        sum = self._sum
        compensates = self.averaging == "compensated"
        return MeanSpec(self.averaging, record_dtype(sum, sum) if compensates else sum)

    @property
    def arguments(self) -> Divisor:
        scale = scale_for(self.size) if self.averaging == "compensated" else 1
        numbers, real = (self.size * scale, 1 / (self.size * scale), scale), np.finfo(self._sum)
        return Divisor(*(Scalar.of(number, real.dtype) for number in numbers))

    def step_cycles(self, hardware: Hardware) -> float:
        return tuning.mean_cycles(hardware, self.averaging)

    @property
    def _sum(self) -> DType:
        return np.result_type(self.precision, "f8") if self.averaging == "wider" else self.precision


@dataclass(frozen=True)
class TruncatedMean(Body):
    """The same for a result that is an integer, tap by tap."""

    is_line: ClassVar[bool] = True
    truncates: ClassVar[bool] = True

    mean: Mean

    def bind(self, arrays: Sequence[Source], taps: Sequence[Axis]) -> tuple[MeanLineSpec, Any]:
        return MeanLineSpec(even=self.mean.size % 2 == 0), self.mean.arguments

    def cycles(self, hardware: Hardware, taps: int) -> float:
        return taps * tuning.paired_tap_cycles(hardware)

    def preserves(self, fill: Scalar) -> bool:
        return float(fill.value(self.mean.precision)).is_integer()
