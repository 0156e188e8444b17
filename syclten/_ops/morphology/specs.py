"""What the body of a minimum or maximum filter is specialised on."""

from dataclasses import dataclass
from typing import Literal

from syclten._core.access import ArraySpec
from syclten._core.dtypes import DType

Pick = Literal["minimum", "maximum"]


@dataclass(frozen=True)
class ExtremeSpec:
    pick: Pick
    footprint: ArraySpec | None
    factory: str = "morphology.kernels.extreme.extreme"


@dataclass(frozen=True)
class ExtremeBoxSpec:
    pick: Pick
    total: DType
    factory: str = "morphology.kernels.extreme.extreme_of_box"
