"""Plans a correlation: picks the arrangement of axes and the kernel that should be fastest."""

import functools
import math
from collections.abc import Callable, Iterator, Sequence

from syclten._core.hardware import Hardware
from syclten._core.launches import Launch, Local, Plan
from syclten._core.views import Source, ceil_div
from syclten._ops.correlate import costs, tuning
from syclten._ops.correlate.axes import Correlation, Problem, Slide, arrangements
from syclten._ops.correlate.specs import (
    DirectSpec,
    ManyPassSpec,
    OnePassSpec,
    OrderedDirectSpec,
    OrderedSpec,
    StreamedSpec,
    Summation,
    Terms,
)
from syclten._ops.tuning import group_size

__all__ = ["Correlation", "Slide", "plan_correlation"]

# Up to this many terms the direct kernel takes no longer than its launch.
SMALL_TERMS = 2**14


def plan_correlation(
    hardware: Hardware, inputs: Sequence[Source], target: Source, correlation: Correlation
) -> Plan:
    problems = arrangements(inputs[0], inputs[1], target, correlation)
    natural, summation = problems[0], correlation.summation
    if summation is None:
        direct = Plan((_direct(hardware, natural, repairing=False),))
        tiled: Callable[[Hardware, Problem], Iterator[tuple[float, Launch]]] = _tiled
    else:
        direct = Plan((_direct_in_order(hardware, natural, summation),))
        tiled = functools.partial(_tiled_in_order, summation=summation)
    if target.size * natural.terms <= SMALL_TERMS and not hardware.forced:
        return direct

    options = [option for problem in problems for option in tiled(hardware, problem)]
    if not options:
        return direct
    cost, launch = min(options, key=lambda option: option[0])
    if costs.direct_cost(hardware, target.size, natural.terms) < cost and not hardware.forced:
        return direct
    if correlation.leaves_out and natural.crosses_edge and not natural.has_finite_weights:
        return Plan((launch, _direct(hardware, natural, repairing=True)))
    return Plan((launch,))


def _tiled(hardware: Hardware, problem: Problem) -> Iterator[tuple[float, Launch]]:
    operands, window = problem.operands, problem.window
    dtype, unit_step = operands.working, window.stride[-1] == 1
    packed_in, packed_out = operands.source.contiguous and unit_step, operands.target.contiguous
    for tiling in tuning.tilings(hardware, dtype):
        schedule = tuning.fit(hardware, dtype, tiling, window)
        if schedule is None:
            continue
        tiles, passes = schedule.tiles, schedule.passes
        arguments = (*problem.arguments, tiles, schedule.tile, schedule.columns)
        one_pass = passes.taps == window.taps and max(window.stride) == 1
        spec: OnePassSpec
        if tiling.streamed:
            if not (one_pass and packed_in and packed_out and window.dilation[-1] == 1):
                continue
            spec = StreamedSpec(operands, tiling, unit_step)
        elif one_pass:
            spec = OnePassSpec(operands, tiling, unit_step)
        else:
            spec, arguments = ManyPassSpec(operands, tiling, unit_step), (*arguments, passes)
        cost = costs.tiled_cost(hardware, schedule, window.outputs, packed_in, packed_out)
        yield cost, Launch(spec, math.prod(tiles), tiling.group_size, arguments)


def _tiled_in_order(
    hardware: Hardware, problem: Problem, summation: Summation
) -> Iterator[tuple[float, Launch]]:
    operands, window = problem.operands, problem.window
    packed = operands.source.contiguous, operands.target.contiguous
    for tiling in tuning.ordered_tilings(hardware, operands.working):
        schedule = tuning.fit(hardware, operands.working, tiling, window)
        if schedule is None or schedule.passes.taps != window.taps:
            continue  # a second pass would regroup the sum
        terms = Terms(summation, problem.places, schedule.columns.weights, schedule.columns.table)
        arguments = (*problem.arguments, schedule.tiles, schedule.tile, terms)
        spec, groups = OrderedSpec(operands, tiling, unit_step=True), math.prod(schedule.tiles)
        cost = costs.tiled_cost(hardware, schedule, window.outputs, *packed)
        yield cost, Launch(spec, groups, tiling.group_size, arguments)


def _direct(hardware: Hardware, problem: Problem, repairing: bool) -> Launch:
    window, items = problem.window, group_size(hardware)
    outputs, lengths = math.prod(window.outputs), problem.term_shape
    # The inner loop wants a long axis, and among those the one that is fastest in memory.
    inner = max(range(len(lengths)), key=lambda axis: (min(lengths[axis], 64), axis))
    team = costs.direct_team(hardware, outputs, lengths[inner])
    share = _share(hardware, problem, items // team, waves=1 if repairing else 8)
    partials = Local(items * problem.operands.working.itemsize)
    arguments = (*problem.arguments, share, team, inner, int(repairing), partials)
    return Launch(DirectSpec(problem.operands, items), ceil_div(outputs, share), items, arguments)


def _direct_in_order(hardware: Hardware, problem: Problem, summation: Summation) -> Launch:
    items, outputs = group_size(hardware), math.prod(problem.window.outputs)
    share = _share(hardware, problem, items, waves=8)
    spec = OrderedDirectSpec(problem.operands, items)
    arguments = (*problem.arguments, share, summation, problem.places)
    return Launch(spec, ceil_div(outputs, share), items, arguments)


def _share(hardware: Hardware, problem: Problem, at_once: int, waves: int) -> int:
    """Outputs for each group of a direct kernel, which computes them `at_once`."""
    outputs = math.prod(problem.window.outputs)
    most_groups = costs.resident_items(hardware) // group_size(hardware) * waves
    if outputs * problem.terms <= SMALL_TERMS and hardware.family == "cpu":
        most_groups = 1  # waking another core would take longer
    return ceil_div(outputs, most_groups * at_once) * at_once
