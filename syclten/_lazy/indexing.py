"""Builds the nodes that only move elements: slices, transposes, reshapes, padding and patches."""

import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from syclten._core.boundaries import BOUNDARIES, CONSTANT
from syclten._core.launches import Scalar
from syclten._core.padding import Margin
from syclten._core.views import Axis, Shape, memory_order
from syclten._lazy.nodes import Node, Pad, Remap, Reshape
from syclten._ops import arguments
from syclten._ops.patches import PatchLayout


def index(node: Node, key: Any) -> Node:
    entries = [_entry(entry) for entry in (key if isinstance(key, tuple) else (key,))]
    rank, named = len(node.shape), sum(isinstance(entry, int | slice) for entry in entries)
    if entries.count(...) > 1:
        raise IndexError("an index can have only one ellipsis")
    if named > rank:
        raise IndexError(f"the index names {named} axes, but the tensor has {rank}")
    gap = entries.index(...) if ... in entries else len(entries)
    entries[gap : gap + 1] = [slice(None)] * (rank - named)

    axes: list[Axis] = []
    start: list[int] = []
    for entry in entries:
        axis = len(start)
        if entry is None:
            axes.append(Axis(1))
        elif isinstance(entry, slice):
            taken = range(node.shape[axis])[entry]
            axes.append(Axis(len(taken), axis, taken.step if len(taken) > 1 else 1))
            start.append(taken.start if taken else 0)
        elif -node.shape[axis] <= entry < node.shape[axis]:
            start.append(entry % node.shape[axis])
        else:
            raise IndexError(
                f"index {entry} lies outside axis {axis}, of length {node.shape[axis]}"
            )
    return _remapped(node, "slice", axes, tuple(start))


def _entry(entry: Any) -> Any:
    if entry is None or entry is ... or isinstance(entry, slice):
        return entry
    if isinstance(entry, int | np.integer) and not isinstance(entry, bool):
        return operator.index(entry)
    raise IndexError(
        f"a lazy tensor takes only ints, slices, None and ... as an index, not a "
        f"{type(entry).__name__}; call eval() first"
    )


def stride(node: Node, steps: Any) -> Node:
    given = arguments.positive_per_axis(
        arguments.integers(steps, "steps"), len(node.shape), "steps"
    )
    return index(node, tuple(slice(None, None, step) for step in given))


def transpose(node: Node, axes: Any = None) -> Node:
    rank = len(node.shape)
    given = tuple(range(rank))[::-1] if axes is None else arguments.integer_tuple(axes, "axes")
    if len(given) != rank:
        raise ValueError(f"axes must name each of the tensor's {rank} axes, not {given}")
    order = arguments.normalized_axes(given, rank, "axes")
    return _remapped(node, "transpose", [Axis(node.shape[axis], axis) for axis in order])


def reshape(node: Node, shape: Any, order: str = "C") -> Node:
    given, size = arguments.integer_tuple(shape, "shape"), math.prod(node.shape)
    known = math.prod(n for n in given if n != -1)
    settled = tuple(size // known if n == -1 and known else n for n in given)
    if given.count(-1) > 1 or min(settled, default=0) < 0 or math.prod(settled) != size:
        raise ValueError(f"cannot reshape a tensor of shape {node.shape} into {given}")
    if arguments.choice(order, {"C": False, "F": True}, "order"):
        return transpose(reshape(transpose(node), settled[::-1]))
    return node.then("reshape", Reshape(), settled, tuple(range(len(settled))))


def pad(node: Node, pad_width: Any, mode: Any, constant_values: Any) -> Node:
    rank, boundary = len(node.shape), arguments.choice(mode, BOUNDARIES, "mode")
    widths = arguments.width_pairs(arguments.widths(pad_width, "pad_width"), rank, "pad_width")
    values = np.asarray(constant_values)
    if values.dtype.kind not in "biufc":
        raise TypeError(f"constant_values must be numbers, not {constant_values!r}")
    arguments.check_broadcasts(values.shape, (rank, 2), "constant_values")
    if boundary != CONSTANT and values.any():
        raise ValueError(f"constant_values goes with mode 'constant', not {mode!r}")
    if boundary != CONSTANT and any(any(widths[i]) for i in range(rank) if not node.shape[i]):
        raise ValueError(f"an empty axis cannot be extended in mode {mode!r}")
    fills = np.broadcast_to(values.astype(node.dtype), (rank, 2))
    margins = tuple(
        Margin(*width, (Scalar.of(before, node.dtype), Scalar.of(after, node.dtype)))
        for width, (before, after) in zip(widths, fills, strict=True)
    )
    shape = tuple(n + sum(width) for n, width in zip(node.shape, widths, strict=True))
    if max(shape, default=0) > 4 * arguments.MAX_LENGTH:
        raise ValueError(f"pad_width makes an axis longer than 2**58: {shape}")
    if shape == node.shape:
        return node
    return node.then(f"pad {mode}", Pad(margins, boundary), shape, node.order)


def patches(node: Node, layout: PatchLayout) -> Node:
    rank, shape = len(node.shape), layout.stack_shape
    if rank:
        node = pad(node, layout.padding, "constant", 0)
    grid, patch = layout.windows[:rank], layout.windows[rank:]
    windows = _remapped(
        node, "windows", grid + patch if layout.order == "C" else patch + grid[::-1]
    )
    return windows.then("patches", Reshape(), shape, layout.order_of(len(shape)))


def _remapped(node: Node, label: str, axes: Sequence[Axis], start: Shape = ()) -> Node:
    view = node.layout.remap(axes)
    return node.then(label, Remap(tuple(axes), start), view.shape, memory_order(view))
