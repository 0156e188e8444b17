"""A flat footprint as a union of lines, for a box whose total may see a value twice.

The totals of a tile's lines grow in place, and each length is used as it is reached. So the cost
follows the footprint's side, and not its area.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from syclten._core.hardware import Hardware
from syclten._core.launches import Index, Launch, Local
from syclten._core.views import Shape, Source
from syclten._ops.tuning import even_part
from syclten._ops.window.axes import Arrangement
from syclten._ops.window.bodies import Box, Method
from syclten._ops.window.boxes import costs, specs, tuning
from syclten._ops.window.choice import Candidate
from syclten._ops.window.costs import of_launch
from syclten._ops.window.fitting import local_bytes, tile_counts
from syclten._ops.window.footprints import Footprint, line_table, lines_along
from syclten._ops.window.planning import is_small
from syclten._ops.window.specs import WindowSpec
from syclten._ops.window.tuning import local_budget


class Cover(NamedTuple):
    """The lines along one dimension, within parts of the footprint that are staged in turn.

    A table has a row for each part, and then theirs: see `specs.Segments`.
    """

    part: Shape
    start: int
    parts: int
    lines: int
    most_lines: int
    most_lengths: int
    """Both in one part."""
    growths: int
    """Each of which at most doubles a length."""


@dataclass(frozen=True)
class Union(Method):
    box: Box
    covers: tuple[tuple[Cover, ...], ...]
    """For each dimension, with ever smaller parts."""

    def candidates(
        self, hardware: Hardware, table: Source, arrangements: Sequence[Arrangement]
    ) -> Iterator[Candidate]:
        """There may be none. The lines lie along y."""
        for arranged in arrangements:
            down = arranged.taps[-2].source
            if down is None or math.prod(arranged.window.taps[:-3]) > 1:
                continue
            if is_small(hardware, arranged.target.size * arranged.terms):
                return
            for cover in self.covers[down]:
                taps = Index(1 if x.source is None else cover.part[x.source] for x in arranged.taps)
                in_parts = arranged._replace(window=arranged.window._replace(taps=taps))
                yield from _tiled(hardware, self.box, cover, table, in_parts)


def covers_of(footprint: Footprint, table: list[Any]) -> tuple[tuple[Cover, ...], ...]:
    """A `Union`'s. It appends to the `table`."""
    sides = tuning.PART_SIDES[: 2 if sum(n > 1 for n in footprint.shape) < 3 else None]
    cuts = (tuple(even_part(n, side) for n in footprint.shape) for side in sides)
    shapes = dict.fromkeys(cuts)
    return tuple(
        tuple(_cover(footprint, shape, dimension, table) for shape in shapes if taps > 1)
        for dimension, taps in enumerate(footprint.shape)
    )


def _cover(footprint: Footprint, shape: Shape, dimension: int, table: list[Any]) -> Cover:
    filled = np.pad(
        footprint, [(0, -n % side) for n, side in zip(footprint.shape, shape, strict=True)]
    )
    blocks = sliding_window_view(filled, shape)[tuple(slice(None, None, side) for side in shape)]
    is_used = blocks.any(tuple(range(-len(shape), 0)))
    listed = lines_along(blocks[is_used], 1 + dimension)
    lengths, owners, lines = listed[:, 0], listed[:, 1], np.delete(listed, 1, axis=1)
    counts = np.bincount(owners)
    heads = np.column_stack([counts, np.argwhere(is_used) * shape])
    # Without the counts, NumPy would import its masked arrays.
    (owner, length), _ = np.unique([owners, lengths], axis=1, return_counts=True)
    before = np.where(np.diff(owner, prepend=-1), 1, np.roll(length, 1))
    growths, most_lengths = np.ceil(np.log2(length / before)).sum(), np.bincount(owner).max()
    figures = len(table), len(heads), len(lines), counts.max(), most_lengths, growths
    table += np.concatenate([heads, lines[np.lexsort([lengths, owners])]]).ravel().tolist()
    return Cover(shape, *map(int, figures))


def _tiled(
    hardware: Hardware, box: Box, cover: Cover, table: Source, arranged: Arrangement
) -> Iterator[Candidate]:
    window, operands = arranged.window, arranged.operands
    count, dimensions = cover.parts + cover.lines, len(cover.part)
    rows, columns = line_table(table, cover.start, count, dimensions, arranged)
    own = specs.Segments(rows, cover.parts, cover.most_lengths, columns)
    halo = [(n - 1) * step for n, step in zip(window.taps, window.dilation, strict=True)][-3:]
    for tiling in tuning.union_tilings(hardware, operands.working):
        size = list(map(min, tiling.tile, window.outputs[-3:]))
        plane = (tiling.tile[1] + halo[1] + specs.GROWN_AT_ONCE) * tiling.pitch
        tile = Local((size[0] + halo[0]) * plane * operands.working.itemsize)
        memory = tile, Local(8 * cover.most_lines)
        if halo[2] > tiling.halo or local_bytes(memory) > local_budget(hardware):
            continue
        tiles = tile_counts(window, tiling.tile)
        spec = WindowSpec(specs.UNION, box.spec, operands, tiling, stride=1)
        arguments = (*arranged.arguments(own), tiles, plane, *memory)
        launch = Launch(spec, math.prod(tiles), tiling.group_size, arguments)
        work = cover.parts, cover.lines, cover.growths
        each = costs.united(hardware, box, arranged, tiling, *work)
        yield Candidate(of_launch(hardware, launch, each), (launch,))
