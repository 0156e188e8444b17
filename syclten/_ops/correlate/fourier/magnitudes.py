"""Whether data suits the FFT, which spreads each value's rounding error over a whole block."""

import functools
import math
from collections.abc import Sequence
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

    @classmethod
    def of(cls, row: np.ndarray[Any, Any]) -> "Magnitudes":
        sample, peak = np.abs(row[STRETCHES:]), math.sqrt(row[row[:STRETCHES].argmax()])
        sample.sort()
        count = int(np.count_nonzero(sample))
        return cls(peak, float(sample[count // 4 - count]) if count else math.inf)


@dataclass(frozen=True)
class Measuring(Planned):
    """For each dense input, a row: the largest square in each stretch of it, and then a sample."""

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        real = np.finfo(inputs[0].dtype).dtype
        return (Result.in_c_order((len(inputs), STRETCHES + SAMPLES), real),)

    def plan(self, hardware: Hardware, inputs: Sequence[Source], outputs: Sequence[Source]) -> Plan:
        (target,), real = outputs, outputs[0].dtype
        planner = LinePlanner(hardware, Algebra("maximum", real), Scalar(0, 0))
        samples, slots = [], []
        for row, blocks in enumerate(inputs):
            count = blocks.size * blocks.dtype.itemsize // real.itemsize
            floats = View(blocks.views[0].slot, real, (count,), (1,))
            step = count // STRETCHES  # they overlap, so that the last reaches the end
            cut = floats.remap([Axis(STRETCHES, 0, step), Axis(count - (STRETCHES - 1) * step, 0)])
            peaks = target.remap([Axis(STRETCHES, 1), Axis(1)], (row, 0))
            squared = functools.partial(mapped, "multiply", real)
            planner.reduce([cut, cut], peaks, 1, real, element_of=squared, may_cut=False)
            samples.append(floats.remap([Axis(SAMPLES, 0, _sampling_step(count))]))
            slots.append(target.remap([Axis(SAMPLES, 1)], (row, STRETCHES)))
        both = record_dtype(*[real] * len(inputs))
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
    limits, points = np.finfo(real), math.prod(layout.sizes)
    least, most = float(limits.tiny / limits.eps) * points, float(limits.max) / (4 * points)
    if not all(
        least < peak < most for peak in (signal.peak, filter.peak, signal.peak * filter.peak)
    ):
        return False
    # A filter's own range does no harm to the outputs that meet all its taps.
    exposed = [signal] if _interior_share(layout) >= 0.5 else [signal, filter]
    return all(factor.peak * math.sqrt(limits.eps) <= factor.quiet for factor in exposed)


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
