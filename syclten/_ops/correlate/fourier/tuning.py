"""How long the blocks of an FFT convolution should be, and what it costs."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from syclten._core.dtypes import DType
from syclten._core.hardware import Hardware
from syclten._core.views import ceil_div


class Costs(NamedTuple):
    """In nanoseconds. A point is one float32 of a block."""

    pairs: bool
    """Whether two real blocks go through one complex transform."""
    cycle: float
    """Of the direct kernels' cost model."""
    direct_call: float
    call: float
    point: float
    """For one compute unit to gather it, measure it, transform it twice, multiply and store it."""
    further_axis: float
    """More for each point, for each transformed axis after the first."""
    cached_points: int
    doubling: float
    """More for each point, each time that a block doubles beyond `cached_points`."""
    planned_point: float
    """For each point of one block: the filter's transform, and any plans that are not kept."""
    scattered_point: float
    """More for each point, if the transformed axes are all slow ones in memory."""
    aliased_point: float
    """More for each point, if a block's rows are so long that its columns share cache sets."""
    cramped_point: float
    """More for each point, if a block has several axes and fewer than `ROOMY_POINTS`."""


ROOMY_POINTS = 2**18

COSTS = {
    # Fitted to timings on two cores of an AMD EPYC. dpnp's real transforms are slower there than
    # its complex ones of the same length.
    "cpu": Costs(
        pairs=True,
        cycle=0.305,
        direct_call=1.2e5,
        call=1.3e6,
        point=6.6,
        further_axis=0,
        cached_points=2**12,
        doubling=1,
        planned_point=5,
        scattered_point=7,
        aliased_point=4,
        cramped_point=0,
    ),
    # Fitted to timings of SciPy's FFT on two cores of an AMD EPYC with AVX2. Its real transforms
    # are level with its complex ones along one axis, and slower along several.
    "native": Costs(
        pairs=True,
        cycle=0.36,
        direct_call=2e4,
        call=6e5,
        point=7,
        further_axis=2.3,
        cached_points=2**14,
        doubling=0.8,
        planned_point=12,
        scattered_point=7,
        aliased_point=0,
        cramped_point=0,
    ),
    # Fitted to timings on an H100.
    "gpu": Costs(
        pairs=False,
        cycle=1.65,
        direct_call=5e4,
        call=3e5,
        point=1.564,
        further_axis=0.79,
        cached_points=2**13,
        doubling=0.1445,
        planned_point=0.0119,
        scattered_point=1.6,
        aliased_point=0,
        cramped_point=1.1,
    ),
}


def _costs(hardware: Hardware) -> Costs:
    return COSTS["native" if hardware.is_native else hardware.family]


class AxisWork(NamedTuple):
    """The work along one transformed axis."""

    outputs: int
    stride: int
    reach: int
    margin: int
    """Zeros that lie at both ends of all that the outputs read."""


class Cut(NamedTuple):
    """Overlapping blocks along one axis."""

    blocks: int
    size: int
    spoiled: int
    """Results at the start of a block, which wrap around its end."""
    kept: int
    """Outputs that a block gives."""


def cuts_for(
    hardware: Hardware, dtype: DType, works: Sequence[AxisWork], paired: bool
) -> tuple[Cut, ...]:
    """The cheapest cuts. If `paired`, the first axis has an even number of blocks."""
    # Powers of two are the fastest, but over several axes their coarse steps waste too much.
    mantissas = (4,) if len(works) == 1 else (4, 5, 6)
    choices = [
        _cuts(work, mantissas, 2 if paired and i == 0 else 1) for i, work in enumerate(works)
    ]
    best = [cuts[-1] for cuts in choices]
    for axis in 2 * [*range(len(works))]:
        trials = ([*best[:axis], cut, *best[axis + 1 :]] for cut in choices[axis])
        best = min(trials, key=lambda cuts: fourier_cost(hardware, dtype, cuts, 1, False))
    return tuple(best)


def _cuts(work: AxisWork, mantissas: Sequence[int], multiple: int) -> list[Cut]:
    """From the shortest blocks to the longest, whose number is a `multiple`."""
    outputs, stride, reach, margin = work

    def needed(blocks: int) -> int:
        return (ceil_div(outputs, blocks) - 1) * stride + reach

    def cut(size: int) -> Cut:
        kept = (size - reach) // stride + 1
        return Cut(ceil_div(outputs, kept * multiple) * multiple, size, reach - 1, kept)

    longest = needed(multiple)
    sizes = [n << shift for shift in range(3, longest.bit_length()) for n in mantissas]
    few = [fast_length(needed(multiple * count)) for count in (4, 3, 2, 1)]
    cuts = [cut(size) for size in sorted({*(n for n in sizes if reach < n < longest), *few})]
    if multiple == 1:
        # A lone block may wrap around onto zeros, so it needs only one of its two margins.
        cuts[-1] = Cut(1, fast_length(max(reach, longest - margin)), reach - 1 - margin, outputs)
    return cuts


def fast_length(least: int) -> int:
    """The first even length from `least` on that has no prime factor above 5."""
    exponents = range(least.bit_length() // 2 + 2)
    odd_parts = (3**i * 5**j for i in exponents for j in exponents)
    return min(odd << max(1, (ceil_div(least, odd) - 1).bit_length()) for odd in odd_parts)


def fourier_cost(
    hardware: Hardware, dtype: DType, cuts: Sequence[Cut], batch: int, scattered: bool
) -> float:
    costs = _costs(hardware)
    block = math.prod(cut.size for cut in cuts) * dtype.itemsize / 4
    point = (
        costs.point
        + costs.further_axis * (len(cuts) - 1)
        + costs.doubling * max(0, math.log2(block / costs.cached_points))
        + costs.scattered_point * scattered
        + costs.aliased_point * (len(cuts) > 1 and cuts[-1].size % 512 == 0)
        + costs.cramped_point * (len(cuts) > 1 and block < ROOMY_POINTS)
    )
    blocks = batch * math.prod(cut.blocks for cut in cuts)
    return costs.call + block * (blocks * point / hardware.compute_units + costs.planned_point)


def direct_cost(hardware: Hardware, cycles: float) -> float:
    costs = _costs(hardware)
    return costs.direct_call + cycles * costs.cycle


def pairs_blocks(hardware: Hardware) -> bool:
    return _costs(hardware).pairs


def transforms_while_judging(hardware: Hardware) -> bool:
    """A GPU would idle while the host judges the data, so it starts on the transforms meanwhile."""
    return hardware.family == "gpu"
