"""Plans three 1-D correlations as one launch on a CPU, where the layout and the taps allow."""

import math
from collections.abc import Sequence

from syclten._core.hardware import Hardware
from syclten._core.launches import Index, Launch, Local, Plan
from syclten._core.views import Axis, Source, ceil_div
from syclten._ops.correlate.axes import Correlation, Problem, arrangements
from syclten._ops.correlate.bands import band_for
from syclten._ops.correlate.planning import SMALL_TERMS
from syclten._ops.correlate.specs import Factors, StackedSeparableSpec
from syclten._ops.correlate.stacks import stack_for
from syclten._ops.correlate.tuning import local_budget


def plan_stacked(
    hardware: Hardware, inputs: Sequence[Source], target: Source, correlation: Correlation
) -> Plan | None:
    """The inputs are the source, and then the weights of each of the filter's three dimensions.

    The result is as if the first were applied last, and each padded anew.
    """
    source, deep, down, across = inputs
    taps = deep.size, down.size, across.size
    is_small = target.size * sum(taps) <= SMALL_TERMS and not hardware.forced
    if hardware.family != "cpu" or min(taps) == 1 or is_small:
        return None
    outline = deep.remap([Axis(deep.size, 0), Axis(down.size), Axis(across.size)])
    for problem in arrangements(source, outline, target, correlation):
        in_order = problem.places[-3:] == (down.size * across.size, across.size, 1)
        suits = in_order and problem.window.taps[-3:] == taps and problem.operands.source.contiguous
        if suits and (launch := _launch(hardware, problem, inputs[1:])):
            return Plan((launch,))
    return None


def _launch(hardware: Hardware, problem: Problem, weights: Sequence[Source]) -> Launch | None:
    found = band_for(hardware, problem)
    if found is None:
        return None
    (banded, band), (source, border, _, target, window) = found, problem.arguments
    factors = Factors(*(Local(n * banded.operands.working.itemsize) for n in window.taps[-2:]))
    taken = sum(local.nbytes for local in (*factors, band.values, band.rows))
    stack = stack_for(hardware, banded, window, local_budget(hardware) - taken)
    if stack is None:
        return None
    shape = (*[1] * (banded.operands.rank - 3), stack.depth, banded.tiling.rows, stack.width)
    tiles = Index(map(ceil_div, window.outputs, shape))
    filters = tuple(one.arguments() for one in weights)
    arguments = (source, border, filters, target, window, tiles, factors, band, stack)
    spec = StackedSeparableSpec(banded.operands, banded.tiling, banded.shift)
    return Launch(spec, math.prod(tiles), 1, arguments)
