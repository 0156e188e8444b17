"""Builds the nodes that only move elements: slices, transposes, reshapes and padding."""

import functools
import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from syclten._core.boundaries import BOUNDARIES, CONSTANT
from syclten._core.launches import Scalar
from syclten._core.operations import Result
from syclten._core.padding import Margin
from syclten._core.patterns import Rearranging
from syclten._core.views import Axis, Shape, View, memory_order
from syclten._lazy.nodes import Node, Pad, Remap, Reshape
from syclten._ops import arguments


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


def roll(node: Node, shift: Any, axis: Any) -> Node:
    if axis is None:
        return reshape(roll(reshape(node, -1), shift, 0), node.shape)
    totals = [0] * len(node.shape)
    given = arguments.integer_tuple(shift, "shift"), arguments.integer_tuple(axis, "axis")
    for distance, along in np.broadcast(*given):
        totals[arguments.one_axis(along, len(totals))] += int(distance)
    margins = (Margin(total % max(n, 1), 0) for total, n in zip(totals, node.shape, strict=True))
    return index(_padded(node, "wrap", tuple(margins)), tuple(map(slice, node.shape)))


def pad(node: Node, pad_width: Any, mode: Any, constant_values: Any) -> Node:
    widths, boundary = (
        arguments.widths(pad_width, "pad_width"),
        arguments.choice(mode, BOUNDARIES, "mode"),
    )
    values = np.asarray(constant_values)
    if values.dtype.kind not in "biufc":
        raise TypeError(f"constant_values must be numbers, not {constant_values!r}")
    fills = tuple(Scalar.of(value, node.dtype) for value in values.astype(node.dtype).flat)
    if boundary != CONSTANT and any(map(any, fills)):
        raise ValueError(f"constant_values goes with mode 'constant', not {mode!r}")
    return _padded(node, mode, _margins(len(node.shape), widths, values.shape, fills))


@functools.lru_cache(maxsize=1024)
def _margins(
    rank: int, widths: Any, layout: Shape, fills: tuple[Scalar, ...]
) -> tuple[Margin, ...]:
    arguments.check_broadcasts(layout, (rank, 2), "constant_values")
    places = np.broadcast_to(np.arange(len(fills)).reshape(layout), (rank, 2))
    pairs = zip(arguments.width_pairs(widths, rank, "pad_width"), places, strict=True)
    return tuple(Margin(*width, (fills[before], fills[after])) for width, (before, after) in pairs)


def _padded(node: Node, mode: str, margins: tuple[Margin, ...]) -> Node:
    shape = tuple([n + m.before + m.after for n, m in zip(node.shape, margins, strict=True)])
    if shape == node.shape:
        return node
    if mode != "constant" and any(
        old == 0 < new for old, new in zip(node.shape, shape, strict=True)
    ):
        raise ValueError(f"an empty axis cannot be extended in mode {mode!r}")
    if max(shape) > 4 * arguments.MAX_LENGTH:
        raise ValueError(f"pad_width makes an axis longer than 2**58: {shape}")
    return node.then(f"pad {mode}", Pad(margins, BOUNDARIES[mode]), shape, node.order)


def rearranged(node: Node, operation: Rearranging, result: Result) -> Node:
    margins, view = _steps_of(operation)
    node = _remapped(_padded(node, "constant", margins), "windows", view)
    return node.then(operation.name, Reshape(), result.shape, result.order)


@functools.lru_cache(maxsize=1024)
def _steps_of(operation: Rearranging) -> tuple[tuple[Margin, ...], tuple[Axis, ...]]:
    return operation.margins, operation.view


def _remapped(node: Node, label: str, axes: Sequence[Axis], start: Shape = ()) -> Node:
    return node.then(label, Remap(tuple(axes), start), *_shape_and_order(node.layout, tuple(axes)))


@functools.lru_cache(maxsize=1024)
def _shape_and_order(layout: View, axes: tuple[Axis, ...]) -> tuple[Shape, Shape]:
    view = layout.remap(axes)
    return view.shape, memory_order(view)
