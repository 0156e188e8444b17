"""Derivatives of floats over three taps, which subtract neighbours before anything else.

The difference of two close values is exact. So errors are relative to the slope and not to the
data, and a flat region gives zero however large its value.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from syclten._core.dtypes import DType
from syclten._core.hardware import Hardware
from syclten._core.views import Axis, Source
from syclten._ops.correlate.specs import DerivativeSpec, Triad
from syclten._ops.correlate.tuning import multiply_add_cycles
from syclten._ops.window import tuning
from syclten._ops.window.bodies import Body
from syclten._ops.window.specs import Tiling


@dataclass(frozen=True)
class Derivative(Body):
    """The window has three adjacent taps along each dimension, and must fit a tile's three axes."""

    triads: tuple[Triad, ...]
    """For each dimension: all "second", or one "first" and the rest smoothing."""

    def bind(self, arrays: Sequence[Source], taps: Sequence[Axis]) -> tuple[DerivativeSpec, Any]:
        *outer, z, y, x = (None if d is None else self.triads[d] for _, d, _ in taps)
        assert not any(outer)
        return DerivativeSpec((z, y, x)), ()

    def cycles(self, hardware: Hardware, taps: int) -> float:
        return taps * multiply_add_cycles(hardware)

    def tilings(self, hardware: Hardware, dtype: DType) -> list[Tiling]:
        """Its rows share their loads, as an accumulator's do."""
        return [tiling for tiling in tuning.tilings(hardware, dtype) if not tiling.streamed]
