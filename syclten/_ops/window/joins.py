"""The ways of running two or three 1-D passes in one launch."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from syclten._core.hardware import Hardware
from syclten._core.launches import Index, Launch, Local
from syclten._core.views import Axis, Source, ceil_div
from syclten._ops.window import costs, specs, tuning
from syclten._ops.window.axes import Arrangement
from syclten._ops.window.bodies import Body
from syclten._ops.window.choice import Candidate
from syclten._ops.window.fitting import local_bytes, tile_counts
from syclten._ops.window.planning import is_small
from syclten._ops.window.specs import (
    AccumulatedLine,
    BodyMemory,
    PlaneRing,
    RowBuffer,
    Tiling,
    WindowSpec,
)


class _Join(NamedTuple):
    kernel: str
    tiling: Tiling
    dilation: int
    """As in `WindowSpec`."""
    tiles: Index
    workspace: tuple[Any, ...]
    """The kernel's last arguments, which begin with each body's memory."""


def joined_candidates(
    hardware: Hardware,
    bodies: Sequence[Body],
    arrays: Sequence[Source],
    arrangements: Sequence[Arrangement],
) -> Iterator[Candidate]:
    """There may be none. The window has a dimension for each pass, and each pads anew.

    Of two passes the first is as if applied first, and of three as if applied last.
    """
    count = len(bodies)
    for arranged in arrangements:
        taps, operands = arranged.taps[-count:], arranged.operands
        in_order = [axis.source for axis in taps] == list(range(count))
        terms = arranged.target.size * sum(axis.extent for axis in taps)
        # The passes of a line body keep one order, and so their bits, on a flipped view too.
        suits = operands.source.contiguous or _has_lines(bodies)
        # Lines come in so few dtypes that even a small array repays the compilation.
        is_common = _has_lines(bodies) and arranged.source.dtype == arranged.target.dtype
        if not in_order or not suits or (is_small(hardware, terms) and not is_common):
            continue
        bound = [
            body.bind(arrays, [Axis(axis.extent, 0)])
            for body, axis in zip(bodies, taps, strict=True)
        ]
        body_specs, of_bodies = zip(*bound, strict=True)
        *outer, inner = (
            one if body.is_line else AccumulatedLine(one)
            for body, one in zip(bodies, body_specs, strict=True)
        )
        for way in (_in_tile, _by_rows) if count == 2 else (_by_planes,):
            for kernel, tiling, dilation, tiles, workspace in way(hardware, bodies, arranged):
                if local_bytes(workspace) <= tuning.local_budget(hardware):
                    spec = WindowSpec(kernel, inner, operands, tiling, 0, dilation, tuple(outer))
                    arguments = (*arranged.arguments(of_bodies), tiles, *workspace)
                    launch = Launch(spec, math.prod(tiles), tiling.group_size, arguments)
                    yield Candidate(costs.joined(hardware, bodies, arranged, tiling), (launch,))


def _in_tile(hardware: Hardware, bodies: Sequence[Body], arranged: Arrangement) -> Iterator[_Join]:
    dtype, window = arranged.operands.working, arranged.window
    if not all(body.preserves(arranged.border.fill) for body in bodies):
        return  # this kernel pads once
    stays_first = bodies[0].subtracts or bodies[0].truncates
    kernel = specs.JOINED_DOWN_FIRST if stays_first else specs.JOINED_IN_TILE
    dilation = window.dilation[-1]
    for tiling in tuning.joined_tilings(hardware, dtype, dilation, _has_lines(bodies)):
        _, height, width = tiling.tile
        fills_it = window.outputs[-2] >= height // 3 and window.outputs[-1] >= width // 2
        fills_it |= is_small(hardware, arranged.target.size)  # where a launch costs the most
        if fills_it and (window.taps[-1] - 1) * dilation < tiling.halo:
            tile = Local((height + window.taps[-2] - 1) * tiling.pitch * dtype.itemsize)
            workspace = _memories(bodies, arranged, tiling), tile
            tiles = tile_counts(window, tiling.tile)
            yield _Join(kernel, tiling, dilation, tiles, workspace)


def row_margin(arranged: Arrangement, lanes: int) -> int:
    """Enough on both sides for every tap, and for every column that a boundary repeats."""
    window = arranged.window
    before, reach = -window.origin[-1], (window.taps[-1] - 1) * window.dilation[-1]
    margin = max(before, reach - before) + arranged.border.channels
    return margin + -margin % lanes


def can_extend_rows(arranged: Arrangement, lanes: int, width: int) -> bool:
    """Whether a row buffer can follow the boundary: for one lap, or anywhere if it holds all."""
    length = arranged.border.shape[-1]
    holds_all = lanes <= length == arranged.window.outputs[-1] <= width
    return holds_all or row_margin(arranged, lanes) + lanes <= length


def _by_rows(hardware: Hardware, bodies: Sequence[Body], arranged: Arrangement) -> Iterator[_Join]:
    dtype, window = arranged.operands.working, arranged.window
    dilation = window.dilation[-1]
    for tiling in tuning.row_tilings(hardware, dtype, _has_lines(bodies)):
        margin = row_margin(arranged, tiling.lanes)
        fits = 2 * (margin + tiling.lanes) <= tiling.halo
        if not fits or not can_extend_rows(arranged, tiling.lanes, tiling.tile[2]):
            continue
        loads = tuning.buffer_loads(hardware, math.prod(tile_counts(window, tiling.tile)))
        height = tiling.rows * loads
        values = Local(tiling.rows * tiling.pitch * dtype.itemsize)
        rows = Local((height + tiling.rows + window.taps[-2]) * 8)
        workspace = _memories(bodies, arranged, tiling), RowBuffer(height, margin, values, rows)
        # A kernel that knows the dilation shifts a packet's lanes, and others load it again.
        shifts = tuning.shifts_well(hardware, dtype) and dilation <= tiling.lanes // 2
        known = dilation == 1 if bodies[-1].is_line else shifts
        tiles = tile_counts(window, (height, tiling.tile[2]))
        yield _Join(specs.JOINED_BY_ROWS, tiling, dilation if known else 0, tiles, workspace)


def _by_planes(
    hardware: Hardware, bodies: Sequence[Body], arranged: Arrangement
) -> Iterator[_Join]:
    window, itemsize = arranged.window, arranged.operands.working.itemsize
    *batch, planes, height, line = window.outputs
    for _, tiling, dilation, _, workspace in _by_rows(hardware, bodies, arranged):
        rows, lanes = tiling.rows, tiling.lanes
        length, room = rows + window.taps[-3] - 1, tuning.local_budget(hardware)
        packets = ((room - local_bytes(workspace)) // (length * lanes * itemsize) - 1) // rows
        reads = rows + window.taps[-2] - 1
        if packets < tuning.FEWEST_RING_PACKETS or reads > tuning.MOST_READS_PER_ROW * rows:
            continue
        strips = ceil_div(line, min(packets * lanes, tiling.tile[2]))
        width = ceil_div(line, strips * lanes) * lanes
        if not can_extend_rows(arranged, lanes, width):
            continue

        groups = math.prod(batch) * ceil_div(height, rows) * strips
        depth = ceil_div(planes, ceil_div(2 * hardware.compute_units, groups))
        pitch = rows * width + lanes  # the spare packet spreads the planes over the cache's sets
        ring = PlaneRing(depth, width, length, pitch, Local(length * pitch * itemsize))
        tiles = tile_counts(window, (depth, rows, width))
        yield _Join(specs.JOINED_BY_PLANES, tiling, dilation, tiles, (*workspace, ring))


def _has_lines(bodies: Sequence[Body]) -> bool:
    return any(body.is_line for body in bodies)


def _memories(
    bodies: Sequence[Body], arranged: Arrangement, tiling: Tiling
) -> tuple[BodyMemory, ...]:
    return tuple(
        body.memory(tiling, arranged.operands.working, taps + -taps % tiling.entries_at_once)
        for body, taps in zip(bodies, arranged.window.taps[-len(bodies) :], strict=True)
    )
