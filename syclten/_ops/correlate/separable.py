"""Plans two 1-D correlations as one launch, where the layout and the device allow."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from syclten._core.hardware import Hardware
from syclten._core.launches import Index, Launch, Local, Plan, Scalar, flatten
from syclten._core.views import Axis, Source, ceil_div
from syclten._ops.correlate import tuning
from syclten._ops.correlate.axes import Correlation, Problem, arrangements
from syclten._ops.correlate.bands import band_for
from syclten._ops.correlate.planning import SMALL_TERMS
from syclten._ops.correlate.specs import Band, Factors, SeparableSpec, TiledSeparableSpec


class _Option(NamedTuple):
    spec: SeparableSpec
    height: int
    """Of a work-group's outputs."""
    workspace: Band | Local


def plan_separable(
    hardware: Hardware, inputs: Sequence[Source], target: Source, correlation: Correlation
) -> Plan | None:
    """The inputs are the source, and then the weights of each of the filter's two dimensions.

    The result is as if the first were applied first, and padded anew for the second.
    """
    source, down, across = inputs
    taps, options = (down.size, across.size), _banded if hardware.family == "cpu" else _tiled
    if min(taps) == 1 or (target.size * sum(taps) <= SMALL_TERMS and not hardware.forced):
        return None
    outline = down.remap([Axis(down.size, 0), Axis(across.size)])
    for problem in arrangements(source, outline, target, correlation):
        second_is_along_x = problem.window.taps[-2:] == taps and problem.places[-1] == 1
        if second_is_along_x and problem.operands.source.contiguous:
            for option in options(hardware, problem):
                launch = _launch(problem, option, down, across)
                local = (leaf for leaf in flatten(launch.arguments) if isinstance(leaf, Local))
                if sum(leaf.nbytes for leaf in local) <= tuning.local_budget(hardware):
                    return Plan((launch,))
    return None


def _launch(problem: Problem, option: _Option, down: Source, across: Source) -> Launch:
    (spec, height, workspace), operands = option, problem.operands
    source, border, _, target, window = problem.arguments
    shape = (*[1] * (operands.rank - 2), height, spec.tiling.tile[2])
    tiles = Index(map(ceil_div, window.outputs, shape))
    rounded_up = (n + -n % spec.tiling.weights_at_once for n in window.taps[-2:])
    factors = Factors(*(Local(n * operands.working.itemsize) for n in rounded_up))
    weights = down.arguments(), across.arguments()
    arguments = (source, border, weights, target, window, tiles, factors, workspace)
    return Launch(spec, math.prod(tiles), spec.tiling.group_size, arguments)


def _banded(hardware: Hardware, problem: Problem) -> Iterator[_Option]:
    if found := band_for(hardware, problem):
        spec, band = found
        yield _Option(spec, band.height, band)


def _tiled(hardware: Hardware, problem: Problem) -> Iterator[_Option]:
    operands, window = problem.operands, problem.window
    # This kernel pads once and starts along x, which a sum would feel unless it pads with zeros.
    pads_alike = operands.rule in ("minimum", "maximum") or problem.border.fill == Scalar(0, 0)
    dilation = window.dilation[-1]
    for tiling in tuning.separable_tilings(hardware, operands.working, dilation):
        _, height, width = tiling.tile
        fills_it = window.outputs[-2] >= height // 3 and window.outputs[-1] >= width // 2
        if pads_alike and fills_it and window.taps[-1] * dilation < tiling.halo + dilation:
            nbytes = (height + window.taps[-2] - 1) * tiling.pitch * operands.working.itemsize
            yield _Option(TiledSeparableSpec(operands, tiling, dilation), height, Local(nbytes))
