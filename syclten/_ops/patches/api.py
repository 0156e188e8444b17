"""`extract_patches` and its adjoint, `fold_patches`."""

import functools
from collections.abc import Sequence
from typing import Any

from syclten._call.eager import begin
from syclten._call.operands import Operand
from syclten._core.buffers import Array
from syclten._core.views import Shape
from syclten._ops import arguments
from syclten._ops.arguments import Ints
from syclten._ops.patches.operation import Folding, Patches, PatchLayout

ORDERS = {"C": "C", "F": "F"}


def extract_patches(
    x: Operand,
    patch_shape: Ints,
    *,
    axes: Ints | None = None,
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
        One entry for each of `axes`.
    axes : int or sequence of ints, optional
        Those that are cut; by default all. The others are batch axes, which the result has first
        in ``"C"`` order, and last in ``"F"`` order.
    stride, dilation : int or sequence of ints
        The distance between patches, and between the elements of a patch.
    padding : int or sequence
        Zeros to add along `axes`, spelled as `numpy.pad`'s ``pad_width``.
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
    axes = _axes(axes, len(source.shape))
    layout = _layout(source.shape, axes, patch, *_options(stride, dilation, padding, order))
    return call.run(Patches(layout))


def fold_patches(
    patches: Operand,
    shape: Ints,
    *,
    axes: Ints | None = None,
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
    axes, stride, dilation, padding, order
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
    axes = _axes(axes, len(shape))
    first = len(source.shape) - len(axes) if order == "C" else 0
    layout = _layout(shape, axes, source.shape[first : first + len(axes)], *options)
    if source.shape != layout.stack_shape:
        raise ValueError(
            f"patches has shape {source.shape}, but {shape} gives {layout.stack_shape}"
        )
    return call.run(Folding(layout, shape))


def _axes(axes: Any, rank: int) -> Shape:
    given = tuple(range(rank)) if axes is None else arguments.integers(axes, "axes")
    return arguments.normalized_axes(given, rank, "axes")


def _options(stride: Any, dilation: Any, padding: Any, order: Any) -> tuple[Any, ...]:
    steps = arguments.integers(stride, "stride"), arguments.integers(dilation, "dilation")
    return *steps, arguments.widths(padding, "padding"), arguments.choice(order, ORDERS, "order")


@functools.lru_cache(maxsize=1024)
def _layout(
    shape: Shape, axes: Shape, patch: Shape, stride: Any, dilation: Any, padding: Any, order: str
) -> PatchLayout:
    rank = len(axes)
    if len(patch) != rank:
        raise ValueError(f"patch_shape must have an entry for each of {rank} axes, not {patch}")
    arguments.positive_per_axis(patch, rank, "patch_shape")
    strides = arguments.positive_per_axis(stride, rank, "stride")
    dilations = arguments.positive_per_axis(dilation, rank, "dilation")
    widths = arguments.width_pairs(padding, rank, "padding")

    grid = []
    for i, axis in enumerate(axes):
        length, reach = shape[axis] + sum(widths[i]), (patch[i] - 1) * dilations[i] + 1
        if reach > length:
            raise ValueError(
                f"a patch spans {reach} elements along axis {axis}, "
                f"but the padded array has only {length}"
            )
        grid.append((length - reach) // strides[i] + 1)
    # A step that is never taken could overflow an offset.
    strides = tuple(step if n > 1 else 1 for step, n in zip(strides, grid, strict=True))
    dilations = tuple(step if n > 1 else 1 for step, n in zip(dilations, patch, strict=True))

    def on_every_axis(values: Sequence[Any], elsewhere: Sequence[Any]) -> tuple[Any, ...]:
        return tuple(values[axes.index(i)] if i in axes else x for i, x in enumerate(elsewhere))

    ones = (1,) * len(shape)
    return PatchLayout(
        on_every_axis(patch, ones),
        on_every_axis(grid, shape),
        on_every_axis(strides, ones),
        on_every_axis(dilations, ones),
        on_every_axis(widths, [(0, 0)] * len(shape)),
        axes,
        order,
    )
