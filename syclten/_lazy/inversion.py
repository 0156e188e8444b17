"""Turns a view of a temporary around, so that its producer can write where the view is copied."""

from syclten._core.views import Axis, Source, View, memory_order
from syclten._lazy.split_axes import reshaped


def inverted(view: View, whole: View, target: Source) -> tuple[list[range], Source] | None:
    """The part of each axis of the dense `whole` that `view` takes, and `target` along those.

    None if the view repeats elements, or is more than a slice or a reshape.
    """
    return _sliced(view, whole, target) or _reshaped(view, whole, target)


def _sliced(view: View, whole: View, target: Source) -> tuple[list[range], Source] | None:
    firsts = [
        view.offset // stride % n for stride, n in zip(whole.strides, whole.shape, strict=True)
    ]
    parts = [range(first, first + 1) for first in firsts]
    axes, start = [Axis(1)] * len(parts), [0] * len(view.shape)
    slowest_first = [axis for axis in memory_order(whole) if whole.shape[axis] > 1]
    for own, (count, stride) in enumerate(zip(view.shape, view.strides, strict=True)):
        if count == 1:
            continue
        axis = next((axis for axis in slowest_first if whole.strides[axis] <= abs(stride)), None)
        if axis is None or len(parts[axis]) > 1 or stride % whole.strides[axis]:
            return None
        step = stride // whole.strides[axis]
        part = range(firsts[axis], firsts[axis] + count * step, step)
        if not 0 <= part[-1] < whole.shape[axis]:
            return None
        if step < 0:
            part, start[own] = part[::-1], count - 1
        parts[axis], axes[axis] = part, Axis(count, own, 1 if step > 0 else -1)
    return parts, target.remap(axes, start)


def _reshaped(view: View, whole: View, target: Source) -> tuple[list[range], Source] | None:
    in_memory = [Axis(view.shape[axis], axis) for axis in memory_order(view)]
    flat = reshaped(view.remap(in_memory), (view.size,))
    if not flat or flat.source != View(whole.slot, whole.dtype, (whole.size,), (1,)):
        return None
    order = memory_order(whole)
    shaped = reshaped(target.remap(in_memory), tuple(whole.shape[axis] for axis in order))
    if not shaped or not shaped.is_plain:
        return None
    axes = [Axis(n, order.index(axis)) for axis, n in enumerate(whole.shape)]
    return [range(n) for n in whole.shape], shaped.source.remap(axes)
