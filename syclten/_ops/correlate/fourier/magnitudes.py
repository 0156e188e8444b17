"""Whether data suits the FFT, which spreads each value's rounding error over a whole block."""

import functools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from syclten._core.dtypes import DType, record_dtype
from syclten._core.hardware import Hardware
from syclten._core.launches import Plan, Scalar
from syclten._core.operations import Planned, Result
from syclten._core.sources import mapped, unzipped, zipped
from syclten._core.views import Axis, Source, View
from syclten._ops.copy.planning import plan_copy
from syclten._ops.correlate.fourier.blocks import Layout
from syclten._ops.lines.planning import LinePlanner
from syclten._ops.lines.specs import Algebra

# With this many stretches one launch fills a device, and the host finds the largest of their peaks.
STRETCHES, SAMPLES = 768, 256


class Magnitudes(NamedTuple):
    peak: float
    quiet: float
    """The lower quartile of a sample without its zeros, or infinity if it has nothing else."""


def of_operands(rows: np.ndarray[Any, Any]) -> Iterator[Magnitudes]:
    """From the result of `Measuring`. Each call of NumPy's here delays a GPU's next launch."""
    squares, samples = np.maximum.reduce(rows[:, :STRETCHES], 1), np.abs(rows[:, STRETCHES:])
    samples.sort()
    for square, sample in zip(squares.tolist(), samples, strict=True):
        count = int(np.count_nonzero(sample))
        yield Magnitudes(math.sqrt(square), sample.item(count // 4 - count) if count else math.inf)


@dataclass(frozen=True)
class Measuring(Planned):
    """For each operand's blocks, a row: the largest square in each stretch, and then a sample."""

    layout: Layout

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        real = np.finfo(inputs[0].dtype).dtype
        return (Result.in_c_order((2, STRETCHES + SAMPLES), real),)

    def plan(self, hardware: Hardware, inputs: Sequence[Source], outputs: Sequence[Source]) -> Plan:
        (target,), real = outputs, outputs[0].dtype
        planner = LinePlanner(hardware, Algebra("maximum", real), Scalar(0, 0))
        samples, slots = [], []
        for row, blocks in enumerate(self.layout.unstacked(inputs[0])):
            (dense,), parts = blocks.views, blocks.dtype.itemsize // real.itemsize
            count = dense.size * parts
            floats = View(dense.slot, real, (count,), (1,), dense.offset * parts)
            step = count // STRETCHES  # they overlap, so that the last reaches the end
            cut = floats.remap([Axis(STRETCHES, 0, step), Axis(count - (STRETCHES - 1) * step, 0)])
            peaks = target.remap([Axis(STRETCHES, 1), Axis(1)], (row, 0))
            squared = functools.partial(mapped, "multiply", real)
            planner.reduce([cut, cut], peaks, 1, real, element_of=squared, may_cut=False)
            samples.append(floats.remap([Axis(SAMPLES, 0, _sampling_step(count))]))
            slots.append(target.remap([Axis(SAMPLES, 1)], (row, STRETCHES)))
        both = record_dtype(real, real)
        planner.include(plan_copy(hardware, zipped(samples, both), unzipped(slots, both), False))
        return planner.plan()


def _sampling_step(count: int) -> int:
    """One that shares no factor with a block's sides, so that it does not stay in one column."""
    step = (count - 1) // (SAMPLES - 1)
    while step > 1 and math.gcd(step, count) > 1:
        step -= 1
    return step


def keeps_digits(signal: Magnitudes, filter: Magnitudes, layout: Layout, real: DType) -> bool:
    """Whether all stays finite, and small outputs keep half their digits beside the largest."""
    least, most, ratio = _limits(layout, real)
    for peak in (signal.peak, filter.peak, signal.peak * filter.peak):
        if not least < peak < most:
            return False
    # A filter's own range does no harm to the outputs that meet all its taps.
    return signal.peak <= ratio * signal.quiet and (
        filter.peak <= ratio * filter.quiet or _interior_share(layout) >= 0.5
    )


@functools.lru_cache(maxsize=1024)
def _limits(layout: Layout, real: DType) -> tuple[float, float, float]:
    """The least and the greatest peak, and the greatest ratio of one to the quiet values."""
    limits, points = np.finfo(real), math.prod(layout.sizes)
    least, most = float(limits.tiny / limits.eps) * points, float(limits.max) / (4 * points)
    return least, most, 1 / math.sqrt(limits.eps)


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
