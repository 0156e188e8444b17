"""A source that reaches past its edges, as `numpy.pad` extends an array."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from syclten._core.access import Guard, PaddedSpec
from syclten._core.boundaries import CONSTANT
from syclten._core.dtypes import DType
from syclten._core.launches import Index, Scalar
from syclten._core.sources import leading_strides
from syclten._core.views import Axis, Expression, Shape, Source, View, own_axes

ZERO = Scalar(0, 0)


class Margin(NamedTuple):
    """What is added along one axis."""

    before: int
    after: int
    fills: tuple[Scalar, Scalar] = (ZERO, ZERO)


@dataclass(frozen=True)
class Padded(Expression):
    inner: Source
    """If positions lead inward, it begins with the padded axes again, to correct them along."""
    coordinates: tuple[View, ...]
    """For each padded axis, the position along it. It follows the index as an address does."""
    lengths: Shape
    fills: tuple[tuple[Scalar, Scalar], ...]
    boundary: int

    @property
    def dtype(self) -> DType:
        return self.inner.dtype

    @property
    def shape(self) -> Shape:
        return self.coordinates[0].shape

    @property
    def strides(self) -> Shape:
        inner = self.inner.remap(own_axes(self.inner)[self._corrections :])
        return leading_strides([inner, *self.coordinates])

    @property
    def views(self) -> tuple[View, ...]:
        return self.inner.views

    @property
    def _corrections(self) -> int:
        return 0 if self.boundary == CONSTANT else len(self.coordinates)

    def remap(self, axes: Sequence[Axis], start: Sequence[int] = ()) -> "Padded":
        count = self._corrections
        shifted = (a if a.source is None else a._replace(source=a.source + count) for a in axes)
        inner = self.inner.remap([*own_axes(self.inner)[:count], *shifted], [*[0] * count, *start])
        coordinates = tuple(coordinate.remap(axes, start) for coordinate in self.coordinates)
        return replace(self, inner=inner, coordinates=coordinates)

    def can_merge(self, outer: int, inner: int) -> bool:
        return self.inner.can_merge(outer + self._corrections, inner + self._corrections) and all(
            coordinate.can_merge(outer, inner) for coordinate in self.coordinates
        )

    def spec(self, in_packets: bool = True) -> PaddedSpec:
        return PaddedSpec(self.inner.spec(in_packets), len(self.lengths), self._corrections > 0)

    def arguments(self) -> tuple[Any, ...]:
        guards = (
            Guard(position.offset, Index(position.strides), length, self.boundary, *fills)
            for position, length, fills in zip(
                self.coordinates, self.lengths, self.fills, strict=True
            )
        )
        return self.inner.arguments(), tuple(guards)


def padded(source: Source, margins: Sequence[Margin], boundary: int = CONSTANT) -> Source:
    shape = source.shape
    axes = [axis for axis, margin in enumerate(margins) if margin.before or margin.after]
    if not axes:
        return source
    corrections = [] if boundary == CONSTANT else [Axis(1, axis) for axis in axes]
    units = [tuple(int(i == axis) for i in range(len(shape))) for axis in axes]
    unpadded = Padded(
        source.remap([*corrections, *own_axes(source)]),
        tuple(View(0, source.dtype, shape, unit) for unit in units),
        tuple(shape[axis] for axis in axes),
        tuple(margins[axis].fills for axis in axes),
        boundary,
    )
    grown = [Axis(shape[i] + margin.before + margin.after, i) for i, margin in enumerate(margins)]
    return unpadded.remap(grown, start=[-margin.before for margin in margins])
