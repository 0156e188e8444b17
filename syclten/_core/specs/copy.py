"""The spec of the element-by-element kernel."""

from dataclasses import dataclass
from typing import ClassVar

from syclten._core.specs.access import ArraySpec


@dataclass(frozen=True)
class CopySpec:
    factory: ClassVar[str] = "copy.copy"
    resident: ClassVar[int] = 4

    source: ArraySpec
    target: ArraySpec
    rank: int
    items: int
    lanes: int
    packets: int
    """Packets that each work-item moves."""
