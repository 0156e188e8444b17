"""`extract_patches` and its adjoint, `fold_patches`."""

import functools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from syclten._call.call import begin
from syclten._core.buffers import Array
from syclten._core.hardware import Hardware
from syclten._core.launches import Index, Launch, Plan
from syclten._core.padding import Margin, padded
from syclten._core.views import Axis, Shape, Source, ceil_div, dense_strides
from syclten._ops import arguments
from syclten._ops.arguments import Ints
from syclten._ops.copy.planning import plan_copy
from syclten._ops.patches.specs import Cover, FoldSpec
from syclten._ops.tuning import group_size

ORDERS = {"C": "C", "F": "F"}


def extract_patches(
    x: Any,
    patch_shape: Ints,
    *,
    stride: Ints = 1,
    dilation: Ints = 1,
    padding: Any = 0,
    order: str = "C",
    out: Array | None = None,
) -> Array:
    """Copy out every patch of an array.

    Parameters
    ----------
    x : array_like
        The input.
    patch_shape : sequence of ints
        One entry for each axis of `x`.
    stride, dilation : int or sequence of ints
        The distance between patches, and between the elements of a patch.
    padding : int or sequence
        Zeros to add around `x`, spelled as `numpy.pad`'s ``pad_width``.
    order : {"C", "F"}
        ``"C"`` gives the shape ``(n, *patch_shape)``, with patches numbered along the last axis
        first. ``"F"`` gives ``(*patch_shape, n)`` in Fortran order, along the first axis first.
    out : array, optional
        Any writable view of the result's shape.

    Examples
    --------
    >>> syclten.extract_patches([1, 2, 3, 4], (3,), padding=1, stride=2)
    array([[0, 1, 2],
           [2, 3, 4]])
    """
    call = begin(out, x=x)
    (source,), patch = call.inputs, arguments.integer_tuple(patch_shape, "patch_shape")
    layout = _layout(source.shape, patch, *_options(stride, dilation, padding, order))
    shape = layout.stack_shape
    return call.run(plan_extraction, layout, shape, source.dtype, layout.order_of(len(shape)))


def fold_patches(
    patches: Any,
    shape: Ints,
    *,
    stride: Ints = 1,
    dilation: Ints = 1,
    padding: Any = 0,
    order: str = "C",
    out: Array | None = None,
) -> Array:
    """Add each patch back where it came from: the adjoint of `extract_patches`.

    Parameters
    ----------
    patches : array_like
        As `extract_patches` gives them.
    shape : sequence of ints
        The shape of the array that they came from, without its padding.
    stride, dilation, padding, order
        As they were extracted. What lay in the padding is dropped.
    out : array, optional
        Any writable view of `shape`.

    Examples
    --------
    >>> syclten.fold_patches([[0, 1, 2], [2, 3, 4]], (4,), padding=1, stride=2)
    array([1, 4, 3, 4])
    """
    call, options = begin(out, patches=patches), _options(stride, dilation, padding, order)
    (source,), shape = call.inputs, arguments.integer_tuple(shape, "shape")
    if len(source.shape) != len(shape) + 1:
        raise ValueError(f"patches must have {len(shape) + 1} dimensions, one more than shape")
    if any(n < 0 for n in shape):
        raise ValueError(f"shape cannot be negative: {shape}")
    layout = _layout(shape, source.shape[1:] if order == "C" else source.shape[:-1], *options)
    if source.shape != layout.stack_shape:
        raise ValueError(
            f"patches has shape {source.shape}, but {shape} gives {layout.stack_shape}"
        )
    return call.run(_plan_folding, layout, shape, source.dtype, layout.order_of(len(shape)))


class PatchLayout(NamedTuple):
    patch: Shape
    grid: Shape
    stride: Shape
    dilation: Shape
    padding: tuple[tuple[int, int], ...]
    order: str

    @property
    def stack_shape(self) -> Shape:
        count = math.prod(self.grid)
        return (count, *self.patch) if self.order == "C" else (*self.patch, count)

    @property
    def windows(self) -> list[Axis]:
        """Of the padded array: the axes of the grid, and then those of a patch."""
        axes = range(len(self.patch))
        return [
            *map(Axis, self.grid, axes, self.stride),
            *map(Axis, self.patch, axes, self.dilation),
        ]

    def order_of(self, rank: int) -> Shape:
        return tuple(range(rank))[:: 1 if self.order == "C" else -1]

    def unstacked(self, stack: Source) -> Source:
        """A stack of patches, along the axes of the grid and then those of a patch."""
        rank, first = len(self.patch), int(self.order == "C")
        steps = dense_strides(self.grid, self.order_of(rank))
        grid = [
            Axis(n, 0 if first else rank, step) for n, step in zip(self.grid, steps, strict=True)
        ]
        return stack.remap([*grid, *(Axis(n, axis) for axis, n in enumerate(self.patch, first))])


def _options(stride: Any, dilation: Any, padding: Any, order: Any) -> tuple[Any, ...]:
    steps = arguments.integers(stride, "stride"), arguments.integers(dilation, "dilation")
    return *steps, arguments.widths(padding, "padding"), arguments.choice(order, ORDERS, "order")


@functools.lru_cache(maxsize=1024)
def _layout(
    shape: Shape, patch: Shape, stride: Any, dilation: Any, padding: Any, order: str
) -> PatchLayout:
    rank = len(shape)
    if len(patch) != rank:
        raise ValueError(f"patch_shape must have an entry for each of {rank} axes, not {patch}")
    arguments.positive_per_axis(patch, rank, "patch_shape")
    strides = arguments.positive_per_axis(stride, rank, "stride")
    dilations = arguments.positive_per_axis(dilation, rank, "dilation")
    widths = arguments.width_pairs(padding, rank, "padding")

    grid = []
    for axis in range(rank):
        length, reach = shape[axis] + sum(widths[axis]), (patch[axis] - 1) * dilations[axis] + 1
        if reach > length:
            raise ValueError(
                f"a patch spans {reach} elements along axis {axis}, "
                f"but the padded array has only {length}"
            )
        grid.append((length - reach) // strides[axis] + 1)
    # A step that is never taken could overflow an offset.
    strides = tuple(step if n > 1 else 1 for step, n in zip(strides, grid, strict=True))
    dilations = tuple(step if n > 1 else 1 for step, n in zip(dilations, patch, strict=True))
    return PatchLayout(patch, tuple(grid), strides, dilations, widths, order)


def plan_extraction(
    hardware: Hardware, inputs: Sequence[Source], target: Source, layout: PatchLayout
) -> Plan:
    source = padded(inputs[0], [Margin(*widths) for widths in layout.padding]).remap(layout.windows)
    return plan_copy(hardware, [source], layout.unstacked(target), None)


def _plan_folding(
    hardware: Hardware, inputs: Sequence[Source], target: Source, layout: PatchLayout
) -> Plan:
    rank, source = len(layout.patch), layout.unstacked(inputs[0])
    if not rank:
        return plan_copy(hardware, [source], target, None)
    axes = layout.order_of(rank)
    before = [width[0] for width in layout.padding]
    fields = (target.shape, layout.grid, layout.patch, layout.stride, layout.dilation, before)
    cover = Cover(*(Index(field[axis] for axis in axes) for field in fields))
    source = source.remap(
        [Axis(source.shape[axis], axis) for axis in (*axes, *(rank + i for i in axes))]
    )
    target = target.remap([Axis(target.shape[axis], axis) for axis in axes])
    items, turns = group_size(hardware), 4096 if hardware.family == "cpu" else 1
    spec = FoldSpec(
        source.spec(in_packets=False), target.spec(in_packets=False), rank, items, turns
    )
    launch = Launch(
        spec,
        ceil_div(target.size, items * turns),
        items,
        (source.arguments(), target.arguments(), cover),
    )
    return Plan((launch,))
