"""The geometry of an FFT convolution, and the plans that move its blocks.

The longer operand is cut into overlapping blocks, whose circular convolutions with the other are
right from some point on (overlap-save). So blocks are independent, and nothing has to be added up.
An array of blocks has the batch axes, then one that counts blocks for each transformed axis, and
then the transformed axes.
"""

import functools
import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from syclten._core.dtypes import DType, working
from syclten._core.hardware import Hardware
from syclten._core.launches import Plan, Scalar
from syclten._core.padding import Margin, padded
from syclten._core.views import Axis, Shape, Source, View, broadcast, ceil_div, flipped, own_axes
from syclten._ops.contract.planning import Product, plan_product
from syclten._ops.contract.specs import Semiring
from syclten._ops.copy.planning import plan_copy
from syclten._ops.correlate.fourier.tuning import COSTS, AxisWork, Cut, cuts_for
from syclten._ops.correlate.planning import Correlation


class ResultAxis(NamedTuple):
    """One axis of the result, which is `full[first::stride][:outputs]` along it."""

    axis: int
    dimensions: tuple[int | None, int | None]
    """The same axis in each operand, unless that operand has length 1 along it."""
    lengths: tuple[int, int]
    first: int
    stride: int
    outputs: int
    transformed: bool


class Factor(NamedTuple):
    """An operand as blocks, which read zeros past the ends of its `guarded` axes."""

    slot: int
    flip: bool
    guarded: Shape
    axes: tuple[Axis, ...]
    start: Shape

    @property
    def shape(self) -> Shape:
        return tuple(axis.extent for axis in self.axes)

    def of(self, view: Source) -> Source:
        margins = [Margin(0, int(axis in self.guarded)) for axis in range(len(view.shape))]
        return padded(flipped(view) if self.flip else view, margins).remap(self.axes, self.start)


class Layout(NamedTuple):
    batch: tuple[ResultAxis, ...]
    transformed: tuple[ResultAxis, ...]
    cuts: tuple[Cut, ...]
    signal: Factor
    filter: Factor
    paired: bool
    """Whether neighbours along the first cut are the real and imaginary part of one block."""

    @property
    def sizes(self) -> Shape:
        return tuple(cut.size for cut in self.cuts)

    @property
    def signal_shape(self) -> Shape:
        shape = list(self.signal.shape)
        shape[len(self.batch)] //= 2 if self.paired else 1
        return tuple(shape)


@functools.lru_cache(maxsize=1024)
def result_axes(
    a: Shape, v: Shape, correlation: Correlation, shape: Shape, matched: Shape = ()
) -> tuple[ResultAxis, ...]:
    """The axes once `a` has been extended by any boundary, and `v` spread by any dilation.

    Along the `matched` axes the filter does not slide: each index of `a` has its own.
    """
    lines = []
    for axis, (slide, outputs) in enumerate(zip(correlation.slides, shape, strict=True)):
        taps = v[slide.dimension] if v and slide.dimension is not None else 1
        length, reach = a[axis] if a else 1, (taps - 1) * slide.dilation + 1
        first = 0 if axis in matched else slide.origin + reach - 1
        if not correlation.leaves_out:
            length, first = (outputs - 1) * slide.stride + reach, reach - 1
        dimensions = (axis if length != 1 else None, slide.dimension if reach > 1 else None)
        transformed = length > 1 and reach > 1 and axis not in matched
        lines.append(
            ResultAxis(axis, dimensions, (length, reach), first, slide.stride, outputs, transformed)
        )
    return tuple(lines)


@functools.lru_cache(maxsize=1024)
def lay_out(
    hardware: Hardware,
    lines: tuple[ResultAxis, ...],
    order: Shape,
    flip: bool,
    dtype: DType,
    may_pair: bool,
) -> Layout:
    """`order` is that of the result's axes in memory. `flip` is `convolve`'s."""
    batch = tuple(lines[axis] for axis in order if not lines[axis].transformed)
    transformed = tuple(lines[axis] for axis in order if lines[axis].transformed)
    volumes = [math.prod(line.lengths[slot] for line in transformed) for slot in (0, 1)]
    long, short = (1, 0) if volumes[1] > volumes[0] else (0, 1)
    paired = may_pair and COSTS[hardware.family].pairs
    cuts = cuts_for(
        hardware, dtype, [_work_along(line, long, short) for line in transformed], paired
    )
    whole = [Cut(1, cut.size, line.first, 1) for line, cut in zip(transformed, cuts, strict=True)]
    signal = _factor(long, flip, batch, transformed, cuts)
    return Layout(
        batch, transformed, cuts, signal, _factor(short, flip, batch, transformed, whole), paired
    )


def _work_along(line: ResultAxis, long: int, short: int) -> AxisWork:
    reach, last = line.lengths[short], line.first + (line.outputs - 1) * line.stride
    margin = min(reach - 1 - line.first, last + 1 - line.lengths[long])
    return AxisWork(line.outputs, line.stride, reach, max(0, margin))


def _factor(
    slot: int,
    flip: bool,
    batch: Sequence[ResultAxis],
    transformed: Sequence[ResultAxis],
    cuts: Sequence[Cut],
) -> Factor:
    outer, counting, inner, starts = [], [], [], {}
    for line in batch:
        dimension = line.dimensions[slot]
        outer.append(Axis(1) if dimension is None else Axis(line.outputs, dimension, line.stride))
        starts[dimension] = line.first
    for line, cut in zip(transformed, cuts, strict=True):
        dimension = line.dimensions[slot]
        counting.append(Axis(cut.blocks, dimension, cut.kept * line.stride))
        inner.append(Axis(cut.size, dimension))
        starts[dimension] = line.first - cut.spoiled
    start = tuple(starts.get(axis, 0) for axis in range(len(batch) + len(transformed)))
    guarded = tuple(axis.source for axis in inner if axis.source is not None)
    # A correlation is a convolution with the flipped filter.
    return Factor(slot, slot == 1 and not flip, guarded, (*outer, *counting, *inner), start)


def plan_blocks(
    hardware: Hardware, inputs: Sequence[View], target: View, settings: tuple[Factor, int | None]
) -> Plan:
    """Gathers a factor. If its blocks are to be paired, `settings` names the axis."""
    factor, pair_axis = settings
    blocks = factor.of(inputs[factor.slot])
    if pair_axis is None:
        return plan_copy(hardware, [blocks], target, None)
    axes = [Axis(n, i, 2 if i == pair_axis else 1) for i, n in enumerate(target.shape)]
    starts = [[part * (i == pair_axis) for i in range(len(axes))] for part in (0, 1)]
    parts = zip(starts, parts_of(target), strict=True)
    return _plan_copies(hardware, [(blocks.remap(axes, start), part) for start, part in parts])


def plan_multiply(
    hardware: Hardware, inputs: Sequence[Source], target: Source, dtype: DType
) -> Plan:
    factors = [broadcast(source, target.shape) for source in inputs]
    return plan_product(hardware, factors, target, _sum_of_products(own_axes(target), dtype))


def plan_untransformed(
    hardware: Hardware,
    inputs: Sequence[Source],
    target: Source,
    settings: tuple[tuple[ResultAxis, ...], DType],
) -> Plan:
    """A convolution in which each output is one product."""
    lines, dtype = settings
    factors = [_factor(slot, True, lines, (), ()) for slot in (0, 1)]
    return plan_multiply(hardware, [x.of(inputs[x.slot]) for x in factors], target, dtype)


def plan_zeros(hardware: Hardware, inputs: Sequence[Source], target: Source, dtype: DType) -> Plan:
    """A convolution in which each output is a sum of no products."""
    axes = [*map(Axis, target.shape), Axis(0)]
    return plan_product(hardware, inputs, target, _sum_of_products(axes, dtype))


def _sum_of_products(axes: Sequence[Axis], dtype: DType) -> Product:
    semiring = Semiring("add", "multiply", working(dtype), working(dtype))
    return Product(tuple(axes), tuple(axes), semiring, Scalar(0, 0), dtype)


def plan_outputs(hardware: Hardware, inputs: Sequence[View], target: View, layout: Layout) -> Plan:
    """Copies what each block has to give to its place in the result."""
    (blocks,), batch, rank = inputs, layout.batch, len(layout.cuts)
    parts, copies = parts_of(blocks) if layout.paired else [blocks], []
    for part, view in enumerate(parts):
        runs = [
            _runs(line, cut, *((part, len(parts)) if i == 0 else (0, 1)))
            for i, (line, cut) in enumerate(zip(layout.transformed, layout.cuts, strict=True))
        ]
        for box in itertools.product(*runs):
            read = [Axis(line.outputs, i) for i, line in enumerate(batch)]
            written = [Axis(line.outputs, line.axis) for line in batch]
            read_from, written_from = [0] * len(view.shape), [0] * len(target.shape)
            for i, run in enumerate(box):
                line, counter = layout.transformed[i], len(batch) + i
                read += [Axis(run.blocks, counter), Axis(run.outputs, counter + rank, line.stride)]
                written += [Axis(run.blocks, line.axis, run.hop), Axis(run.outputs, line.axis)]
                read_from[counter], read_from[counter + rank] = run.block, layout.cuts[i].spoiled
                written_from[line.axis] = run.output
            copies.append((view.remap(read, read_from), target.remap(written, written_from)))
    return _plan_copies(hardware, copies)


class _Run(NamedTuple):
    """Blocks from `block` on, whose `outputs` each go to places `hop` apart from `output` on."""

    block: int
    blocks: int
    output: int
    outputs: int
    hop: int


def _runs(line: ResultAxis, cut: Cut, part: int, parts: int) -> Iterator[_Run]:
    """Among every `parts`-th block, those that the result takes whole, and its ragged last."""
    (whole, rest), hop = divmod(line.outputs, cut.kept), parts * cut.kept
    if whole > part:
        yield _Run(0, ceil_div(whole - part, parts), part * cut.kept, cut.kept, hop)
    if rest and whole % parts == part:
        yield _Run(whole // parts, 1, whole * cut.kept, rest, hop)


def parts_of(view: View) -> list[View]:
    """The real and the imaginary part."""
    real, strides = np.finfo(view.dtype).dtype, tuple(2 * stride for stride in view.strides)
    return [View(view.slot, real, view.shape, strides, 2 * view.offset + part) for part in (0, 1)]


def _plan_copies(hardware: Hardware, copies: Sequence[tuple[Source, View]]) -> Plan:
    plans = (plan_copy(hardware, [source], target, None) for source, target in copies)
    return Plan(tuple(launch for plan in plans for launch in plan.launches))
