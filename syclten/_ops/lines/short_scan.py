"""Plans a CPU's scan of lines that adjoin in memory, and each fit a packet.

Views are as a sweep across lines has them: the line, and then the axis that counts lines.
"""

import math

from syclten._core.dtypes import DType
from syclten._core.launches import Bits, Index, Launch
from syclten._core.views import Source, View, ceil_div, own_axes
from syclten._ops.lines.specs import Algebra, Rows, ShortScanSpec, Sweep
from syclten._ops.lines.tuning import CPU_GROUP_ELEMENTS
from syclten._ops.tuning import power_above


def suits_short_scan(algebra: Algebra, sweep: Sweep, source: Source, target: Source) -> bool:
    line = len(target.shape) - 2
    return (
        not sweep.along
        and 1 < target.shape[line] <= sweep.lanes
        and algebra.commutes
        and algebra.operator != "logaddexp"  # a scan within a packet applies it several times
        and isinstance(target, View)
        and target.strides[line] == 1
        and all(view.can_merge(line + 1, line) for view in (source, target))
    )


def short_scan_launch(
    source: Source,
    target: Source,
    algebra: Algebra,
    identity: Bits,
    result: DType,
    exclusive: bool,
) -> Launch:
    *outer, line, across = own_axes(target)
    source, target = (view.remap([*outer, across, line]) for view in (source, target))
    lanes, height = power_above(line.extent), CPU_GROUP_ELEMENTS // line.extent
    grid = Index((*target.shape[:-2], ceil_div(across.extent, height), 1))
    spec = ShortScanSpec(algebra, source.spec(), target.spec(), result, lanes, len(grid))
    rows = Rows(Index(target.shape), grid, height)
    arguments = (source.arguments(), target.arguments(), rows, identity, int(exclusive))
    return Launch(spec, math.prod(grid), 1, arguments)
