"""A view that reaches past the edges of its array, and reads zeros there."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from syclten._core.dtypes import DType
from syclten._core.launches import Index
from syclten._core.specs.access import Guard, PaddedSpec
from syclten._core.views import Axis, Shape, View


class Padded(NamedTuple):
    array: View
    coordinates: tuple[View, ...]
    """For each padded axis, the position along it. It follows the index as an address does."""
    lengths: Shape

    @property
    def dtype(self) -> DType:
        return self.array.dtype

    @property
    def shape(self) -> Shape:
        return self.array.shape

    def remap(self, axes: Sequence[Axis], start: Sequence[int] = ()) -> "Padded":
        array, *coordinates = (view.remap(axes, start) for view in (self.array, *self.coordinates))
        return Padded(array, tuple(coordinates), self.lengths)

    def can_merge(self, outer: int, inner: int) -> bool:
        return all(view.can_merge(outer, inner) for view in (self.array, *self.coordinates))

    def spec(self) -> PaddedSpec:
        return PaddedSpec(self.array.spec(), len(self.coordinates))

    def arguments(self) -> tuple[Any, ...]:
        guards = (
            Guard(coordinate.offset, Index(coordinate.strides), length)
            for coordinate, length in zip(self.coordinates, self.lengths, strict=True)
        )
        return self.array.arguments(), tuple(guards)


def padded(view: View, widths: Sequence[tuple[int, int]]) -> View | Padded:
    """`numpy.pad` with zeros, without storing them."""
    grown = [Axis(n + sum(widths[axis]), axis) for axis, n in enumerate(view.shape)]
    axes = [axis for axis, width in enumerate(widths) if any(width)]
    if not axes:
        return view
    units = np.eye(len(grown), dtype=int).tolist()
    coordinates = tuple(view._replace(strides=tuple(units[axis]), offset=0) for axis in axes)
    unpadded = Padded(view, coordinates, tuple(view.shape[axis] for axis in axes))
    return unpadded.remap(grown, start=[-before for before, _ in widths])
