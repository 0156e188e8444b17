"""Reads the lines of a footprint."""

from functools import cache
from typing import Any

import numpy as np

from syclten._core.access import ArraySpec
from syclten._device.access import reader
from syclten._device.language import (
    Index,
    Kernel,
    PacketType,
    device_func,
    integer,
    moved,
    replace,
    uniform,
    unrolled,
)


@cache
def line_reader(rank: int) -> Kernel:
    """For a record whose `table` and `columns` are from `window.footprints.line_table`."""
    read = reader(ArraySpec(np.dtype("i4"), step=None), PacketType("i4"))

    @device_func
    def read_line(own: Any, n: int) -> tuple[int, Index]:
        """Its length, and its first tap."""
        row, tap = moved(uniform(2, 0), n, 0), uniform(rank, 0)
        for axis in unrolled(rank):
            if own.columns[axis]:
                tap = replace(tap, axis, integer(read(own.table, moved(row, own.columns[axis]))))
        return integer(read(own.table, row)), tap

    return read_line
