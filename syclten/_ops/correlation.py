"""Plans a correlation: picks the arrangement of axes and the kernel that should be fastest."""

import math
from collections.abc import Iterator, Sequence

from syclten._core.dtypes import working
from syclten._core.hardware import Hardware
from syclten._core.launches import Launch, Local, Plan
from syclten._core.specs.correlation import DirectSpec, ManyPassSpec, OnePassSpec, StreamedSpec
from syclten._core.views import View, ceil_div
from syclten._ops.correlation_axes import Correlation, Problem, Slide, arrangements
from syclten._schedules import correlation as schedules
from syclten._schedules import correlation_costs as costs
from syclten._schedules.packets import group_size

__all__ = ["Correlation", "Slide", "plan_correlation"]

# Up to this many terms the direct kernel takes no longer than its launch.
SMALL_TERMS = 2**14


def plan_correlation(
    hardware: Hardware, inputs: Sequence[View], target: View, correlation: Correlation
) -> Plan:
    problems = arrangements(inputs[0], inputs[1], target, correlation)
    natural = problems[0]
    direct = Plan((_direct(hardware, natural, repairing=False),))
    if target.size * natural.terms <= SMALL_TERMS and not hardware.forced:
        return direct

    options = [option for problem in problems for option in _tiled(hardware, problem)]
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
    dtype, unit_step = working(operands.result), window.stride[-1] == 1
    packed_in, packed_out = operands.source.contiguous and unit_step, operands.target.contiguous
    for tiling in schedules.tilings(hardware, dtype):
        schedule = schedules.fit(hardware, dtype, tiling, window)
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


def _direct(hardware: Hardware, problem: Problem, repairing: bool) -> Launch:
    window, items = problem.window, group_size(hardware)
    outputs, lengths = math.prod(window.outputs), problem.term_shape
    # The inner loop wants a long axis, and among those the one that is fastest in memory.
    inner = max(range(len(lengths)), key=lambda axis: (min(lengths[axis], 64), axis))
    team = costs.direct_team(hardware, outputs, lengths[inner])
    at_once = items // team
    most_groups = costs.resident_items(hardware) // items * (1 if repairing else 8)
    if outputs * problem.terms <= SMALL_TERMS and hardware.family == "cpu":
        most_groups = 1  # waking another core would take longer
    share = ceil_div(outputs, most_groups * at_once) * at_once
    partials = Local(items * working(problem.operands.result).itemsize)
    arguments = (*problem.arguments, share, team, inner, int(repairing), partials)
    return Launch(DirectSpec(problem.operands, items), ceil_div(outputs, share), items, arguments)
