"""The geometry of an FFT convolution.

The longer operand is cut into overlapping blocks, whose circular convolutions with the other are
right from some point on (overlap-save). So blocks are independent, and nothing has to be added up.
An array of blocks has the batch axes, then one that counts blocks for each transformed axis, and
then the transformed axes. Those of both operands lie in one stack, which is transformed at once.
"""

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

from syclten._core.dtypes import DType
from syclten._core.hardware import Hardware
from syclten._core.padding import Margin, padded
from syclten._core.views import Axis, Shape, Source, dense_strides, flipped, own_axes
from syclten._ops.correlate.fourier.tuning import AxisWork, Cut, cuts_for, pairs_blocks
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
    def grids(self) -> tuple[Shape, Shape]:
        """The shapes before the transformed axes, of the signal's blocks and of the filter's."""
        signal, filter = (list(x.shape[: -len(self.cuts)]) for x in (self.signal, self.filter))
        if self.paired:
            signal[len(self.batch)] //= 2
        return tuple(signal), tuple(filter)

    def unstacked(self, stack: Source) -> list[Source]:
        """The signal's blocks and the filter's; or their spectra, in a library's own order."""
        views, first = [], 0
        for grid in self.grids:
            steps = dense_strides(grid, tuple(range(len(grid))))
            counting = [Axis(n, 0, step) for n, step in zip(grid, steps, strict=True)]
            views.append(stack.remap([*counting, *own_axes(stack)[1:]], (first,)))
            first += math.prod(grid)
        return views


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
    paired = may_pair and pairs_blocks(hardware)
    cuts = cuts_for(
        hardware, dtype, [_work_along(line, long, short) for line in transformed], paired
    )
    whole = [Cut(1, cut.size, line.first, 1) for line, cut in zip(transformed, cuts, strict=True)]
    signal = factor_of(long, flip, batch, transformed, cuts)
    return Layout(
        batch, transformed, cuts, signal, factor_of(short, flip, batch, transformed, whole), paired
    )


def _work_along(line: ResultAxis, long: int, short: int) -> AxisWork:
    reach, last = line.lengths[short], line.first + (line.outputs - 1) * line.stride
    margin = min(reach - 1 - line.first, last + 1 - line.lengths[long])
    return AxisWork(line.outputs, line.stride, reach, max(0, margin))


def factor_of(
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
