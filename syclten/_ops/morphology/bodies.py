"""The least or the greatest value in a window, as a body of `window`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from syclten._core.dtypes import DType
from syclten._core.hardware import Hardware
from syclten._core.launches import Local, Scalar
from syclten._core.views import Axis, Source
from syclten._ops.morphology.specs import ExtremeBoxSpec, ExtremeSpec, Pick, RaisedSpec
from syclten._ops.morphology.tuning import pick_cycles
from syclten._ops.window.bodies import Body, Box, TapTable
from syclten._ops.window.specs import BodyMemory, Tiling


@dataclass(frozen=True)
class ExtremeOfBox(Box):
    pick: Pick
    precision: DType

    @property
    def spec(self) -> ExtremeBoxSpec:
        return ExtremeBoxSpec(self.pick, self.precision)

    def step_cycles(self, hardware: Hardware) -> float:
        return pick_cycles(hardware, self.precision)


@dataclass(frozen=True)
class Extreme(Body):
    accumulates: ClassVar[bool] = True

    pick: Pick
    precision: DType
    footprint: TapTable | None = None
    """Zero for each tap that takes no part. None for a full box."""

    def bind(self, arrays: Sequence[Source], taps: Sequence[Axis]) -> tuple[ExtremeSpec, Any]:
        if self.footprint is None:
            return ExtremeSpec(self.pick, None), ()
        footprint = self.footprint.along(arrays, taps)
        return ExtremeSpec(self.pick, footprint.spec(in_packets=False)), footprint.arguments()

    def cycles(self, hardware: Hardware, taps: int) -> float:
        return taps * pick_cycles(hardware, self.precision)

    def memory(self, tiling: Tiling, dtype: DType, entries: int) -> BodyMemory:
        return () if self.footprint is None else (Local(entries * dtype.itemsize),)

    def preserves(self, fill: Scalar) -> bool:
        return True


@dataclass(frozen=True)
class RaisedExtreme(Body):
    """Of each value plus its tap's height, in the values' dtype."""

    accumulates: ClassVar[bool] = True

    pick: Pick
    precision: DType
    heights: TapTable
    """Floats, NaN where a tap takes no part; or int64, `ABSENT` there."""

    def bind(self, arrays: Sequence[Source], taps: Sequence[Axis]) -> tuple[RaisedSpec, Any]:
        heights = self.heights.along(arrays, taps)
        return RaisedSpec(self.pick, heights.spec(in_packets=False)), heights.arguments()

    def cycles(self, hardware: Hardware, taps: int) -> float:
        return 2 * taps * pick_cycles(hardware, self.precision)

    def memory(self, tiling: Tiling, dtype: DType, entries: int) -> BodyMemory:
        return (Local(entries * 8),)
