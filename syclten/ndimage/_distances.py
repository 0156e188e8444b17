"""The distance from each element to the nearest zero."""

from dataclasses import replace
from typing import Any

import numpy as np

from syclten._call.call import Outs
from syclten._call.eager import begin
from syclten._call.operands import Operand
from syclten._core.dtypes import DType
from syclten._dask.entry import as_operand, is_chunked
from syclten._ops.distance.operation import INT32, LONGEST, Distances
from syclten._ops.distance.specs import Metric
from syclten._public import public
from syclten._scipy import filter_arguments as read
from syclten._scipy.binary_morphology import connectivity
from syclten._scipy.filter_arguments import Floats
from syclten._scipy.filter_arithmetic import DOUBLE

CHAMFERS: dict[str, Metric] = {
    "taxicab": "taxicab",
    "cityblock": "taxicab",
    "manhattan": "taxicab",
    "chessboard": "chessboard",
}


@public
def distance_transform_edt(
    input: Operand,
    sampling: Floats | None = None,
    return_distances: bool = True,
    return_indices: bool = False,
    distances: Any = None,
    indices: Any = None,
) -> Any:
    """The exact Euclidean distance to the nearest zero; infinity if there is none.

    Parameters
    ----------
    input : array_like
        Zeros are the background.
    sampling : float or sequence of floats, optional
        The distance between elements along each axis.
    return_distances, return_indices : bool
        Which results to compute. Of zeros that are equally near, the indices are those of any one,
        and -1 if there is none. A Dask array has only distances.
    distances : array of float64, optional
        A place for them, of the input's shape.
    indices : array of int32, optional
        A place for them, with a first axis that counts the input's.

    Returns
    -------
    array, tuple of two, or None
        Those results for which no place was given.

    Examples
    --------
    >>> ndimage.distance_transform_edt([[0, 1], [1, 1]], sampling=(3, 4))
    array([[0., 4.],
           [3., 5.]])
    """
    (input,) = read.arrays(input=input)
    wanted = (return_distances, distances), (return_indices, indices)
    if not input.ndim and not is_chunked(input):
        input = input.reshape(1)  # as SciPy does
    return _transform(input, "euclidean", sampling, DOUBLE, *wanted)


@public
def distance_transform_cdt(
    input: Operand,
    metric: Any = "chessboard",
    return_distances: bool = True,
    return_indices: bool = False,
    distances: Any = None,
    indices: Any = None,
) -> Any:
    """The number of steps to the nearest zero, as int32; -1 if there is none.

    Parameters
    ----------
    metric : {"chessboard", "taxicab", "cityblock", "manhattan"} or array_like
        Whether a step may be diagonal. A structure of side 3 must be full, or a cross.
    input, return_distances, return_indices, distances, indices
        As in `distance_transform_edt`.

    Examples
    --------
    >>> ndimage.distance_transform_cdt([[0, 1], [1, 1]], "taxicab")
    array([[0, 1],
           [1, 2]], dtype=int32)
    """
    (input,) = read.arrays(input=input)
    if not isinstance(metric, str):
        steps, centre = read.small(metric, "metric") != 0, connectivity(input.ndim, 1) & False
        centre[(1,) * input.ndim] = True
        structures = {"taxicab": 1, "chessboard": input.ndim}.items()
        is_sized = steps.shape == centre.shape
        found = (
            name
            for name, n in structures
            if is_sized and (connectivity(input.ndim, n) == steps | centre).all()
        )
        metric = next(found, "this structure")
    if metric not in CHAMFERS:
        raise ValueError(
            f"metric must be {', '.join(CHAMFERS)}, a full box or a cross, not {metric}"
        )
    wanted = (return_distances, distances), (return_indices, indices)
    return _transform(input, CHAMFERS[metric], None, INT32, *wanted, ValueError)


@public
def distance_transform_bf(
    input: Operand,
    metric: str = "euclidean",
    sampling: Floats | None = None,
    return_distances: bool = True,
    return_indices: bool = False,
    distances: Any = None,
    indices: Any = None,
) -> Any:
    """The same as `distance_transform_edt`, or as `distance_transform_cdt` but in uint32.

    Parameters
    ----------
    metric : {"euclidean", "chessboard", "taxicab", "cityblock", "manhattan"}
        Only the first heeds `sampling`.
    input, sampling, return_distances, return_indices, distances, indices
        As in `distance_transform_edt`.

    Examples
    --------
    >>> ndimage.distance_transform_bf([0, 1, 1], "chessboard")
    array([0, 1, 2], dtype=uint32)
    """
    (input,), metric = read.arrays(input=input), metric.lower()
    wanted = (return_distances, distances), (return_indices, indices)
    if metric == "euclidean":
        return _transform(input, "euclidean", sampling, DOUBLE, *wanted)
    if metric not in CHAMFERS:
        raise RuntimeError(
            f"metric must be euclidean or one of {', '.join(CHAMFERS)}, not {metric!r}"
        )
    return _transform(input, CHAMFERS[metric], None, np.dtype(np.uint32), *wanted)


def _transform(
    input: Any,
    metric: Metric,
    sampling: Any,
    dtype: DType,
    distances: tuple[bool, Any],
    indices: tuple[bool, Any],
    error: type[Exception] = RuntimeError,
) -> Any:
    """`distances` and `indices` say whether they are wanted, and any place for them."""
    shape, rank = input.shape, input.ndim
    if not rank or max(shape) >= LONGEST:
        raise ValueError(f"input needs one axis or more, each shorter than 2**29, not {shape}")
    spacings = read.per_axis(1 if sampling is None else sampling, rank, "sampling")
    steps = tuple(abs(float(read.number(step, "sampling"))) for step in spacings)
    if not all(1e-100 < step < 1e100 for step in steps):
        raise ValueError(f"sampling must be finite and not 0, but it is {sampling}")
    call = begin(None, input=input)
    dtype, outs = call.narrowed(dtype), []
    for name, (is_wanted, out), layout in [
        ("distances", distances, (shape, dtype)),
        ("indices", indices, ((rank, *shape), INT32)),
    ]:
        if out is not None and not is_wanted:
            raise RuntimeError(f"{name} is given, so return_{name} must be true")
        if out is not None and (getattr(out, "shape", None), getattr(out, "dtype", None)) != layout:
            raise error(f"{name} must be an array of shape {layout[0]} and dtype {layout[1]}")
        outs += [out] * bool(is_wanted)
    if not outs:
        raise RuntimeError("return_distances and return_indices cannot both be false")

    has_distances, has_indices = bool(distances[0]), bool(indices[0])
    cost = dtype if metric == "euclidean" else INT32
    axes = tuple(range(rank))
    operation = Distances(metric, steps, cost, dtype if has_distances else None, has_indices, axes)
    if is_chunked(input) and has_indices:
        raise TypeError("a Dask array has no return_indices; call its compute() first")
    for axis in axes[:-1] if is_chunked(input) else ():  # so that no chunk needs two axes whole
        input = as_operand(
            begin(None, input=input).run(replace(operation, axes=(axis,), ends=False))
        )
        operation = replace(operation, axes=axes[-1:], begins=False)
    if any(out is not None for out in outs) or not operation.begins:
        call = begin(Outs(outs) if any(out is not None for out in outs) else None, input=input)
    new = tuple(x for x, out in zip(call.run_all(operation), outs, strict=True) if out is None)
    return new if len(new) == 2 else next(iter(new), None)
