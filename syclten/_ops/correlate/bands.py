"""Lays out the band in which a CPU filters along y and x."""

import math

from syclten._core.hardware import Hardware
from syclten._core.launches import Local
from syclten._core.views import ceil_div
from syclten._ops.correlate import tuning
from syclten._ops.correlate.axes import Problem
from syclten._ops.correlate.specs import Band, BandedSeparableSpec


def band_for(hardware: Hardware, problem: Problem) -> tuple[BandedSeparableSpec, Band] | None:
    """None if the filter reaches too far along x."""
    operands, window, border = problem.operands, problem.window, problem.border
    tiling = tuning.banded_tiling(hardware, operands.working)
    # Enough on both sides for every tap, and for every column that a boundary repeats.
    before, reach = -window.origin[-1], (window.taps[-1] - 1) * window.dilation[-1]
    margin = max(before, reach - before) + border.channels
    margin += -margin % tiling.lanes
    if 2 * (margin + tiling.lanes) > tiling.halo or margin + tiling.lanes > border.shape[-1]:
        return None
    bands = math.prod(window.outputs[:-3]) * math.prod(
        map(ceil_div, window.outputs[-3:], tiling.tile)
    )
    height = tiling.rows * tuning.band_count(hardware, bands)
    values = Local(tiling.rows * tiling.pitch * operands.working.itemsize)
    rows = Local((height + tiling.rows + window.taps[-2]) * 8)
    dilation = window.dilation[-1]
    shifts = tuning.shifts_well(tiling.lanes, operands.working) and dilation <= tiling.lanes // 2
    spec = BandedSeparableSpec(operands, tiling, shift=dilation if shifts else 0)
    return spec, Band(height, margin, values, rows)
