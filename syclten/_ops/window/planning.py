"""The ways of running one window: each arrangement of its axes, on each kernel that suits it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from syclten._core.hardware import Hardware
from syclten._core.launches import Argument, Launch, Local, Plan
from syclten._core.planning import PlanBuilder
from syclten._core.views import Shape, Source, View, ceil_div
from syclten._ops.copy.planning import plan_copy
from syclten._ops.window import costs, specs, tuning
from syclten._ops.window.axes import Arrangement
from syclten._ops.window.bodies import Body
from syclten._ops.window.choice import Candidate
from syclten._ops.window.fitting import Fit, fit
from syclten._ops.window.specs import Tiling, Window, WindowSpec


def is_small(hardware: Hardware, terms: int) -> bool:
    """Whether no tuned kernel could repay the time that it takes to compile."""
    return terms <= tuning.SMALL_TERMS and not hardware.forced


def candidates(
    hardware: Hardware, body: Body, arrays: Sequence[Source], arrangements: Sequence[Arrangement]
) -> Iterator[Candidate]:
    """There is at least one. `arrays` are the body's own."""
    natural = arrangements[0]
    outputs, terms = natural.target.size, natural.terms
    before = after = Plan(())
    if is_small(hardware, outputs * terms):
        before, natural, after = _in_working_dtype(hardware, natural)
    else:
        # Tiles pad where taps should be left out. If that may show, the edges are computed again.
        repairs = natural.window.leaves_out and natural.crosses_edge and not body.ignores_padding
        repair = (_direct(hardware, body, arrays, natural, repairing=True),) if repairs else ()
        for arranged in arrangements:
            for tiled in tiled_candidates(hardware, body, arrays, arranged):
                yield tiled.then(Candidate(0, repair))
    cycles = math.inf if hardware.forced else costs.direct(hardware, body, outputs, terms)
    direct = _direct(hardware, body, arrays, natural, repairing=False)
    yield Candidate(cycles, (*before.launches, direct, *after.launches))


def _in_working_dtype(hardware: Hardware, arranged: Arrangement) -> tuple[Plan, Arrangement, Plan]:
    """Small arrays of unlike dtypes are converted by copies, or each pair would have its kernel."""
    source, target, operands = arranged.source, arranged.target, arranged.operands
    before = after = Plan(())
    if source.dtype == target.dtype or not 0 < source.size <= tuning.SMALL_TERMS:
        return before, arranged, after

    def temporary(shape: Shape) -> View:
        return PlanBuilder().scratch(shape, tuple(range(len(shape))), operands.working)

    if isinstance(source, View) and source.dtype != operands.working:
        source = temporary(source.shape)
        before = plan_copy(hardware, arranged.source, source, in_packets=False)
        operands = replace(operands, source=source.spec())
    # A body may round to int64 in its own way, to stand in for uint64.
    if isinstance(target, View) and target.dtype == operands.result not in (operands.working, "i8"):
        target = temporary(target.shape)
        after = plan_copy(hardware, target, arranged.target, in_packets=False)
        operands = replace(operands, target=target.spec(), result=operands.working)
    return before, arranged._replace(source=source, target=target, operands=operands), after


def tiled_candidates(
    hardware: Hardware, body: Body, arrays: Sequence[Source], arranged: Arrangement
) -> Iterator[Candidate]:
    operands, window = arranged.operands, arranged.window
    body_spec, of_body = body.bind(arrays, arranged.taps)
    common, stride = arranged.arguments(of_body), int(window.stride[-1] == 1)
    dilation = int(body.is_line and window.dilation[-1] == 1)
    for tiling in body.tilings(hardware, operands.working):
        tiling = tuning.for_stride(hardware, operands.working, tiling, window.stride[-1])
        fitted = fit(hardware, body, operands.working, tiling, window)
        if fitted is None or (kernel := _kernel_for(body, arranged, fitted)) is None:
            continue
        arguments = (*common, fitted.tiles, fitted.tile, fitted.workspace)
        if kernel == specs.IN_ROUNDS:
            arguments = (*arguments, fitted.rounds)
            tiling = replace(tiling, resident=(tiling.resident + 1) // 2)  # totals take registers
        spec = WindowSpec(kernel, body_spec, operands, tiling, stride, dilation)
        launch = Launch(spec, math.prod(fitted.tiles), tiling.group_size, arguments)
        yield Candidate(costs.tiled(hardware, body, arranged, fitted), (launch,))


def _kernel_for(body: Body, arranged: Arrangement, fitted: Fit) -> str | None:
    operands, window = arranged.operands, arranged.window
    one_round = fitted.rounds.taps == window.taps and max(window.stride) == 1
    if body.is_line:
        return _line_kernel(fitted.tiling, window) if one_round else None
    if not body.accumulates:
        return specs.ONE_ROUND if one_round else None
    if fitted.tiling.streamed:
        packed = operands.source.contiguous and operands.target.contiguous
        return specs.STREAMED if one_round and packed and window.dilation[-1] == 1 else None
    return specs.BY_COLUMNS if one_round else specs.IN_ROUNDS


def _line_kernel(tiling: Tiling, window: Window) -> str | None:
    along_x, shares_loads = window.taps[-1] > 1, tiling.run > 1
    if tiling.one_line and shares_loads:
        return specs.LINE_IN_PIECES if tiling.group_size % window.dilation[-1] == 0 else None
    return specs.LINE_IN_TILE if along_x != shares_loads else None


def _direct(
    hardware: Hardware, body: Body, arrays: Sequence[Source], arranged: Arrangement, repairing: bool
) -> Launch:
    tiling, operands = tuning.direct_tiling(hardware), arranged.operands
    items, outputs, lengths = tiling.group_size, arranged.target.size, arranged.term_shape
    body_spec, of_body = body.bind(arrays, arranged.taps)
    rest: list[Argument]
    if body.accumulates:
        # The inner loop wants a long axis, and among those the one that is fastest in memory.
        inner = max(range(len(lengths)), key=lambda axis: (min(lengths[axis], 64), axis))
        team = costs.team_size(hardware, outputs, lengths[inner])
        share = _share(hardware, arranged, items // team, waves=1 if repairing else 8)
        partials = Local(max(4, items * operands.working.itemsize))
        kernel, rest = specs.IN_TEAMS, [team, inner, int(repairing), partials]
    else:
        share = _share(hardware, arranged, items, waves=8)
        kernel = specs.LINE_ONE_BY_ONE if body.is_line else specs.ONE_BY_ONE
        rest = [body.memory(tiling, operands.working, arranged.terms) if body.is_line else ()]
    spec = WindowSpec(kernel, body_spec, operands, tiling)
    arguments = (*arranged.arguments(of_body), share, *rest)
    return Launch(spec, ceil_div(outputs, share), items, arguments)


def _share(hardware: Hardware, arranged: Arrangement, at_once: int, waves: int) -> int:
    """Outputs for each group of a direct kernel, which computes them `at_once`."""
    outputs, limits = arranged.target.size, tuning.limits(hardware)
    spreads = limits.spreads_small_work or outputs * arranged.terms > tuning.SMALL_TERMS
    most_groups = hardware.compute_units * limits.groups_per_unit * waves if spreads else 1
    return ceil_div(outputs, most_groups * at_once) * at_once
