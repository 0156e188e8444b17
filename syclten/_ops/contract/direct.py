"""Plans a CPU's product of small or thin matrices, which stages no panels."""

import math

from syclten._core.dtypes import DType
from syclten._core.hardware import Hardware
from syclten._core.launches import Index, Launch
from syclten._core.views import Axis, Source, View, broadcast, ceil_div
from syclten._ops.contract import tuning
from syclten._ops.contract.groups import Groups
from syclten._ops.contract.specs import Boxes, DirectSpec, Semiring
from syclten._ops.copy.planning import plan_copy
from syclten._ops.lines.planning import LinePlanner


def suits_direct(
    hardware: Hardware, left: Source, right: Source, groups: Groups, semiring: Semiring
) -> bool:
    """Operands are read several times, which would repeat a formula's work."""
    are_plain = isinstance(left, View) and isinstance(right, View)
    if len(groups.k) > 1 or not (are_plain and semiring.is_named):
        return False
    m, n, k = (group[-1].extent for group in groups[1:])
    in_packets = right.remap(groups.n).spec().contiguous or _repays_packing(groups)
    return tuning.suits_direct(hardware, m, n, k, math.prod(groups.sizes), in_packets)


def _repays_packing(groups: Groups) -> bool:
    """Whether the right operand is one matrix that many rows share, as in `points @ turn.T`."""
    batch, m, _, _ = groups.sizes
    return batch == len(groups.n) == 1 and m >= tuning.PACKING_ROWS


def plan_direct(
    planner: LinePlanner,
    views: tuple[Source, Source, Source],
    groups: Groups,
    semiring: Semiring,
    result: DType,
) -> None:
    (*more_m, m), (*more_n, n), (k,) = groups[1:]
    batch = [axis for axis in groups.batch + more_m + more_n if axis.extent > 1] or [Axis(1)]
    left, right, target = (
        view.remap([*batch, *axes])
        for view, axes in zip(views, [(m, k), (k, n), (m, n)], strict=True)
    )
    if not right.spec().contiguous and _repays_packing(groups):
        packed = planner.scratch((k.extent, n.extent), (0, 1), right.dtype)
        planner.include(plan_copy(planner.hardware, views[1].remap([k, n]), packed, False))
        right = broadcast(packed, right.shape)

    block = tuning.direct_block(planner.hardware, semiring, m.extent, n.extent)
    box = Index(tuning.direct_box(block, target.shape, k.extent))
    boxes = Boxes(Index(target.shape), box, Index(map(ceil_div, target.shape, box)), k.extent)
    specs = left.spec(in_packets=False), right.spec(), target.spec()
    spec = DirectSpec(block, semiring, *specs, result, len(box))
    arguments = left.arguments(), right.arguments(), target.arguments(), boxes, planner.identity
    planner.launches.append(Launch(spec, math.prod(boxes.grid), 1, arguments))
