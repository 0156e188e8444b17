"""Brings a window's axes into the forms that kernels take, whatever the arrays' layout."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from syclten._core.access import Border
from syclten._core.boundaries import CONSTANT
from syclten._core.dtypes import DType
from syclten._core.launches import Index, Scalar
from syclten._core.views import Axis, Shape, Source, ceil_div, memory_order
from syclten._ops.window.specs import Operands, Window

# Lower ranks are padded to this one, so that they share their kernels.
MIN_RANK = 3
# With more taps, a 1-D window may fit local memory only if it lies along x.
LONG_LINE = 128


class Slide(NamedTuple):
    """How the window moves along one axis of the input. The default is a batch axis."""

    dimension: int | None = None
    """The window's own axis."""
    origin: int = 0
    """Where in the input the first tap of the first output lies."""
    stride: int = 1
    dilation: int = 1
    boundary: int = CONSTANT


def advanced(slides: Sequence[Slide], distances: Sequence[int]) -> tuple[Slide, ...]:
    """The same, with the first output that much further into the input."""
    pairs = zip(slides, distances, strict=True)
    return tuple(slide._replace(origin=slide.origin + distance) for slide, distance in pairs)


class Sliding(NamedTuple):
    """All that is settled about a window, apart from its body and the arrays."""

    shape: Shape
    """The taps along each of its dimensions. If this is empty, there is one along every one."""
    slides: tuple[Slide, ...]
    working: DType
    """The dtype in which the body sees the input, and that of `fill`."""
    result: DType
    fill: Scalar
    leaves_out: bool = False
    """Whether taps past the edge take no part. Only for an accumulator whose empty total is
    `fill`."""
    conjugated: bool = False

    def taps_along(self, axis: int) -> int:
        return _along(self.shape, self.slides[axis].dimension).extent


class WindowAxis(NamedTuple):
    """One axis of the source, the window and the target. The default only pads the rank."""

    source: Axis = Axis(1)
    window: Axis = Axis(1)
    target: Axis = Axis(1)
    slide: Slide = Slide()
    varies: bool = False
    """Whether this is a batch axis, along which `window` counts outputs and not taps."""
    channels: int = 1

    @property
    def taps(self) -> int:
        return 1 if self.varies else self.window.extent

    @property
    def is_batch(self) -> bool:
        plain = self.slide.origin == 0 and self.source.extent == self.target.extent
        return plain and self.window.extent == 1 and self.slide.stride == 1


class Arrangement(NamedTuple):
    """A window over its arrays, with the axes as a kernel takes them."""

    source: Source
    target: Source
    taps: tuple[Axis, ...]
    """The window's dimension along each axis."""
    operands: Operands
    window: Window
    border: Border

    def arguments(self, of_body: Any) -> tuple[Any, ...]:
        """Those with which every window kernel begins."""
        return self.source.arguments(), self.border, of_body, self.target.arguments(), self.window

    @property
    def term_shape(self) -> Shape:
        """The most taps that take part in one output, along each axis."""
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


def window_axes(source: Source, target: Source, sliding: Sliding) -> list[WindowAxis]:
    """From the slowest in the source's memory to the fastest."""
    axes = []
    for axis in memory_order(source) or range(len(sliding.slides)):
        slide = sliding.slides[axis]
        window = _along(sliding.shape, slide.dimension)
        slide = slide._replace(dilation=slide.dilation if window.extent > 1 else 1)
        axes.append(
            WindowAxis(_along(source.shape, axis), window, _along(target.shape, axis), slide)
        )
    return axes


def _along(shape: Shape, axis: int | None) -> Axis:
    return Axis(1) if axis is None or not shape or shape[axis] == 1 else Axis(shape[axis], axis)


def arrangements(
    source: Source, target: Source, sliding: Sliding, axes: Sequence[WindowAxis] | None = None
) -> list[Arrangement]:
    """Equivalent ones. The first keeps the `axes` in their order; the rest may tile better."""
    axes = window_axes(source, target, sliding) if axes is None else axes
    axes = _merge_batches(source, target, [axis for axis in axes if axis[:3] != WindowAxis()[:3]])
    forms = [axes]
    if len(axes) > 1 and not axes[-2].varies:
        if _can_absorb(source, target, *axes[-2:]):
            forms.append([*axes[:-2], _absorb(*axes[-2:])])
        if axes[-1].target.extent < 16:
            forms.append([*axes[:-2], axes[-1], axes[-2]])  # too short to fill a packet
    long = [axis for axis in axes if axis.taps > 1]
    if len(long) == 1 and long[0] is not axes[-1] and long[0].taps > LONG_LINE:
        forms.append([*(axis for axis in axes if axis is not long[0]), *long])
    return [_arranged(source, target, sliding, _tiled_order(form)) for form in forms]


def _merge_batches(source: Source, target: Source, axes: Sequence[WindowAxis]) -> list[WindowAxis]:
    runs: list[WindowAxis] = []
    for axis in axes:
        if runs and runs[-1].is_batch and _can_absorb(source, target, runs[-1], axis):
            axis = _absorb(runs.pop(), axis)._replace(channels=1, slide=Slide())
        runs.append(axis)
    return runs


def _can_absorb(source: Source, target: Source, outer: WindowAxis, inner: WindowAxis) -> bool:
    def adjoin(view: Source, outer: Axis, inner: Axis) -> bool:
        return outer.extent == 1 or view.remap([outer, inner]).can_merge(0, 1)

    return (
        inner.is_batch
        and outer.slide.stride == 1
        and adjoin(source, outer.source, inner.source)
        and adjoin(target, outer.target, inner.target)
    )


def _absorb(outer: WindowAxis, inner: WindowAxis) -> WindowAxis:
    """Join a batch axis to the one before: a window over pixels is a dilated one over channels."""
    count, slide = inner.source.extent, outer.slide
    return outer._replace(
        source=inner.source._replace(extent=outer.source.extent * count),
        target=inner.target._replace(extent=outer.target.extent * count),
        slide=slide._replace(origin=slide.origin * count, dilation=slide.dilation * count),
        channels=count,
    )


def _tiled_order(axes: Sequence[WindowAxis]) -> list[WindowAxis]:
    """Outer axes, then z, y and x. Those with taps claim y and z first, as tiles share halos."""
    varying = [axis for axis in axes if axis.varies]  # a tile has one set of entries
    *rest, x = [axis for axis in axes if not axis.varies] or [WindowAxis()]
    rest.sort(key=lambda axis: (axis.taps > 1, axis.taps > 1 or axis.target.extent >= 8))
    padding = [WindowAxis()] * max(2 - len(rest), MIN_RANK - len(varying) - len(rest) - 1)
    return [*varying, *padding, *rest, x]


def _arranged(
    source: Source, target: Source, sliding: Sliding, axes: Sequence[WindowAxis]
) -> Arrangement:
    source = source.remap([axis.source for axis in axes])
    target = target.remap([axis.target for axis in axes])
    window = Window(
        outputs=Index(target.shape),
        taps=Index(axis.taps for axis in axes),
        origin=Index(axis.slide.origin for axis in axes),
        stride=Index(axis.slide.stride for axis in axes),
        dilation=Index(axis.slide.dilation for axis in axes),
        varies=Index(int(axis.varies) for axis in axes),
        leaves_out=int(sliding.leaves_out),
    )
    boundaries = Index(axis.slide.boundary for axis in axes)
    border = Border(Index(source.shape), boundaries, axes[-1].channels, sliding.fill)
    operands = Operands(
        source.spec(), target.spec(), len(axes), sliding.conjugated, sliding.working, sliding.result
    )
    taps = tuple(axis.window for axis in axes)
    return Arrangement(source, target, taps, operands, window, border)
