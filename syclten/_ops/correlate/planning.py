"""Plans a correlation: a weighted sum over a window, of whichever operand is the larger."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from syclten._core.access import ArraySpec
from syclten._core.boundaries import CONSTANT
from syclten._core.dtypes import DType, working
from syclten._core.hardware import Hardware
from syclten._core.launches import Plan, Scalar
from syclten._core.padding import ZERO, Margin, padded
from syclten._core.views import Axis, Source, flipped, memory_order
from syclten._ops.contract.specs import Semiring
from syclten._ops.correlate.bodies import SemiringSum, WeightedSum
from syclten._ops.window.axes import (
    Arrangement,
    Slide,
    Sliding,
    WindowAxis,
    arrangements,
    window_axes,
)
from syclten._ops.window.bodies import Body, TapTable
from syclten._ops.window.choice import cheapest
from syclten._ops.window.planning import candidates

__all__ = ["Correlation", "Slide", "direct_cycles", "plan_correlation", "plan_line_convolution"]


class Correlation(NamedTuple):
    slides: tuple[Slide, ...]
    dtype: DType
    flip: bool
    conjugate: bool
    fill: Scalar
    leaves_out: bool
    finite: bool
    """Whether the filter is known to hold no inf or NaN."""
    semiring: Semiring | None = None
    """None for the ordinary one."""
    empty: Scalar = ZERO
    """The sum of no terms."""

    @property
    def working(self) -> DType:
        return self.semiring.common if self.semiring else working(self.dtype)


def plan_correlation(
    hardware: Hardware, inputs: Sequence[Source], target: Source, correlation: Correlation
) -> Plan:
    source, slides = inputs[0], list(correlation.slides)
    for axis, slide in enumerate(correlation.slides):
        if correlation.leaves_out and slide.boundary != CONSTANT:  # it leaves out past every edge
            source = _extended(source, axis, slide, inputs[1].shape[slide.dimension or 0])
            slides[axis] = slide._replace(origin=max(0, slide.origin), boundary=CONSTANT)
    correlation = correlation._replace(slides=tuple(slides))
    body, weights, arranged = _as_window(source, inputs[1], target, correlation)
    return Plan(cheapest(candidates(hardware, body, [weights], arranged)).launches)


def _extended(source: Source, axis: int, slide: Slide, taps: int) -> Source:
    margins = [Margin(0, 0)] * len(source.shape)
    margins[axis] = Margin(max(0, -slide.origin), (taps - 1) * slide.dilation)
    return padded(source, margins, slide.boundary)


def plan_line_convolution(
    hardware: Hardware,
    source: Source,
    taps: Source,
    target: Source,
    axis: int,
    start: int,
    dtype: DType,
    stride: int = 1,
) -> Plan:
    """The full convolution with finite taps along one axis, from its element `start` on."""
    slides = [Slide()] * len(source.shape)
    slides[axis] = Slide(0, start - (taps.size - 1), stride)
    correlation = Correlation(tuple(slides), dtype, True, False, ZERO, leaves_out=True, finite=True)
    return plan_correlation(hardware, [source, taps], target, correlation)


def direct_cycles(
    hardware: Hardware, a: Source, v: Source, target: Source, correlation: Correlation
) -> float:
    """Of the cheapest sum. Like the FFT's cost, it leaves out the price of scattered elements."""
    body, weights, arranged = _as_window(a, v, target, correlation)
    packed = ArraySpec(correlation.dtype, step=1)
    arranged = [
        one._replace(operands=replace(one.operands, source=packed, target=packed))
        for one in arranged
    ]
    return cheapest(candidates(hardware, body, [weights], arranged)).cycles


def _as_window(
    a: Source, v: Source, target: Source, correlation: Correlation
) -> tuple[Body, Source, list[Arrangement]]:
    """The body, its weights, and the arrangements."""
    slides, dtype, flip, conjugate, fill, leaves_out, finite, semiring, empty = correlation
    sliding = Sliding(v.shape, slides, correlation.working, dtype, fill, leaves_out)
    axes, is_exact = window_axes(a, target, sliding), dtype.kind not in "fc"
    is_swapped = leaves_out and _is_better_swapped(axes)
    if is_swapped:
        source, weights = v if flip else flipped(v), a
        table = TapTable.whole(a.shape).flipped(
            [axis for axis in range(len(a.shape)) if slides[axis].dimension is not None]
        )
        body = WeightedSum(table, finite=is_exact)
        sliding, axes = sliding._replace(conjugated=conjugate), _swapped(axes, source)
    else:
        source, weights = a, v
        table = TapTable.whole(v.shape).flipped(range(len(v.shape)) if flip else ())
        body = WeightedSum(table, conjugated=conjugate, finite=is_exact or finite)
    arranged = arrangements(source, target, sliding, axes)
    if semiring:
        semiring = semiring._replace(swapped=is_swapped)
        return SemiringSum(table, semiring, empty, body.conjugated), weights, arranged
    return body, weights, arranged


def _is_better_swapped(axes: Sequence[WindowAxis]) -> bool:
    """With terms left out the operands are interchangeable, and the smaller makes the window."""
    filtered = [axis for axis in axes if axis.slide.dimension is not None]
    if any(axis.slide.dilation > 1 for axis in filtered):
        return False
    taps = math.prod(axis.window.extent for axis in filtered)
    return taps > math.prod(axis.source.extent for axis in filtered)


def _swapped(axes: Sequence[WindowAxis], filter: Source) -> list[WindowAxis]:
    """The same axes with the `filter` as source, in its memory order, and the input as weights."""

    def swap(axis: WindowAxis) -> WindowAxis:
        source, window, slide = axis.source, axis.window, axis.slide
        if slide.dimension is None:
            return axis._replace(source=Axis(source.extent), window=source, varies=True)
        origin = slide.origin + window.extent - source.extent
        return axis._replace(source=window, window=source, slide=slide._replace(origin=origin))

    order = (None, *memory_order(filter))
    return sorted(map(swap, axes), key=lambda axis: order.index(axis.source.source))
