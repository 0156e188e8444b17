"""Counts the values in a window that are less than its centre."""

from dataclasses import dataclass

from syclten._core.launches import Index, Local
from syclten._ops.window.bodies import Body


@dataclass(frozen=True)
class CensusSpec:
    factory: str = "census.kernels.counting.census"


@dataclass(frozen=True)
class Census(Body):
    def bind(self, arrays, taps):
        return CensusSpec(), Index(axis.extent // 2 for axis in taps)  # the centre

    def cycles(self, hardware, taps):
        return 2 * taps

    def memory(self, tiling, dtype, entries):
        return (Local(4 * entries),)  # where in the tile each tap lies
