"""What fusion knows of each operation: how its operands' axes line up with its result's.

An operation that is not named here still fuses, but only with whole, unfactored operands.
"""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from syclten._core.boundaries import CONSTANT
from syclten._core.dtypes import working
from syclten._core.launches import Scalar
from syclten._core.views import Axis, Shape, Source, broadcast_axes
from syclten._lazy.nodes import Input, Node, Pad
from syclten._lazy.split_axes import Groups, SplitSource, common_groups, spans, split
from syclten._ops.contract.planning import Product
from syclten._ops.correlate.planning import Correlation
from syclten._ops.reduce.api import Reduction
from syclten._ops.scan.api import Scan


class Aligned(NamedTuple):
    """An operation with its operands along one set of axes."""

    settings: Any
    operands: tuple[SplitSource, ...]
    others: tuple[SplitSource, ...]
    """The operands that follow, and have axes of their own."""
    kept: tuple[int | None, ...]
    """Which of the operands' axes each of the result's is."""
    mixed: frozenset[int]
    """The kept axes along which a result draws on other positions than its own."""

    @property
    def groups(self) -> Groups | None:
        """None if the kernels cannot take the operands as they are factored."""
        groups = common_groups(self.operands)
        if groups is None or any(len(groups[axis]) > 1 for axis in self.mixed):
            return None
        return groups if all(other.is_plain for other in self.others) else None

    def narrowed(self, parts: Sequence[range], shape: Shape) -> "Aligned | None":
        """The operation that computes only these parts of a result of `shape`, if there is one."""
        if all(len(part) == n for part, n in zip(parts, shape, strict=True)):
            return self
        if not self.operands:
            return None
        settings, extents = self.settings, self.operands[0].shape
        axes, start = [Axis(n, axis) for axis, n in enumerate(extents)], [0] * len(extents)
        for axis, part, length in zip(self.kept, parts, shape, strict=True):
            if axis is None or len(part) == length:
                continue
            if axis not in self.mixed:
                axes[axis], start[axis] = Axis(len(part), axis, part.step), part.start
            elif isinstance(settings, Correlation):
                settings = _strided(settings, axis, part)
            else:
                return None
        operands = tuple(filter(None, (value.remap(axes, start) for value in self.operands)))
        if len(operands) < len(self.operands):
            return None
        return self._replace(settings=settings, operands=operands)

    def arguments(self, target: Source) -> tuple[list[Source], Source, Hashable]:
        """What the planner takes: the inputs, the target and the settings."""
        others, groups = [other.source for other in self.others], self.groups
        if not self.operands or groups is None:
            return others, target, self.settings
        kept = [(i, axis) for i, axis in enumerate(self.kept) if axis is not None]
        target = target.remap([Axis(target.shape[i], i) for i, _ in kept])
        factors = (
            (target.shape[j],) if axis in self.mixed else groups[axis]
            for j, (_, axis) in enumerate(kept)
        )
        inputs = [value.refined(groups) for value in self.operands]
        return [*inputs, *others], split(target, tuple(factors)), _refined(self.settings, groups)


def aligned(settings: Hashable, values: Sequence[SplitSource], shape: Shape) -> Aligned | None:
    """None if a factored operand has to be stored first."""
    own, every = values[0].shape, tuple(range(len(shape)))
    axes: Sequence[Sequence[Axis]] = [broadcast_axes(own, own)]
    kept: tuple[int | None, ...] = every
    mixed: Sequence[int] = ()
    if isinstance(settings, Product):
        axes = settings.left, settings.right
    elif isinstance(settings, Reduction):
        if len(shape) == len(own):
            kept = tuple(None if axis in settings.axes else axis for axis in every)
        else:
            kept = tuple(axis for axis in range(len(own)) if axis not in settings.axes)
    elif isinstance(settings, Correlation) and own:
        mixed = [axis for axis in every if settings.slides[axis].dimension is not None]
    elif (
        isinstance(settings, Scan)
        and settings.axis is not None
        and settings.algebra.kind != "affine"
    ):
        axes = [broadcast_axes(value.shape, values[-1].shape) for value in values]
        mixed = [settings.axis]
    else:
        axes = ()
    operands = tuple(filter(None, map(SplitSource.remap, values, axes)))
    operation = Aligned(settings, operands, tuple(values[len(axes) :]), kept, frozenset(mixed))
    return None if operation.groups is None else operation


def _refined(settings: Any, groups: Groups) -> Hashable:
    """The settings for operands whose axes are split into `groups`."""
    places = spans(groups)
    if isinstance(settings, Product):
        axes = tuple(Axis(n, i) for i, n in enumerate(n for group in groups for n in group))
        return settings._replace(left=axes, right=axes)
    if isinstance(settings, Reduction):
        return settings._replace(axes=tuple(i for axis in settings.axes for i in places[axis]))
    if isinstance(settings, Correlation):
        pairs = zip(settings.slides, groups, strict=True)
        return settings._replace(slides=tuple(slide for slide, group in pairs for _ in group))
    return settings._replace(axis=places[settings.axis][0])


def _strided(correlation: Correlation, axis: int, part: range) -> Correlation:
    slides, slide = list(correlation.slides), correlation.slides[axis]
    origin = slide.origin + part.start * slide.stride
    slides[axis] = slide._replace(origin=origin, stride=slide.stride * part.step)
    return correlation._replace(slides=tuple(slides))


def with_border(
    settings: Hashable, operands: Sequence[Node], shape: Shape
) -> tuple[Hashable, Sequence[Node]]:
    """Padding before a correlation becomes its border, which costs nothing in interior tiles."""
    padding = operands[0].action
    if not (isinstance(settings, Correlation) and isinstance(padding, Pad)):
        return settings, operands
    (padded, weights), slides, fills = operands, [], set[Scalar]()
    for slide, margin, length, count in zip(
        settings.slides, padding.margins, padded.shape, shape, strict=True
    ):
        taps = 1 if slide.dimension is None else (weights.shape or (1,))[slide.dimension]
        last = slide.origin + (count - 1) * slide.stride + (taps - 1) * slide.dilation
        if slide.origin < 0 or last >= length:
            return settings, operands  # it has a border of its own
        if margin.before or margin.after:
            if taps == 1 or length == margin.before + margin.after:
                return settings, operands
            fills.update(margin.fills)
            slide = slide._replace(origin=slide.origin - margin.before, boundary=padding.boundary)
        slides.append(slide)
    if len(fills) > 1:
        return settings, operands
    fill = fills.pop().value(padded.dtype) if padding.boundary == CONSTANT else 0
    border = Scalar.of(fill, working(settings.dtype))
    absorbed = settings._replace(slides=tuple(slides), fill=border, leaves_out=False)
    return absorbed, (padded.operands[0], weights)


def inspected(settings: Hashable, operands: Sequence[Node]) -> Hashable:
    """With what an eager call would learn from a filter on the host, as it is now."""
    if isinstance(settings, Correlation) and settings.leaves_out:
        weights = operands[1]
        if isinstance(weights.action, Input) and weights.anchor is None:
            return settings._replace(finite=bool(np.isfinite(weights.action.array).all()))
    return settings
