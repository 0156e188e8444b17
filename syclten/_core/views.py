"""Expression views, and the changes of index that bring an operation to its normal form."""

import functools
import math
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from syclten._core.access import ArrayArguments, ArraySpec
from syclten._core.dtypes import DType
from syclten._core.launches import Index, Pointer, Scratch

Shape = tuple[int, ...]


class Axis(NamedTuple):
    """An axis of a remapped view: each step along it is `step` steps along the axis `source`."""

    extent: int
    source: int | None = None
    step: int = 1


class View(NamedTuple):
    """The layout of the array in a plan's `slot`. Strides and offset count elements."""

    slot: int | Scratch
    dtype: DType
    shape: Shape
    strides: Shape
    offset: int = 0

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def views(self) -> tuple["View", ...]:
        return (self,)

    @property
    def is_broadcast(self) -> bool:
        return any(n > 1 and not stride for n, stride in zip(self.shape, self.strides, strict=True))

    def remap(self, axes: Sequence[Axis], start: Sequence[int] = ()) -> "View":
        """Transpose, slice, flip, broadcast or merge: the view along `axes` from index `start`."""
        return self._replace(
            shape=tuple(axis.extent for axis in axes),
            strides=tuple(
                0 if axis.source is None else axis.step * self.strides[axis.source] for axis in axes
            ),
            offset=self.offset + sum(i * s for i, s in zip(start, self.strides, strict=False)),
        )

    def can_merge(self, outer: int, inner: int) -> bool:
        """Whether running off the end of axis `inner` is one step along axis `outer`."""
        return self.strides[outer] == self.strides[inner] * self.shape[inner]

    def byte_bounds(self) -> tuple[int, int]:
        """The half-open range of bytes that the view spans, from its array's first element."""
        reaches = [(n - 1) * stride for n, stride in zip(self.shape, self.strides, strict=True)]
        first = self.offset + sum(reach for reach in reaches if reach < 0)
        last = self.offset + sum(reach for reach in reaches if reach > 0)
        return first * self.dtype.itemsize, (last + 1) * self.dtype.itemsize

    def spec(self, in_packets: bool = True) -> ArraySpec:
        """Unless elements move `in_packets`, their layout need not multiply the kernels."""
        if not in_packets:
            return ArraySpec(self.dtype, step=None)
        step = 1 if self.shape[-1] == 1 else self.strides[-1]
        return ArraySpec(self.dtype, step if abs(step) <= 1 else None)

    def arguments(self) -> ArrayArguments:
        pointer = Pointer(self.slot, self.offset * self.dtype.itemsize)
        return ArrayArguments(pointer, Index(self.strides))


S = TypeVar("S", bound="Source")


class Source(Hashable, Protocol):
    """What a kernel can read: a view, or an expression of views. Some are only written."""

    @property
    def dtype(self) -> DType: ...

    @property
    def shape(self) -> Shape: ...

    @property
    def strides(self) -> Shape:
        """Those that matter most for speed. They are 0 only where nothing changes.

        They speak for one member of an expression, so only `can_merge` may decide a merge.
        """

    @property
    def size(self) -> int: ...

    @property
    def views(self) -> tuple[View, ...]:
        """The arrays within it."""

    def remap(self: S, axes: Sequence[Axis], start: Sequence[int] = ()) -> S: ...

    def can_merge(self, outer: int, inner: int) -> bool: ...

    def spec(self, in_packets: bool = True) -> Any: ...

    def arguments(self) -> Any: ...


class Expression:
    """What all expressions have in common."""

    @property
    def size(self: Any) -> int:
        return math.prod(self.shape)


def own_axes(source: Source) -> list[Axis]:
    return [Axis(n, axis) for axis, n in enumerate(source.shape)]


def sliced(view: S, axis: int, start: int, count: int) -> S:
    axes = own_axes(view)
    axes[axis] = Axis(count, axis)
    return view.remap(axes, [*[0] * axis, start])


def flipped(view: S) -> S:
    axes = [Axis(n, axis, -1) for axis, n in enumerate(view.shape)]
    return view.remap(axes, start=[n - 1 for n in view.shape])


def reversed_along(view: S, axis: int) -> S:
    axes = own_axes(view)
    axes[axis] = Axis(view.shape[axis], axis, -1)
    return view.remap(axes, [*[0] * axis, view.shape[axis] - 1])


def real_parts(view: Source) -> list[View]:
    """The real and the imaginary part of a complex array."""
    assert isinstance(view, View)
    real, strides = np.finfo(view.dtype).dtype, tuple(2 * stride for stride in view.strides)
    return [View(view.slot, real, view.shape, strides, 2 * view.offset + part) for part in (0, 1)]


def broadcast_axes(own: Shape, shape: Shape) -> list[Axis]:
    """The axes of `shape`, as an array of the shape `own` broadcasts along them."""
    aligned = enumerate(shape, len(own) - len(shape))
    return [Axis(n, i if i >= 0 and own[i] == n else None) for i, n in aligned]


def joint_shape(sources: Sequence[Source]) -> Shape:
    """That to which they broadcast together."""
    if len(sources) == 1:
        return sources[0].shape
    return np.broadcast_shapes(*(source.shape for source in sources))


def broadcast(view: S, shape: Shape) -> S:
    return view.remap(broadcast_axes(view.shape, shape))


@functools.lru_cache(maxsize=1024)
def memory_order(view: Source) -> Shape:
    """The axes from slowest to fastest in memory, with C order for whatever strides leave open."""
    axes = range(len(view.shape))
    telling = [axis for axis in axes if view.shape[axis] > 1 and view.strides[axis] != 0]
    by_stride = sorted(telling, key=lambda axis: -abs(view.strides[axis]))
    if len(telling) > 1 and by_stride == telling[::-1]:
        return tuple(reversed(axes))
    placed = iter(by_stride)
    return tuple(next(placed) if axis in telling else axis for axis in axes)


def dense_strides(shape: Shape, order: Shape) -> Shape:
    strides, step = [0] * len(shape), 1
    for axis in reversed(order):
        strides[axis] = step
        step *= max(shape[axis], 1)
    return tuple(strides)


def merged(axes: Iterable[int], views: Sequence[Source]) -> list[Axis]:
    """`axes`, slowest first, without those of length 1 and joined wherever all `views` allow."""
    runs: list[Axis] = []
    for axis in axes:
        extent = views[0].shape[axis]
        if extent == 1:
            continue
        outer = runs[-1].source if runs else None
        if outer is not None and all(view.can_merge(outer, axis) for view in views):
            extent *= runs.pop().extent
        runs.append(Axis(extent, axis))
    return runs


def ceil_div(a: int, b: int) -> int:
    return -(-a // b)


def with_entry(index: Shape, axis: int, value: int) -> Shape:
    entries = list(index)
    entries[axis] = value
    return tuple(entries)
