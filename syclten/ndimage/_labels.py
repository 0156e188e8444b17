"""Labels for connected objects, and where each lies."""

import functools
import itertools
import math
from typing import Any

import numpy as np

from syclten._call.call import Outs
from syclten._call.eager import begin
from syclten._core.buffers import Array
from syclten._core.forks import importing
from syclten._core.views import Shape
from syclten._dask.entry import as_operand, holds_dask
from syclten._ops.label.operations import Labelling, check_room
from syclten._ops.label.planning import number_dtype
from syclten._ops.reduce import api as reductions
from syclten._ops.tally.operations import MOST, Bounds, Firsts, Groups, Sorting, Unravelling
from syclten._public import exported
from syclten._scipy import filter_arguments as read
from syclten._scipy.binary_morphology import structure_or_cross
from syclten._scipy.regions import Regions, on_host, stored
from syclten._scipy.resampling import resample

MOST_SLOTS = 2**27  # or four for each element


@exported
def label(input: Any, structure: Any = None, output: Any = None) -> Any:
    """Numbers the connected objects from 1, in C order of their first elements.

    Parameters
    ----------
    input : array_like
        All but 0 belongs to an object.
    structure : array_like, optional
        Of side 3, and symmetric about its centre: which neighbours touch. By default, faces do.
    output : array or dtype, optional
        By default int32, or int64 for an input of about 2**31 elements or more.

    Returns
    -------
    labels : array
        Left out if `output` is an array.
    count : int
        The call waits for it. For a Dask array it is a 0-d Dask array.

    Examples
    --------
    >>> ndimage.label([1, 1, 0, 3, 0, 1])
    (array([1, 1, 0, 2, 0, 3], dtype=int32), 3)
    """
    input = stored(input, "input")
    read.check_real(input, "input")
    links = structure_or_cross(structure, input.ndim, None, "structure")
    if links.ndim != input.ndim:
        raise RuntimeError(f"structure.ndim is {links.ndim}, but input.ndim is {input.ndim}")
    if set(links.shape) - {3}:
        raise ValueError(f"structure must have sides of 3, not shape {links.shape}")
    if (links != np.flip(links)).any():
        raise ValueError("structure must be symmetric about its centre")
    if (
        getattr(output, "shape", None) != input.shape
        and read.is_array(output)
        and hasattr(output, "shape")
    ):
        raise ValueError(f"output has shape {output.shape}, but input has shape {input.shape}")
    dtype = number_dtype(math.prod(input.shape))
    dtype = dtype if output is None else read.result_dtype(output, input, False, False)
    if dtype.kind == "c":
        raise TypeError(f"output cannot be {dtype}, as labels are real")
    out = output if read.is_array(output) else None
    if holds_dask(input):
        return _label_blocks(input, links, dtype, out)
    labels, count = _labelled(links, dtype, out, input)
    return (labels, count) if out is None else count


def _labelled(
    links: np.ndarray[Any, Any], dtype: Any, out: Array, input: Array
) -> tuple[Array, int]:
    call = begin(None if out is None else Outs([out, None]), input=input, structure=links)
    labels, count = call.run_all(Labelling(links.tobytes(), call.narrowed(np.dtype(dtype))))
    return labels, int(count) if input.size else 0


def _label_blocks(input: Array, links: np.ndarray[Any, Any], dtype: Any, out: Array) -> Any:
    with importing:
        from syclten._dask.calls import ChunkedCall, no_output
        from syclten._dask.components import Labeller, label_blocks
    if out is not None:
        raise no_output("output")
    if not input.ndim or not input.size:
        return input.astype(bool).astype(dtype), input.astype(bool).sum()
    own = number_dtype(math.prod(max(sizes) + 2 for sizes in input.chunks))
    labeller = Labeller(
        functools.partial(_labelled, links, own, None),
        functools.partial(_firsts, input.shape),
        _looked_up,
        functools.partial(check_room, dtype=dtype),
        dtype,
    )
    return label_blocks(ChunkedCall(False, {"input": as_operand(input)}).operands[0], labeller)


def _looked_up(table: np.ndarray[Any, Any], labels: Array) -> Array:
    return resample(table, None, labels.shape, None, 0, "nearest", 0, False, labels[None])


def _firsts(whole: Shape, labels: Array, count: int, start: Shape) -> np.ndarray[Any, Any]:
    keys = np.arange(1, max(1, count) + 1)
    call = begin(None, values=labels, labels=labels, index=keys[:1], given=keys)
    return on_host(call.run(Firsts(Groups("range", len(keys), 1), whole, start)))[:count]


@exported
def find_objects(input: Any, max_label: int = 0) -> list[tuple[slice, ...] | None]:
    """The smallest box around each label from 1 up, or None where it is absent.

    Parameters
    ----------
    input : array_like of ints
        The labels.
    max_label : int, optional
        The last to look for. By default, the greatest.

    Examples
    --------
    >>> ndimage.find_objects([[1, 1, 0], [0, 3, 3]])
    [(slice(0, 1, None), slice(0, 2, None)), None, (slice(1, 2, None), slice(1, 3, None))]
    """
    input = stored(input, "input")
    read.check_real(input, "input")
    if read.number(max_label, "max_label") < 1:
        max_label = on_host(reductions.max(as_operand(input))).item()
    count = max(0, read.integer(max_label, "max_label, or the greatest label,"))
    regions = _in_range(input, 1, count)
    if not count or not input.ndim:
        return [() if on_host(input) == n + 1 else None for n in range(count)]
    table = on_host(*regions.tally(Bounds))
    pairs = zip(table.T[::2].tolist(), (-table.T[1::2]).tolist(), strict=True)
    boxes = zip(*(map(slice, starts, stops) for starts, stops in pairs), strict=True)
    return [None if box[0].start == MOST else box for box in boxes]


@exported
def value_indices(arr: Any, *, ignore_value: Any = None) -> dict[Any, tuple[Array, ...]]:
    """For each value, from the least up, what `numpy.nonzero` would give of its elements.

    Parameters
    ----------
    arr : array_like of ints
        Not a Dask array.
    ignore_value : int, optional
        One to leave out.

    Examples
    --------
    >>> ndimage.value_indices([5, 0, 5, 2], ignore_value=0)
    {np.int64(2): (array([3]),), np.int64(5): (array([0, 2]),)}
    """
    arr = stored(arr, "arr")
    if holds_dask(arr):
        raise TypeError("arr cannot be a Dask array, as the result is as large; compute() it")
    if arr.dtype.kind not in "iu":
        raise ValueError(f"arr must be of integers, not {arr.dtype}")
    if not arr.size:
        return {}
    ignored = None if ignore_value is None else int(arr.dtype.type(ignore_value))
    low, high = (int(pick(arr)) for pick in (reductions.min, reductions.max))
    low, high = (x + step * (x == ignored and low < high) for x, step in [(low, 1), (high, -1)])
    counts, positions = _in_range(arr, low, max(1, high - low + 1)).tally(Sorting)
    stops = on_host(counts)[:, 0].cumsum().tolist()
    columns = begin(None, positions=positions[: stops[-1]]).run_all(Unravelling(arr.shape))
    return {
        arr.dtype.type(low + slot): tuple(column[start:stop] for column in columns)
        for slot, (start, stop) in enumerate(itertools.pairwise([0, *stops]))
        if stop > start and low + slot != ignored
    }


def _in_range(labels: Array, low: int, count: int) -> Regions:
    if count > max(MOST_SLOTS, 4 * math.prod(labels.shape)):
        raise MemoryError(f"the labels span {count} values, too many to list; renumber them")
    regions = Regions(labels)
    regions.groups = Groups("range", count, low - 2**64 * (low > MOST))
    return regions
