"""A flat footprint as a union of lines, for a box whose total may see a value twice.

The totals of a tile's lines grow in place, and each length is used as it is reached. So the cost
follows the footprint's side, and not its area.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from syclten._core.hardware import Hardware
from syclten._core.launches import Index, Launch, Local
from syclten._core.views import Axis, Source
from syclten._ops.window.axes import Arrangement
from syclten._ops.window.bodies import Box
from syclten._ops.window.boxes import costs, specs, tuning
from syclten._ops.window.choice import Candidate
from syclten._ops.window.fitting import local_bytes, tile_counts
from syclten._ops.window.planning import is_small
from syclten._ops.window.specs import WindowSpec
from syclten._ops.window.tuning import local_budget


class Cover(NamedTuple):
    """The lines along one dimension, which a table lists from the shortest to the longest."""

    start: int
    lines: int
    lengths: int
    growths: int
    """Each of which at most doubles the length."""


class Union(NamedTuple):
    box: Box
    covers: tuple[Cover, ...]
    """One for each dimension."""

    @classmethod
    def of(cls, box: Box, footprint: np.ndarray[Any, Any], table: list[Any]) -> "Union":
        """It appends to the `table`."""
        covers = []
        for dimension in range(footprint.ndim):
            steps = np.diff(np.moveaxis(footprint, dimension, -1).astype("i1"), prepend=0, append=0)
            *others, firsts = np.nonzero(steps == 1)
            lengths = np.nonzero(steps == -1)[-1] - firsts
            rows = np.stack([lengths, *others[:dimension], firsts, *others[dimension:]], axis=1)
            distinct = np.union1d(lengths, 1)
            growths = np.ceil(np.log2(distinct[1:] / distinct[:-1])).sum()
            covers.append(Cover(len(table), len(rows), len(set(lengths)), int(growths)))
            table += rows[np.argsort(lengths)].ravel().tolist()
        return cls(box, tuple(covers))


def union_candidates(
    hardware: Hardware, union: Union, table: Source, arrangements: Sequence[Arrangement]
) -> Iterator[Candidate]:
    """There may be none. The lines lie along y."""
    for arranged in arrangements:
        window, operands, down = arranged.window, arranged.operands, arranged.taps[-2].source
        if down is None or math.prod(window.taps[:-3]) > 1:
            continue
        if is_small(hardware, arranged.target.size * arranged.terms):
            return
        start, lines, lengths, growths = union.covers[down]
        rows = table.remap([Axis(lines, 0, len(union.covers) + 1), Axis(1, 0)], [start])
        columns = Index(0 if axis.source is None else 1 + axis.source for axis in arranged.taps)
        own = specs.Segments(rows.arguments(), lines, lengths, columns)
        halo = [(n - 1) * step for n, step in zip(window.taps, window.dilation, strict=True)][-3:]
        for tiling in tuning.union_tilings(hardware, operands.working):
            size = list(map(min, tiling.tile, window.outputs[-3:]))
            plane = (tiling.tile[1] + halo[1] + specs.GROWN_AT_ONCE) * tiling.pitch
            memory = (
                Local((size[0] + halo[0]) * plane * operands.working.itemsize),
                Local(8 * lines),
            )
            if halo[2] > tiling.halo or local_bytes(memory) > local_budget(hardware):
                continue
            tiles = tile_counts(window, tiling.tile)
            spec = WindowSpec(specs.UNION, union.box.spec, operands, tiling, stride=1)
            arguments = (*arranged.arguments(own), tiles, plane, *memory)
            launch = Launch(spec, math.prod(tiles), tiling.group_size, arguments)
            each = costs.united(hardware, union.box, arranged, tiling, lines, growths)
            yield Candidate(costs.of_launch(hardware, launch, each), (launch,))
