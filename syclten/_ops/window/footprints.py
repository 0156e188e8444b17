"""A footprint as the lines that its taps form along one dimension."""

from typing import Any

import numpy as np

from syclten._core.access import ArrayArguments
from syclten._core.launches import Index
from syclten._core.views import Axis, Source
from syclten._ops.window.axes import Arrangement

Footprint = np.ndarray[Any, Any]
"""Of bool."""


def lines_along(footprint: Footprint, dimension: int) -> np.ndarray[Any, Any]:
    """A row for each line: its length, and its first tap."""
    changes = np.diff(np.moveaxis(footprint, dimension, -1), prepend=False, append=False)
    *others, ends = np.nonzero(changes)
    firsts, others = ends[::2], [other[::2] for other in others]
    return np.column_stack([ends[1::2] - firsts, *others[:dimension], firsts, *others[dimension:]])


def line_table(
    table: Source, start: int, count: int, dimensions: int, arranged: Arrangement
) -> tuple[ArrayArguments, Index]:
    """Such rows within a 1-D table, and the column of each axis: 0 where no dimension lies."""
    rows = table.remap([Axis(count, 0, dimensions + 1), Axis(1, 0)], [start])
    return rows.arguments(), Index(0 if x.source is None else 1 + x.source for x in arranged.taps)
