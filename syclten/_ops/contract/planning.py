"""Plans a contraction: as tiles, directly if it is small, or as a reduction if a side is short."""

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

from syclten._core.dtypes import DType
from syclten._core.hardware import Hardware
from syclten._core.launches import Index, Launch, Local, Plan, Radix, Scalar
from syclten._core.sources import Constant, converted, mapped
from syclten._core.views import Axis, Source, View, ceil_div, own_axes
from syclten._ops.contract import tuning
from syclten._ops.contract.direct import plan_direct, suits_direct
from syclten._ops.contract.groups import Group, Groups, as_read, grouped, with_plain_sides
from syclten._ops.contract.specs import ContractionSpec, Extents, Panel, Semiring
from syclten._ops.copy.planning import plan_copy
from syclten._ops.lines.planning import LinePlanner
from syclten._ops.lines.specs import Algebra


class Product(NamedTuple):
    """The result's axes and then the contracted ones, as each operand has them."""

    left: tuple[Axis, ...]
    right: tuple[Axis, ...]
    semiring: Semiring
    identity: Scalar
    result: DType


def plan_product(
    hardware: Hardware, inputs: Sequence[Source], target: Source, product: Product
) -> Plan:
    left = inputs[0].remap(product.left)
    right = inputs[1].remap(product.right)
    semiring = product.semiring
    free = own_axes(target)
    contracted = range(len(free), len(left.shape))
    planner = LinePlanner(hardware, Algebra(semiring.add, semiring.total), product.identity)
    target = target.remap([*free, *(Axis(left.shape[axis]) for axis in contracted)])
    groups = grouped(left, right, target, contracted, in_any_order=planner.algebra.commutes)
    _, m, n, k = groups.sizes

    if _suits_formula(hardware, left, right, groups, semiring):
        return _plan_formula(hardware, (left, right, target), groups, product)

    swap = abs(target.remap(groups.m).strides[-1]) < abs(target.remap(groups.n).strides[-1])
    swap = n == 1 or (swap and m > 1)  # packets run along n
    swapped = right, left, groups._replace(m=groups.n, n=groups.m)
    is_direct = suits_direct(hardware, *(swapped if swap else (left, right, groups)), semiring)
    reduces = k == 0 or (not is_direct and _suits_reduction(hardware, left, right, groups))
    if reduces:
        swap = m > n  # the second operand decides the order of the reads, and should be the larger
    if swap:
        left, right, groups = swapped
        semiring = semiring._replace(swapped=not isinstance(semiring.multiply, str))

    if not contracted and min(m, n) == 1 and semiring.is_ordinary:
        return plan_copy(hardware, converted(_term(semiring, left, right), product.result), target)
    if reduces:
        kept, line = [*groups.batch, *groups.m, *groups.n], Axis(k, groups.k[-1].source)
        sources = [view.remap([*kept, line]) for view in (left, right)]
        target, term = target.remap([*kept, Axis(1)]), functools.partial(_term, semiring)
        planner.reduce(sources, target, len(kept), product.result, element_of=term)
    elif is_direct:
        plan_direct(planner, (left, right, target), groups, semiring, product.result)
    else:
        if k >= tuning.LONG_SUM:
            groups = groups._replace(m=as_read(groups.m, left), n=as_read(groups.n, right))
        _plan_tiles(
            planner, (left, right, target), with_plain_sides(groups), semiring, product.result
        )
    return planner.plan()


def _suits_formula(
    hardware: Hardware, left: Source, right: Source, groups: Groups, semiring: Semiring
) -> bool:
    """Each term is compiled anew, so its factors must be simple."""
    _, m, n, k = groups.sizes
    is_simple = semiring.is_ordinary and isinstance(left, View) and isinstance(right, View)
    return is_simple and len(groups.k) == 1 and tuning.suits_formula(hardware, m, n, k)


def _plan_formula(
    hardware: Hardware, views: tuple[Source, Source, Source], groups: Groups, product: Product
) -> Plan:
    """One copy, from the sum written out."""
    (*factors, target), semiring = views, product.semiring
    kept = [*groups.batch, *groups.m, *groups.n]
    target, lines = target.remap(kept), [x.remap([*groups.k, *kept]) for x in factors]
    total: Source = Constant(semiring.total, product.identity, target.shape)
    for i in range(groups.sizes[-1]):
        term = _term(semiring, *(x.remap(own_axes(x)[1:], (i,)) for x in lines))
        total = mapped("add", semiring.total, total, converted(term, semiring.total))
    return plan_copy(hardware, converted(total, product.result), target)


def _suits_reduction(hardware: Hardware, left: Source, right: Source, groups: Groups) -> bool:
    _, m, n, k = groups.sizes
    if len(groups.k) > 1 or not tuning.suits_reduction(m, n):
        return False
    strided = sum(abs(view.remap(groups.k).strides[0]) > 1 for view in (left, right))
    return not tuning.gathers_too_much(hardware, m, n, k, strided)


def _term(semiring: Semiring, left: Source, right: Source) -> Source:
    factors = [converted(source, semiring.operands) for source in (left, right)]
    return mapped(semiring.multiply, semiring.operands, *factors[:: -1 if semiring.swapped else 1])


def _plan_tiles(
    planner: LinePlanner,
    views: tuple[Source, Source, Source],
    groups: Groups,
    semiring: Semiring,
    result: DType,
) -> None:
    hardware, sizes, (left, right, target) = planner.hardware, groups.sizes, views
    candidates = tuning.blockings(hardware, semiring)
    blocking = min(candidates, key=lambda blocking: tuning.cost(hardware, blocking, *sizes))
    if max(map(len, groups[1:])) > 1:
        blocking = tuning.for_several_axes(hardware, blocking, semiring, sizes[-1])
    batch, m, n, k = sizes
    piece = ceil_div(k, tuning.pieces(hardware, blocking, *sizes) * blocking.depth) * blocking.depth
    grid = Index(
        (batch, ceil_div(k, piece), ceil_div(m, blocking.tile[0]), ceil_div(n, blocking.tile[1]))
    )

    def holds_packets(group: Group) -> bool:
        return len(group) == 1 or group[-1].extent % blocking.lanes == 0

    def panel(view: Source, free: Group) -> tuple[Panel, Source]:
        free_step, k_step = (
            abs(step) or math.inf for step in view.remap([free[-1], groups.k[-1]]).strides
        )
        slow, fast = (free, groups.k) if k_step < free_step else (groups.k, free)
        view = view.remap([*groups.batch, *slow, *fast])
        packed = view.spec().contiguous
        last, short = len(view.shape) - 1, max(m, n, k) < 2**31
        is_narrow = tuning.runs_on_past_rows(hardware) and 1 < view.shape[last] < blocking.lanes
        adjoin = is_narrow and len(slow) == len(fast) == 1 and view.can_merge(last - 1, last)
        return Panel(view.spec(), fast is groups.k, packed, short, adjoin), view

    (left_panel, left), (right_panel, right) = panel(left, groups.m), panel(right, groups.n)
    final = totals = target.remap([*groups.batch, Axis(1), *groups.m, *groups.n])
    if grid[1] > 1:
        shape = (*final.shape[: len(groups.batch)], grid[1], *final.shape[len(groups.batch) + 1 :])
        totals = planner.scratch(shape, tuple(range(len(shape))), semiring.total)
    ranks = len(groups.batch), len(groups.m), len(groups.n), len(groups.k)
    written = result if totals is final else totals.dtype
    spec = ContractionSpec(
        blocking,
        semiring,
        left_panel,
        right_panel,
        totals.spec(),
        holds_packets(groups.n),
        written,
        ranks,
    )
    batch_shape, m_shape, n_shape, k_shape = (
        Index(axis.extent for axis in group) for group in groups
    )
    extents = Extents(
        batch_shape, Radix.of(m_shape), Radix.of(n_shape), Radix.of(k_shape), grid, piece
    )
    arrays = (view.arguments() for view in (left, right, totals))
    arguments = (
        *arrays,
        extents,
        planner.identity,
        *map(Local, tuning.panel_bytes(blocking, semiring)),
    )
    planner.launches.append(Launch(spec, math.prod(grid), blocking.group_size, arguments))
    if totals is not final:
        planner.reduce([totals], final, len(groups.batch), result)
