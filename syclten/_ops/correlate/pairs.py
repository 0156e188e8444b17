"""1-D filters of floats whose mirrored taps have equal or opposite weights.

Mirrored values meet before their weight does, so a mirrored input gives the mirrored bits. Let
`x[0]` be in the middle, `w[k]` the weight of `x[-k]`, and `S` the sum of all the weights. Opposite
weights give

    w[0] x[0] + Σ w[k] (x[-k] - x[k])

Equal weights are applied to heights above a level `c`. So a flat region stays flat however the
weights were rounded, and a mean stays within its range:

    S c + w[0] (x[0] - c) + Σ w[k] (x[-k] + x[k] - 2c)

`c` is whichever of `x[0]` and one pair lies nearest to zero, or zero if their signs differ. It thus
follows an offset, and not a peak. A derivative subtracts `c` from each value, which is exact.

A short bell is summed by parts instead, as neighbouring outputs can share its differences. `W[k]`
is the sum of the weights from `k` outwards:

    S x[0] + Σ W[k] ((x[-k] - x[1-k]) + (x[k] - x[k-1]))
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
from syclten._ops.correlate.tuning import paired_tap_cycles
from syclten._ops.window.bodies import Body, TapTable
from syclten._ops.window.specs import BodyMemory, Tiling

# The window must fit a GPU's local memory in one piece.
MOST_TAPS = 4097
# Weights that differ by no more than this fraction of the largest were meant to be equal.
ROUNDING = 2.0**-50
# By parts, the error at a peak is relative to all the weight beyond its tap, and not to its own.
MOST_TAIL_PER_TAP = 9


class Pairing(NamedTuple):
    form: PairForm
    total: float
    """Of the weights. For opposite ones, twice the first of the innermost, or the middle one."""
    is_mean: bool = False
    """Whether the sum is divided by that total."""
    witness: int = 0
    """The first tap of the pair that helps to set the level."""

    @classmethod
    def of(cls, weights: np.ndarray[Any, Any]) -> "Pairing | None":
        """None unless these real weights pair up."""
        count, largest = len(weights), abs(weights).max()
        if not 2 <= count <= MOST_TAPS or not largest < np.finfo("f4").max / count:
            return None
        before, after = weights[: count // 2], weights[::-1][: count // 2]
        if abs(before - after).max() <= ROUNDING * largest:
            # One that is both heavy and far out, so that the level follows no narrow peak.
            witness = np.argmax(abs(before) * np.arange(len(before), 0, -1))
            return cls(_form_of_equals(weights), _total(weights), witness=int(witness))
        if abs(before + after).max() <= ROUNDING * largest:
            return cls("differences", float(weights[(count - 1) // 2] * (2 - count % 2)))
        return None

    @classmethod
    def of_mean(cls, count: int, weight: float) -> "Pairing":
        """`weight` is a power of two. The division comes last, which keeps a whole mean whole."""
        return cls(_form_of_equals(np.ones(count)), count * weight, is_mean=True)


def _form_of_equals(weights: np.ndarray[Any, Any]) -> PairForm:
    half, total = weights[: (len(weights) + 1) // 2], abs(weights.sum())
    tails = np.append(abs(half.cumsum()), total)
    if (tails <= MOST_TAIL_PER_TAP * abs(np.append(half, half[-1]))).all():
        return "by parts"
    return "exactly above a level" if total <= abs(weights).sum() / 4 else "above a level"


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
        count, (form, total, is_mean, witness) = self.weights.axes[0].extent, self.pairing
        table = self.weights.along(arrays, [Axis(count, 0)])
        total_bits = Scalar.of(total, self.precision)
        own = PairedWeights(table.arguments(), total_bits, witness)
        return PairSpec(table.spec(in_packets=False), form, count % 2 == 0, is_mean), own

    def cycles(self, hardware: Hardware, taps: int) -> float:
        return taps * paired_tap_cycles(hardware)

    def memory(self, tiling: Tiling, dtype: DType, entries: int) -> BodyMemory:
        """A real factor for each pair, and for the middle."""
        return (Local((self.weights.axes[0].extent + 1) // 2 * np.finfo(dtype).dtype.itemsize),)

    def preserves(self, fill: Scalar) -> bool:
        form, total, is_mean, _ = self.pairing
        return fill == Scalar(0, 0) or is_mean or (form != "differences" and total == 1)

    @property
    def subtracts(self) -> bool:
        form, total, is_mean, _ = self.pairing
        return form == "differences" or (abs(total) < 0.5 and not is_mean)
