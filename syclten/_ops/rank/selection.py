"""The ways of selecting one rank from each window."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from syclten._core.dtypes import DType
from syclten._core.hardware import Hardware
from syclten._core.launches import Index, Launch, Local
from syclten._core.views import Axis, Shape, Source
from syclten._ops.rank import tuning
from syclten._ops.rank.networks import Tap, selection_network
from syclten._ops.rank.ordinals import Lines, ordinal_candidates
from syclten._ops.rank.specs import BINS, Histograms, HistogramSpec, NetworkSpec
from syclten._ops.tuning import even_part
from syclten._ops.window.axes import Arrangement
from syclten._ops.window.bodies import Body, Method
from syclten._ops.window.choice import Candidate
from syclten._ops.window.costs import of_launch
from syclten._ops.window.fitting import local_bytes, tile_counts
from syclten._ops.window.footprints import Footprint
from syclten._ops.window.planning import is_small, tiled_candidates
from syclten._ops.window.specs import Tiling
from syclten._ops.window.tuning import local_budget


@dataclass(frozen=True)
class Selection(Method):
    rank: int
    taps: int
    listed: tuple[Shape, ...]
    """Every tap, if they are few enough for a network."""
    lines: tuple[Lines, ...]
    """Along each dimension."""

    @classmethod
    def of(cls, rank: int, footprint: Footprint, table: list[Any]) -> "Selection":
        """It appends to the `table`."""
        taps = int(np.count_nonzero(footprint))
        listed = np.argwhere(footprint).tolist() if taps <= tuning.MOST_NETWORK_TAPS else []
        lines = tuple(Lines.of(footprint, dimension, table) for dimension in range(footprint.ndim))
        return cls(rank, taps, tuple(map(tuple, listed)), lines)

    def candidates(
        self, hardware: Hardware, table: Source, arrangements: Sequence[Arrangement]
    ) -> Iterator[Candidate]:
        """There is at least one. Small work keeps to the kernel that serves every window."""
        is_large = not is_small(hardware, arrangements[0].target.size * self.taps)
        for arranged in arrangements if is_large else arrangements[:1]:
            if max(arranged.window.dilation) == 1:
                yield from ordinal_candidates(
                    hardware, self.rank, self.taps, self.lines, table, arranged
                )
            if is_large and math.prod(arranged.window.taps[:-3]) == 1:
                yield from self._by_network(hardware, arranged)
                yield from self._by_histograms(hardware, arranged)

    def _by_network(self, hardware: Hardware, arranged: Arrangement) -> Iterator[Candidate]:
        def along(tap: Shape) -> Tap:
            z, y, x = (
                0 if axis.source is None else tap[axis.source] for axis in arranged.taps[-3:]
            )
            return z, y, x

        spec = NetworkSpec(tuple(sorted(map(along, self.listed))), self.rank)
        dtype, height = arranged.operands.working, arranged.window.taps[-2]
        for rows in tuning.network_rows(hardware, dtype, self.taps, height) if self.listed else ():
            steps = len(selection_network(spec.taps, spec.rank, rows).values)
            if steps <= tuning.MOST_STEPS:
                body = _Network(spec, rows, tuning.network_cycles(hardware, dtype, steps) / rows)
                yield from tiled_candidates(hardware, body, [], arranged)
                return

    def _by_histograms(self, hardware: Hardware, arranged: Arrangement) -> Iterator[Candidate]:
        window, operands = arranged.window, arranged.operands
        (down, across), (height, width) = window.taps[-2:], window.outputs[-2:]
        is_rectangle = self.taps == down * across == math.prod(window.taps) and self.taps < 2**16
        suits = is_rectangle and operands.working.itemsize == 1 == max(window.dilation)
        for columns in tuning.HISTOGRAM_WIDTHS if suits and tuning.has_histograms(hardware) else ():
            sizes = 2 * BINS * (BINS + 1) * columns, 2 * BINS * BINS, 4 * BINS, columns
            memory = Histograms(*map(Local, sizes))
            if columns <= across or local_bytes(memory) > local_budget(hardware):
                continue
            box = even_part(height, max(128, 8 * down)), even_part(width, columns - across + 1)
            tiles, shape = tile_counts(window, box), Index((*[1] * (operands.rank - 2), *box))
            arguments = (*arranged.arguments(self.rank), tiles, shape, memory)
            launch = Launch(HistogramSpec(operands), math.prod(tiles), 1, arguments)
            tallied = (box[0] + down / 2) * (box[1] + across) * tuning.TALLIED_CELL
            each = tallied + math.prod(box) * tuning.HISTOGRAM_OUTPUT
            yield Candidate(of_launch(hardware, launch, each), (launch,))


@dataclass(frozen=True)
class _Network(Body):
    """For one arrangement."""

    spec: NetworkSpec
    rows: int
    row_cycles: float

    def bind(self, arrays: Sequence[Source], taps: Sequence[Axis]) -> tuple[NetworkSpec, Any]:
        return self.spec, ()

    def cycles(self, hardware: Hardware, taps: int) -> float:
        return self.row_cycles

    def tilings(self, hardware: Hardware, dtype: DType) -> list[Tiling]:
        return tuning.network_tilings(hardware, dtype, len(self.spec.taps), self.rows)
