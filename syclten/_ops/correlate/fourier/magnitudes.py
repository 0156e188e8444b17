"""Whether data suits the FFT, which spreads each value's rounding error over a whole block."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from syclten._core.dtypes import DType
from syclten._core.hardware import Hardware
from syclten._core.launches import Plan, Scalar
from syclten._core.operations import Planned, Result
from syclten._core.padding import Margin, padded
from syclten._core.sources import Positions, converted, filled_like, mapped, with_number
from syclten._core.views import Axis, Source, View, broadcast, ceil_div
from syclten._ops.correlate.fourier.blocks import Layout
from syclten._ops.correlate.fourier.tuning import Cut
from syclten._ops.lines.planning import LinePlanner
from syclten._ops.lines.specs import Algebra

STRETCHES = 768  # with this many, one launch fills a device
SAMPLES = 256
BOOL = np.dtype(bool)


class Magnitudes(NamedTuple):
    peak: float
    is_even: bool
    """Whether at most a quarter of a sample, without its zeros, is below `peak * sqrt(eps)`."""


def of_operands(measured: np.ndarray[Any, Any]) -> list[Magnitudes]:
    return [Magnitudes(math.sqrt(square), votes <= 0) for square, votes in measured.tolist()]


@dataclass(frozen=True)
class Measuring(Planned):
    """For each operand's blocks, a row: the largest square, and a sample's `_votes`.

    Both operands share each launch, and the host is left no arithmetic: a GPU waits for either.
    """

    layout: Layout

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        return (Result.in_c_order((2, 2), np.finfo(inputs[0].dtype).dtype),)

    def plan(self, hardware: Hardware, inputs: Sequence[Source], outputs: Sequence[Source]) -> Plan:
        (target,), real = outputs, outputs[0].dtype
        squares, votes = (target.remap([Axis(2, 0), Axis(1)], (0, column)) for column in (0, 1))
        stack, signal, filter = (
            _numbers(x, real) for x in (inputs[0], *self.layout.unstacked(inputs[0]))
        )
        maxima, sums = (
            LinePlanner(hardware, Algebra(name, real), Scalar(0, 0)) for name in ("maximum", "add")
        )

        length = ceil_div(stack.size, STRETCHES)
        stretches, border = _in_rows(stack, signal.size, length), ceil_div(signal.size, length)
        peaks = maxima.scratch(stretches.shape[:1], (0,), real)
        column = peaks.remap([Axis(peaks.size, 0), Axis(1)])
        maxima.reduce(
            [mapped("multiply", real, stretches, stretches)], column, 1, real, may_cut=False
        )
        halves = _in_rows(peaks, border, max(border, peaks.size - border))
        maxima.reduce([halves], squares, 1, real, may_cut=False)

        sums.reduce([_votes(_samples(signal, filter), squares)], votes, 1, real, may_cut=False)
        maxima.include(sums.plan())
        return maxima.plan()


def _numbers(blocks: Source, real: DType) -> View:
    """Dense blocks as one line, with the parts of a complex value side by side."""
    (dense,), parts = blocks.views, blocks.dtype.itemsize // real.itemsize
    return View(dense.slot, real, (dense.size * parts,), (1,), dense.offset * parts)


def _in_rows(line: Source, border: int, length: int) -> Source:
    """With zeros at both ends, so that a row begins at `border`."""
    whole = padded(line, [Margin(-border % length, (border - line.size) % length)])
    return whole.remap([Axis(whole.size // length, 0, length), Axis(length, 0)])


def _samples(signal: Source, filter: Source) -> Source:
    """A row of each."""
    of_signal, of_filter = (
        x.remap([Axis(2), Axis(SAMPLES, 0, _sampling_step(x.size))]) for x in (signal, filter)
    )
    is_filter = converted(Positions.of((2, SAMPLES), (1, 0)), BOOL)
    return mapped("where", signal.dtype, is_filter, of_filter, of_signal)


def _votes(samples: Source, squares: Source) -> Source:
    """3 for a faint value, and -1 for any other but zero."""
    real = samples.dtype
    size, peak = (
        mapped("absolute", real, samples),
        mapped("sqrt", real, broadcast(squares, samples.shape)),
    )
    is_faint = mapped(
        "less", BOOL, size, with_number("multiply", peak, math.sqrt(np.finfo(real).eps))
    )
    vote = mapped("where", real, is_faint, filled_like(size, 3), filled_like(size, -1))
    return mapped("multiply", real, vote, mapped("sign", real, size))


def _sampling_step(count: int) -> int:
    """One that shares no factor with a block's sides, so that it does not stay in one column."""
    step = (count - 1) // (SAMPLES - 1)
    while step > 1 and math.gcd(step, count) > 1:
        step -= 1
    return step


def keeps_digits(signal: Magnitudes, filter: Magnitudes, layout: Layout, real: DType) -> bool:
    """Whether all stays finite, and small outputs keep half their digits beside the largest."""
    least, most = _limits(layout.cuts, real)
    for peak in (signal.peak, filter.peak, signal.peak * filter.peak):
        if not least < peak < most:
            return False
    # A filter's own range does no harm to the outputs that meet all its taps.
    return signal.is_even and (filter.is_even or _interior_share(layout) >= 0.5)


@functools.lru_cache(maxsize=1024)
def _limits(cuts: tuple[Cut, ...], real: DType) -> tuple[float, float]:
    """The least and the greatest peak."""
    limits, points = np.finfo(real), math.prod(cut.size for cut in cuts)
    return float(limits.tiny / limits.eps) * points, float(limits.max) / (4 * points)


def _interior_share(layout: Layout) -> float:
    share = 1.0
    for line in layout.transformed:
        length, reach = line.lengths[layout.signal.slot], line.lengths[layout.filter.slot]
        share *= min(1, max(0, length - reach + 1) / (line.outputs * line.stride))
    return share


def rounds_exactly(signal: Magnitudes, filter: Magnitudes, layout: Layout, real: DType) -> bool:
    """Whether the error, which grows with the norms of a block and the filter, stays below 1/2."""
    points = math.prod(layout.sizes)
    taps = math.prod(line.lengths[layout.filter.slot] for line in layout.transformed)
    norms = signal.peak * filter.peak * math.sqrt(points * taps)
    return norms * (2 + math.log2(points)) * float(np.finfo(real).eps) < 0.5
