"""Plans the kernel that sorts a tile, and slides a window through its ordinals."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from syclten._core.hardware import Hardware
from syclten._core.launches import Index, Launch, Local, Pointer, Scratch
from syclten._core.views import Shape, Source, ceil_div
from syclten._ops.rank import tuning
from syclten._ops.rank.specs import CHUNK, OrdinalSpec, Slider, Workspace
from syclten._ops.tuning import NARROW_LANES, item_lanes
from syclten._ops.window.axes import Arrangement
from syclten._ops.window.choice import Candidate
from syclten._ops.window.costs import of_launch
from syclten._ops.window.fitting import tile_counts
from syclten._ops.window.footprints import Footprint, line_table, lines_along
from syclten._ops.window.planning import is_small

# A tile's sides, in those of the window.
SCALES = [2 ** (n / 2) for n in range(-5, 13)]
MOST_CELLS = {True: 2**15 - 64, False: 2**31 - 64}  # by whether the workspace is local


class Lines(NamedTuple):
    """Where a table lists a footprint's lines along one dimension."""

    start: int
    count: int  # type: ignore[assignment]

    @classmethod
    def of(cls, footprint: Footprint, dimension: int, table: list[Any]) -> "Lines":
        """It appends to the `table`, unless no window could slide along this dimension."""
        start = len(table)
        if footprint.shape[dimension] > 1:
            table += lines_along(footprint, dimension).ravel().tolist()
        return cls(start, (len(table) - start) // (footprint.ndim + 1))


def ordinal_candidates(
    hardware: Hardware,
    rank: int,
    taps: int,
    lines: Sequence[Lines],
    table: Source,
    arranged: Arrangement,
) -> Iterator[Candidate]:
    """Along each axis, with tiles of each size, in local memory and in global."""
    window, (items, digit_bits) = arranged.window, tuning.ordinal_schedule(hardware)
    is_large = not is_small(hardware, arranged.target.size * taps)
    for axis, dimension in enumerate(axis.source for axis in arranged.taps):
        if dimension is None:
            continue
        start, count = lines[dimension]
        rows, columns = line_table(table, start, count, len(lines), arranged)
        in_lanes = is_large and axis < len(window.taps) - 1 and window.taps[-1] > 1
        for is_local in (True, False):
            spec = OrdinalSpec(arranged.operands, 1, items, digit_bits, is_local)
            if in_lanes:
                lanes = min(NARROW_LANES, item_lanes(hardware, spec.place))
                spec = OrdinalSpec(arranged.operands, lanes, items, digit_bits, is_local)
            for shape in dict.fromkeys(_tile(arranged, scale, spec.lanes) for scale in SCALES):
                side_by_side = ceil_div(math.prod(shape) // shape[axis], spec.lanes)
                run = ceil_div(shape[axis], max(1, items // side_by_side))
                slider = Slider(rank, taps, axis, run, rows, count, columns)
                yield from _launch(hardware, spec, slider, arranged, shape)


def _tile(arranged: Arrangement, scale: float, lanes: int) -> Shape:
    """Cells along an axis with no taps would only lengthen the walks."""
    window = arranged.window
    sides = [math.ceil(scale * taps) if taps > 1 else 1 for taps in window.taps]
    sides[-1] += -sides[-1] % lanes
    return tuple(map(min, sides, window.outputs))


def _launch(
    hardware: Hardware, spec: OrdinalSpec, slider: Slider, arranged: Arrangement, shape: Shape
) -> Iterator[Candidate]:
    """None if the tile is too large."""
    window, dtype, place = arranged.window, arranged.operands.working, spec.place
    cells = math.prod(n + taps - 1 for n, taps in zip(shape, window.taps, strict=True))
    room, tiles = cells + max(CHUNK, spec.lanes), tile_counts(window, shape)
    sizes = room * dtype.itemsize, 2 * room * place.itemsize, room, 8 * slider.lines
    always_local = spec.items * place.itemsize << spec.digit_bits, 8 * spec.items
    nbytes, groups = sum(always_local) + spec.is_local * sum(sizes), math.prod(tiles)
    if cells > MOST_CELLS[spec.is_local] or nbytes > tuning.ordinal_local_bytes(hardware):
        return
    if not spec.is_local:
        groups = min(groups, tuning.scratch_groups(hardware, sum(sizes)))
    keys, places, members, ends = (
        Local(n) if spec.is_local else Pointer(Scratch(groups * n), 0) for n in sizes
    )
    counters, totals = map(Local, always_local)
    memory = Workspace(keys, places, members, ends, room, groups, counters, totals)
    arguments = (*arranged.arguments(slider), tiles, Index(shape), memory)
    launch = Launch(spec, groups, spec.items, arguments)
    each = _tile_cycles(hardware, spec, slider, shape, cells) * math.prod(tiles) / groups
    yield Candidate(of_launch(hardware, launch, each), (launch,))


def _tile_cycles(
    hardware: Hardware, spec: OrdinalSpec, slider: Slider, shape: Shape, cells: int
) -> float:
    """For each work-item."""
    costs, digits = tuning.costs(hardware), 8 * spec.operands.working.itemsize // spec.digit_bits
    share = cells / spec.items
    sorting = share * costs.staged_cell + digits * (share + 2**spec.digit_bits) * costs.sorted_digit
    # The result moves by the root of the taps that change in noise, and by all of them on a slope.
    spread = cells / slider.taps
    walk = slider.run * slider.lines**0.7 * spread + cells / 16
    counted = slider.taps + 2 * slider.lines * slider.run
    run = counted * costs.counted + spec.lanes * (walk * costs.walked + slider.run * costs.output)
    runs = math.prod(shape) / (slider.run * shape[-1]) * ceil_div(shape[-1], spec.lanes)
    turns = math.ceil(runs / spec.items)
    return (sorting + turns * run) * (1 if spec.is_local else costs.far)
