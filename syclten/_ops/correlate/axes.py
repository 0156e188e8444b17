"""Brings a correlation's axes into the forms that kernels take, whatever the arrays' layout."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from syclten._core.access import Border
from syclten._core.boundaries import CONSTANT
from syclten._core.dtypes import DType
from syclten._core.launches import Index, Scalar
from syclten._core.views import Axis, Source, ceil_div, flipped, memory_order
from syclten._ops.correlate.specs import Operands, Rule, Summation, Window

# Lower ranks are padded to this one, so that they share their kernels.
MIN_RANK = 3


class Slide(NamedTuple):
    """How the filter moves along one axis of the input. The default is a batch axis."""

    dimension: int | None = None
    """The filter's own axis."""
    origin: int = 0
    """Where in the input the first tap of the first output lies."""
    stride: int = 1
    dilation: int = 1
    boundary: int = CONSTANT


class Correlation(NamedTuple):
    slides: tuple[Slide, ...]
    dtype: DType
    flip: bool
    conjugate: bool
    fill: Scalar
    leaves_out: bool
    finite: bool
    """Whether the filter is known to hold no inf or NaN."""
    rule: Rule = "product"
    precision: DType | None = None
    """The dtype of the arithmetic and of `fill`, if it does not follow from the result's."""
    summation: Summation | None = None
    """For real products at stride 1, with no terms left out."""


class Problem(NamedTuple):
    """A correlation as kernels take it."""

    operands: Operands
    window: Window
    border: Border
    arguments: tuple[Any, ...]
    """Those with which every correlation kernel begins."""
    has_finite_weights: bool
    places: Index
    """How far one tap along each axis moves in the C order of the filter's own axes."""

    @property
    def term_shape(self) -> tuple[int, ...]:
        """The most terms that one output has along each axis."""
        window = self.window
        if not window.leaves_out:
            return window.taps
        return tuple(map(min, window.taps, map(ceil_div, self.border.shape, window.dilation)))

    @property
    def terms(self) -> int:
        return math.prod(self.term_shape)

    @property
    def crosses_edge(self) -> bool:
        return any(
            origin < 0 or origin + (outputs - 1) * stride + (taps - 1) * dilation >= length
            for outputs, taps, origin, stride, dilation, length in zip(
                *self.window[:5], self.border.shape, strict=True
            )
        )


class _Line(NamedTuple):
    """One axis, in all three operands. The default is an axis that only pads the rank."""

    source: Axis = Axis(1)
    weights: Axis = Axis(1)
    target: Axis = Axis(1)
    slide: Slide = Slide()
    follows: bool = False
    channels: int = 1

    @property
    def taps(self) -> int:
        return 1 if self.follows else self.weights.extent

    @property
    def is_batch(self) -> bool:
        plain = self.slide.origin == 0 and self.source.extent == self.target.extent
        return plain and self.weights.extent == 1 and self.slide.stride == 1


def arrangements(a: Source, v: Source, target: Source, correlation: Correlation) -> list[Problem]:
    """Equivalent problems. The first keeps the axes in memory order; the rest may tile better."""
    v = flipped(v) if correlation.flip else v
    lines = [
        _line(a, v, target, axis, correlation.slides[axis])
        for axis in memory_order(a) or range(len(correlation.slides))
    ]
    swapped = _is_better_swapped(lines, correlation)
    if swapped:
        a, v, lines = flipped(v), flipped(a), [_swap(line) for line in lines]
        order = memory_order(a)
        lines.sort(
            key=lambda line: -1 if line.source.source is None else order.index(line.source.source)
        )
    lines = _merge_batches(a, target, [line for line in lines if line[:3] != _Line()[:3]])

    forms = [lines]
    if len(lines) > 1 and not lines[-2].follows:
        if _can_absorb(a, target, *lines[-2:]):
            forms.append([*lines[:-2], _absorb(*lines[-2:])])
        if lines[-1].target.extent < 16:
            forms.append([*lines[:-2], lines[-1], lines[-2]])  # too short to fill a packet
    return [_problem(a, v, target, _tiled_order(form), correlation, swapped) for form in forms]


def _line(a: Source, v: Source, target: Source, axis: int, slide: Slide) -> _Line:
    def along(view: Source, axis: int | None) -> Axis:
        if axis is None or not view.shape or view.shape[axis] == 1:
            return Axis(1)
        return Axis(view.shape[axis], axis)

    weights = along(v, slide.dimension)
    slide = slide._replace(dilation=slide.dilation if weights.extent > 1 else 1)
    return _Line(along(a, axis), weights, along(target, axis), slide)


def _is_better_swapped(lines: Sequence[_Line], correlation: Correlation) -> bool:
    """With terms left out the operands are interchangeable, and the smaller makes the filter."""
    filtered = [line for line in lines if line.slide.dimension is not None]
    if not correlation.leaves_out or any(line.slide.dilation > 1 for line in filtered):
        return False
    taps = math.prod(line.weights.extent for line in filtered)
    return taps > math.prod(line.source.extent for line in filtered)


def _swap(line: _Line) -> _Line:
    """The same line, with the flipped filter as source and the flipped input as weights."""
    source, weights, slide = line.source, line.weights, line.slide
    if slide.dimension is None:
        # Flipping the input reversed this batch axis too, so it is walked from its far end.
        backwards = source._replace(step=-1)
        return line._replace(source=Axis(source.extent), weights=backwards, follows=True)
    origin = slide.origin + weights.extent - source.extent
    return line._replace(source=weights, weights=source, slide=slide._replace(origin=origin))


def _merge_batches(source: Source, target: Source, lines: Sequence[_Line]) -> list[_Line]:
    runs: list[_Line] = []
    for line in lines:
        if runs and runs[-1].is_batch and _can_absorb(source, target, runs[-1], line):
            line = _absorb(runs.pop(), line)._replace(channels=1, slide=Slide())
        runs.append(line)
    return runs


def _can_absorb(source: Source, target: Source, outer: _Line, inner: _Line) -> bool:
    def adjoin(view: Source, outer: Axis, inner: Axis) -> bool:
        return outer.extent == 1 or view.remap([outer, inner]).can_merge(0, 1)

    return (
        inner.is_batch
        and outer.slide.stride == 1
        and adjoin(source, outer.source, inner.source)
        and adjoin(target, outer.target, inner.target)
    )


def _absorb(outer: _Line, inner: _Line) -> _Line:
    """Join a batch axis to the one before: a filter over pixels is a dilated one over channels."""
    count, slide = inner.source.extent, outer.slide
    return outer._replace(
        source=inner.source._replace(extent=outer.source.extent * count),
        target=inner.target._replace(extent=outer.target.extent * count),
        slide=slide._replace(origin=slide.origin * count, dilation=slide.dilation * count),
        channels=count,
    )


def _tiled_order(lines: Sequence[_Line]) -> list[_Line]:
    """Outer axes, then z, y and x. Filtered axes claim y and z first, as their halos are shared."""
    followed = [line for line in lines if line.follows]  # a tile has one set of weights
    *rest, x = [line for line in lines if not line.follows] or [_Line()]
    rest.sort(key=lambda line: (line.taps > 1, line.taps > 1 or line.target.extent >= 8))
    padding = [_Line()] * max(2 - len(rest), MIN_RANK - len(followed) - len(rest) - 1)
    return [*followed, *padding, *rest, x]


def _problem(
    source: Source,
    weights: Source,
    target: Source,
    lines: Sequence[_Line],
    correlation: Correlation,
    swapped: bool,
) -> Problem:
    far_ends = [0] * len(weights.shape)
    for line in lines:
        if line.follows and line.weights.source is not None:
            far_ends[line.weights.source] = line.weights.extent - 1
    places = Index(
        1 if line.weights.source is None else math.prod(weights.shape[line.weights.source + 1 :])
        for line in lines
    )
    source = source.remap([line.source for line in lines])
    weights = weights.remap([line.weights for line in lines], far_ends)
    target = target.remap([line.target for line in lines])
    window = Window(
        outputs=Index(target.shape),
        taps=Index(line.taps for line in lines),
        origin=Index(line.slide.origin for line in lines),
        stride=Index(line.slide.stride for line in lines),
        dilation=Index(line.slide.dilation for line in lines),
        follows=Index(int(line.follows) for line in lines),
        leaves_out=int(correlation.leaves_out),
    )
    boundaries = Index(line.slide.boundary for line in lines)
    border = Border(Index(source.shape), boundaries, lines[-1].channels, correlation.fill)
    any_layout = weights.spec(in_packets=False)
    conjugates = (correlation.conjugate and swapped, correlation.conjugate and not swapped)
    operands = Operands(
        source.spec(),
        any_layout,
        target.spec(),
        correlation.dtype,
        len(lines),
        *conjugates,
        correlation.rule,
        correlation.precision,
    )
    arguments = (source.arguments(), border, weights.arguments(), target.arguments(), window)
    finite = correlation.dtype.kind not in "fc" or (correlation.finite and not swapped)
    return Problem(operands, window, border, arguments, finite, places)
