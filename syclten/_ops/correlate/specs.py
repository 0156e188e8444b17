"""What the bodies of a correlation are specialised on."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from syclten._core.access import ArrayArguments, ArraySpec
from syclten._core.dtypes import DType
from syclten._core.launches import Index, Scalar
from syclten._ops.contract.specs import Semiring

Weighting = Literal["plain", "real", "sparse"]
"""How a weight meets its value.

plain   A multiply-add.
real    The same, with the real part of the weight on each part of a complex value.
sparse  The same, unless the weight, or that part of it, is no more than NEGLIGIBLE.
"""

NEGLIGIBLE = 2.0**-52


class Summation(NamedTuple):
    """An order of operations to keep to the last bit. By default, the C order of the filter."""

    pairing: int = 0
    """If 1 or -1, the centre comes first. Then, from the outside in, each value before it plus or
    minus its mirror image takes the former's weight."""
    last_first: int = 0
    """Whether the last tap comes before all the others."""


class OrderedWeights(NamedTuple):
    """The arguments of an ordered sum."""

    array: ArrayArguments
    summation: Summation
    places: Index
    """How far one tap along each axis moves in the C order of the filter's own axes."""


@dataclass(frozen=True)
class SumSpec:
    factory: str
    weights: ArraySpec
    weighting: Weighting
    conjugated: bool = False


@dataclass(frozen=True)
class SemiringSpec:
    weights: ArraySpec
    semiring: Semiring
    empty: Scalar
    conjugated: bool
    factory: str = "correlate.kernels.semiring_sum.semiring_sum"


PairForm = Literal["differences", "by parts", "above a level", "exactly above a level"]
"""What is made of two mirrored taps; `correlate/pairs.py` has the formulas."""


class PairedWeights(NamedTuple):
    """The arguments of a paired sum. All but the table are as in `Pairing`."""

    table: ArrayArguments
    total: Scalar
    witness: int


@dataclass(frozen=True)
class PairSpec:
    weights: ArraySpec
    form: PairForm
    even: bool
    """Whether two taps share the middle."""
    is_mean: bool
    factory: str = "correlate.kernels.paired_sum.paired_sum"

    @property
    def has_level(self) -> bool:
        return self.form in ("above a level", "exactly above a level")


class SmoothingWeights(NamedTuple):
    table: ArrayArguments
    margin: Scalar
    """How far a sum may lie from SciPy's."""


@dataclass(frozen=True)
class TruncatedSpec:
    weights: ArraySpec
    factory: str = "correlate.kernels.truncated_sum.truncated_sum"


Averaging = Literal["truncated", "wider", "compensated"]
"""How a mean is summed.

truncated    In the values' own dtype, for a result that is an integer.
wider        float32 in float64.
compensated  With a second float, for what rounding has dropped.
"""


class Divisor(NamedTuple):
    """The arguments of a mean. Each value is scaled by a power of two, and the size with it."""

    size: Scalar
    reciprocal: Scalar
    scale: Scalar


@dataclass(frozen=True)
class MeanSpec:
    averaging: Averaging
    total: DType
    factory: str = "correlate.kernels.means.mean"


@dataclass(frozen=True)
class MeanLineSpec:
    even: bool
    factory: str = "correlate.kernels.truncated_sum.truncated_mean"


Triad = Literal["first", "second", "sobel", "prewitt"]
"""What is made of three adjacent taps: a first or a second difference, or a smoothed value."""


@dataclass(frozen=True)
class DerivativeSpec:
    triads: tuple[Triad | None, Triad | None, Triad | None]
    """Along z, y and x."""
    factory: str = "correlate.kernels.derivatives.derivative"
