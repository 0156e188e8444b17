"""Symmetric smoothing of integers, with SciPy's bits but seldom its arithmetic.

SciPy sums in float64 and truncates. Any other sum that is near enough truncates alike, unless an
integer lies within its margin of error. Only those outputs, and so all on a plateau, are summed
again in SciPy's order.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from syclten._core.dtypes import DType
from syclten._core.hardware import Hardware
from syclten._core.launches import Local, Scalar
from syclten._core.views import Axis, Source
from syclten._ops.correlate.specs import SmoothingWeights, TruncatedSpec
from syclten._ops.correlate.tuning import paired_tap_cycles
from syclten._ops.window.bodies import Body, TapTable
from syclten._ops.window.specs import BodyMemory, Tiling


@dataclass(frozen=True)
class TruncatedSum(Body):
    """The weights are an odd number of float64. None is negative, and their sum is at most 1."""

    is_line: ClassVar[bool] = True
    truncates: ClassVar[bool] = True

    weights: TapTable
    precision: DType
    bits: int
    """Every value is smaller than this power of two."""

    def bind(self, arrays: Sequence[Source], taps: Sequence[Axis]) -> tuple[TruncatedSpec, Any]:
        table = self.weights.along(arrays, [Axis(self._taps, 0)])
        own = SmoothingWeights(table.arguments(), Scalar.of(self._margin, self.precision))
        return TruncatedSpec(table.spec(in_packets=False)), own

    def cycles(self, hardware: Hardware, taps: int) -> float:
        return taps * paired_tap_cycles(hardware)

    def memory(self, tiling: Tiling, dtype: DType, entries: int) -> BodyMemory:
        """A factor for each pair, and for the middle."""
        return (Local((self._taps + 1) // 2 * dtype.itemsize),)

    def preserves(self, fill: Scalar) -> bool:
        return fill == Scalar(0, 0)

    @property
    def _taps(self) -> int:
        return self.weights.axes[0].extent

    @property
    def _margin(self) -> float:
        """Each pair rounds by half a last place, here and in SciPy. So do a few other steps."""
        half_place = 2.0**self.bits * float(np.finfo(self.precision).eps + np.finfo("f8").eps) / 4
        return (self._taps // 2 + 6) * half_place
