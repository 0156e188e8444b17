"""Fits a window to a tiling: deals its taps into rounds and columns that local memory can hold."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from syclten._core.dtypes import DType
from syclten._core.hardware import Hardware
from syclten._core.launches import Index, Local, flatten
from syclten._core.views import ceil_div
from syclten._ops.window.bodies import Body
from syclten._ops.window.specs import BodyMemory, Columns, Rounds, Tiling, Window
from syclten._ops.window.tuning import local_budget


class Fit(NamedTuple):
    tiling: Tiling
    tiles: Index
    rounds: Rounds
    tile: Local
    workspace: Columns | BodyMemory
    """A block body has its memory alone."""
    column_count: int


def fit(hardware: Hardware, body: Body, dtype: DType, tiling: Tiling, window: Window) -> Fit | None:
    """None if not even one tap fits."""
    rank = len(window.taps)
    common = list(map(math.gcd, window.stride, window.dilation))
    period = [stride // factor for stride, factor in zip(window.stride, common, strict=True)]
    spacing = [step // factor for step, factor in zip(window.dilation, common, strict=True)]
    in_lattice = list(map(ceil_div, window.taps, period))

    tiled_axes = range(rank - (1 if tiling.one_line else 3), rank)
    taps = [n if axis in tiled_axes else 1 for axis, n in enumerate(in_lattice)]
    pitch = tiling.pitch
    if tiling.one_line and not body.accumulates:  # a lone row may be as long as memory allows
        pitch = tiling.outputs[-1] + (taps[-1] - 1) * spacing[-1]
    else:
        taps[-1] = min(taps[-1], tiling.halo // spacing[-1] + 1)
    budget = local_budget(hardware)

    while True:
        halo_z, halo_y = ((taps[axis] - 1) * spacing[axis] for axis in (-3, -2))
        planes = min(tiling.outputs[-3], window.outputs[-3]) + halo_z
        rows = min(tiling.outputs[-2], window.outputs[-2]) + halo_y
        # A ragged block still loads all its rows, and then throws their results away.
        spare = 0 if tiling.one_line else -window.outputs[-2] % tiling.rows
        tile = Local((planes * rows + spare) * pitch * dtype.itemsize)
        columns, column_count = _columns(body, tiling, dtype, taps, spacing)
        workspace = columns if body.accumulates else columns.memory
        if local_bytes(tile, workspace) <= budget:
            break
        if not halo_z and not halo_y:
            return None
        axis = -3 if halo_z * rows >= halo_y * planes else -2
        taps[axis] -= max(1, taps[axis] // 8)

    if body.is_line and tiling.run > 1:
        column_count = 1  # it slides over all its taps in one sweep
    per_lattice = list(map(ceil_div, in_lattice, taps))
    rounds = Rounds(
        period=Index(period),
        lattices=Index(map(min, period, window.taps)),
        per_lattice=Index(per_lattice),
        taps=Index(map(ceil_div, in_lattice, per_lattice)),
        spacing=Index(spacing),
    )
    return Fit(tiling, tile_counts(window, tiling.outputs), rounds, tile, workspace, column_count)


def tile_counts(window: Window, box: Sequence[int]) -> Index:
    """How many of a box over the last axes cover the outputs, along each axis."""
    shape = (*[1] * (len(window.outputs) - len(box)), *box)
    return Index(map(ceil_div, window.outputs, shape))


def local_bytes(*arguments: Any) -> int:
    return sum(leaf.nbytes for leaf in flatten(arguments) if isinstance(leaf, Local))


def _columns(
    body: Body, tiling: Tiling, dtype: DType, taps: Sequence[int], spacing: Sequence[int]
) -> tuple[Columns, int]:
    """Taps share a column only if they lie exactly one row apart, which dilation can prevent."""
    depth, down, across = taps[-3:]
    width = tiling.tile[2]
    if tiling.one_line and not tiling.streamed and width % spacing[-1] == 0:
        across = min(across, width // spacing[-1])
        down = ceil_div(taps[-1], across)
    runs = ceil_div(down, tiling.run) if spacing[-2] == 1 or tiling.one_line else down
    height, count = ceil_div(down, runs), depth * runs * across
    pitch = height + -height % tiling.entries_at_once
    memory, table = body.memory(tiling, dtype, count * pitch), Local(8 * (count + 1))
    return Columns(height, pitch, across, memory, table), count
