"""1-D filters of floats whose mirrored taps have equal or opposite weights.

Mirrored values meet before their weight does, so a mirrored input gives the mirrored bits. With
`x[0]` in the middle, and `w[k]` the weight of `x[-k]`, the sum is

    w[0] x[0] + Σ w[k] (x[-k] ± x[k])

Equal weights are summed by parts where that is as accurate. `S` is the sum of all the weights, and
`W[k]` that of those from `k` outwards:

    S x[0] + Σ W[k] ((x[-k] - x[1-k]) + (x[k] - x[k-1]))

The difference of close values is exact, so the errors are relative to the slope and not to the
data. A flat region stays flat however the weights were rounded, and a mean stays within its range.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from syclten._core.dtypes import DType
from syclten._core.hardware import Hardware
from syclten._core.launches import Local, Scalar
from syclten._core.views import Axis, Source
from syclten._ops.correlate.specs import PairedWeights, PairForm, PairSpec
from syclten._ops.correlate.tuning import multiply_add_cycles
from syclten._ops.window.bodies import Body, TapTable
from syclten._ops.window.specs import BodyMemory, Tiling

# The window must fit a GPU's local memory in one piece.
MOST_TAPS = 4097
# Weights that differ by no more than this fraction were meant to be equal.
ROUNDING = 2.0**-50
# By parts, a tap's error is relative to all the weight beyond it, which must not dwarf its own.
MOST_TAIL_PER_TAP = 64


class Pairing(NamedTuple):
    form: PairForm
    middle: float
    """The factor of the middle value. With an even count, that is half the sum of a pair."""
    divisor: int = 1
    """Of the sum over the other pairs."""

    @classmethod
    def of(cls, weights: np.ndarray[Any, Any]) -> "Pairing | None":
        """None unless these real weights pair up."""
        count, size = len(weights), abs(weights)
        if not 2 <= count <= MOST_TAPS or not size.max() < np.finfo("f4").max / count:
            return None
        outer, inner = weights[: count // 2], weights[(count - 1) // 2] * (2 - count % 2)
        for sign in (1, -1):
            if (abs(outer - sign * weights[::-1][: count // 2]) <= ROUNDING * abs(outer)).all():
                if sign == 1 and _suits_parts(weights):
                    return cls("by parts", _total(weights))
                return cls("sums" if sign == 1 else "differences", float(inner))
        return None

    @classmethod
    def of_mean(cls, count: int) -> "Pairing | None":
        """For weights of 1. The division comes last, which keeps a whole mean whole."""
        return cls("by parts", 1.0, count) if 2 <= count <= MOST_TAPS else None


def _suits_parts(weights: np.ndarray[Any, Any]) -> bool:
    if abs(weights.sum()) <= abs(weights).sum() / 4:
        return True  # a derivative, whose terms would cancel
    half = abs(weights[: (len(weights) + 1) // 2])
    return bool((half.cumsum() <= MOST_TAIL_PER_TAP * len(weights) * half).all())


def _total(weights: np.ndarray[Any, Any]) -> float:
    """Exactly 0 or 1, if only the weights' rounding keeps it from that."""
    total = float(weights.sum())
    whole = min(0.0, 1.0, key=lambda whole: abs(total - whole))
    return whole if abs(total - whole) <= ROUNDING * abs(weights).sum() else total


@dataclass(frozen=True)
class PairedSum(Body):
    is_line: ClassVar[bool] = True

    weights: TapTable
    pairing: Pairing
    precision: DType

    def bind(self, arrays: Sequence[Source], taps: Sequence[Axis]) -> tuple[PairSpec, Any]:
        count, (form, middle, divisor) = self.weights.axes[0].extent, self.pairing
        table = self.weights.along(arrays, [Axis(count, 0)])
        arguments = PairedWeights(table.arguments(), Scalar.of(middle, self.precision), divisor)
        return PairSpec(table.spec(in_packets=False), form, even=count % 2 == 0), arguments

    def cycles(self, hardware: Hardware, taps: int) -> float:
        return taps * multiply_add_cycles(hardware)

    def memory(self, tiling: Tiling, dtype: DType, entries: int) -> BodyMemory:
        """A real factor for each pair."""
        return (Local((self.weights.axes[0].extent + 1) // 2 * np.finfo(dtype).dtype.itemsize),)

    def preserves(self, fill: Scalar) -> bool:
        return fill == Scalar(0, 0) or self.pairing[:2] == ("by parts", 1)

    @property
    def subtracts(self) -> bool:
        form, middle, _ = self.pairing
        return form == "differences" or (form == "by parts" and abs(middle) < 0.5)
