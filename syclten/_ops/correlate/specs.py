"""What the bodies of a correlation are specialised on."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from syclten._core.access import ArrayArguments, ArraySpec
from syclten._core.launches import Index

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


Triad = Literal["first", "second", "sobel", "prewitt"]
"""What is made of three adjacent taps: a first or a second difference, or a smoothed value."""


@dataclass(frozen=True)
class DerivativeSpec:
    triads: tuple[Triad | None, Triad | None, Triad | None]
    """Along z, y and x."""
    factory: str = "correlate.kernels.derivatives.derivative"
