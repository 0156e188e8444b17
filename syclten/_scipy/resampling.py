"""SciPy's modes, dtypes and prefilter, for all the functions that interpolate."""

from dataclasses import replace
from typing import Any

import numpy as np

from syclten._call.call import Call, Deferred
from syclten._call.eager import EagerCall, begin
from syclten._core.boundaries import CONSTANT, EDGE, REFLECT, SYMMETRIC, WRAP
from syclten._core.buffers import Array
from syclten._core.dtypes import DType
from syclten._core.views import Shape, View
from syclten._dask.entry import as_operand
from syclten._ops.copy.operation import Copy
from syclten._ops.resample import tuning
from syclten._ops.resample.grids import Edges, Stretch, Warp
from syclten._ops.resample.operation import Resampling
from syclten._ops.resample.planning import Place, Spline
from syclten._ops.resample.specs import CLAMPED, KEPT, LOST, MIRRORED, WRAPPED
from syclten._ops.resample.splines import SplineFilter, response
from syclten._scipy import filter_arguments as read
from syclten._scipy.filter_arithmetic import DOUBLE, SINGLE, Data
from syclten._scipy.filter_passes import settle
from syclten._scipy.neighbourhoods import Filter, Neighbourhood, Side, Weights

Grid = Warp | tuple[Stretch, ...] | None

EDGES = {
    "constant": Edges(LOST, 0, REFLECT),
    "grid-constant": Edges(KEPT, 0, CONSTANT),
    "nearest": Edges(KEPT, 0, EDGE),
    "mirror": Edges(MIRRORED, 0, REFLECT),
    "reflect": Edges(MIRRORED, 1, SYMMETRIC),
    "grid-mirror": Edges(MIRRORED, 1, SYMMETRIC),
    "wrap": Edges(WRAPPED, 0, REFLECT),
    "grid-wrap": Edges(WRAPPED, 1, WRAP),
}
# No recursion can start from these two boundaries, so SciPy pads with them and then mirrors.
PADDED, PAD = {CONSTANT: REFLECT, EDGE: SYMMETRIC}, 12
MOST_OUTPUTS = 2**56


def read_order(order: Any, least: int = 0) -> int:
    if not least <= read.number(order, "order") <= 5:
        raise RuntimeError(f"the spline's order must lie from {least} to 5, not {order}")
    return read.integer(order, "order")


def read_edges(mode: Any) -> Edges:
    read.boundary(mode)
    return EDGES[mode]


def _begin(input: Array, output: Any, shape: Shape, **others: Any) -> tuple[Call, DType]:
    is_complex = input.dtype.kind == "c"
    dtype = read.result_dtype(output, input, is_complex, promotes=True, shape=shape)
    if dtype.kind == "c" and not is_complex:
        raise RuntimeError(f"output cannot be {dtype}, as input is not complex")
    call = begin(output if read.is_array(output) else None, input=input, **others)
    return call, call.narrowed(dtype)


def spline_filter(input: Array, order: int, axes: Shape, output: Any, mode: Any) -> Array:
    call, dtype = _begin(input, output, input.shape)
    if order < 2:
        return call.run(Copy(dtype), "unsafe")
    taps = read_edges(mode).taps
    return call.run(SplineFilter(order, axes, PADDED.get(taps, taps), dtype))


def resample(
    input: Array,
    grid: Grid,
    shape: Shape,
    output: Any,
    order: int,
    mode: Any,
    cval: Any,
    prefilter: bool,
    coordinates: Array = None,
    stays_inside: bool = False,
) -> Array:
    """A grid that `stays_inside` may still be rounded to just past the last element."""
    if min(shape) < 0:
        raise ValueError(f"the result cannot have a negative length, as in {shape}")
    if np.prod(shape, dtype=object) > MOST_OUTPUTS:
        raise MemoryError(f"there is no room for a result of shape {shape}")
    edges, cval = read_edges(mode), read.number(cval, "cval")
    if np.iscomplexobj(cval) and input.dtype.kind != "c":
        raise TypeError(f"cval cannot be complex, as input is not: {cval!r}")
    others = {} if coordinates is None else {"coordinates": coordinates}
    call, dtype = _begin(input, output, shape, **others)
    if stays_inside and mode in ("constant", "wrap"):
        edges = edges._replace(kind=CLAMPED)
    if grid and (prefilter or order < 2):
        grid = _without_still_axes(grid, input.shape, shape)
        order = 0 if _meets_elements(grid, input.shape, shape, order, edges) else order

    source, axes = call.inputs[0].dtype, _moving_axes(grid, input.ndim)
    working, lengths, pad, filter = (
        call.narrowed(_working(source, dtype, order)),
        input.shape,
        0,
        None,
    )
    if prefilter and order > 1 and 0 not in input.shape:
        kept = np.result_type(working, "c8") if source.kind == "c" else working
        pad, fill = PAD * (edges.taps in PADDED), complex(cval) if edges.taps == CONSTANT else None
        filter = SplineFilter(order, axes, PADDED.get(edges.taps, edges.taps), kept, pad, fill)
        lengths = filter.results(call.inputs)[0].shape
        if isinstance(input, Deferred):  # each has a pattern of its own
            input, filter = as_operand(begin(None, input=input).run(filter)), None
            call = begin(call.out, input=input, **others)
        elif axes and _suits_windows(call, dtype):
            filter, table = _by_windows(filter, call.inputs[0], dtype)
            call = begin(call.out, input=input, **others, table=table)
    spline, place = (
        Spline(order, edges, lengths, pad, working),
        Place((0,) * input.ndim, (0,) * len(shape)),
    )
    fill = cval.item() if isinstance(cval, np.generic) else cval
    return call.run(Resampling(grid, spline, fill, shape, dtype, place, filter))


def _suits_windows(call: Call, result: DType) -> bool:
    """Only a float32 result makes them short enough."""
    is_plain = isinstance(call, EagerCall) and call.hardware.has_float64 and result == SINGLE
    return is_plain and tuning.prefilters_by_windows(call.hardware, call.inputs[0].size)


def _by_windows(filter: SplineFilter, source: View, result: DType) -> tuple[SplineFilter, Any]:
    """With the table that it takes."""
    weights = response(filter.order, result)
    sides = (Side(axis, len(weights), len(weights) // 2, filter.boundary) for axis in filter.axes)
    lines = Filter("lines", (tuple(Neighbourhood((x,), Weights.of(weights)) for x in sides),))
    data = Data(len(source.shape), source.dtype, filter.dtype, complex_weights=False)
    windows, table = settle(lines, data, 0.0, packs=True)
    return replace(filter, windows=windows), table


def _working(source: DType, result: DType, order: int) -> DType:
    """float32 serves for bytes, and for itself where no terms cancel, as a higher spline's do."""
    source, result = (np.finfo(x).dtype if x.kind == "c" else x for x in (source, result))
    if order == 0 and source == result:
        return SINGLE if source == np.float16 else source
    is_byte = result.kind in "iu" and result.itemsize == 1
    is_narrow = is_byte or (result.kind == "f" and result.itemsize <= 4 and order < 2)
    return SINGLE if is_narrow and np.can_cast(source, SINGLE) else DOUBLE


def _moving_axes(grid: Grid, rank: int) -> Shape:
    if grid is None:
        return tuple(range(rank))
    return grid.axes if isinstance(grid, Warp) else tuple(stretch.axis for stretch in grid)


def _without_still_axes(grid: Warp | tuple[Stretch, ...], old: Shape, new: Shape) -> Grid:
    """A spline passes through its values, so an axis that does not change needs no work."""
    if not isinstance(grid, Warp):
        moving = (x for x in grid if x.step != 1 or x.at(0) != 0 or old[x.axis] != new[x.axis])
        return tuple(moving) or grid[-1:]
    if grid.axes != grid.terms:
        return grid
    matrix, still = np.array(grid.matrix), np.eye(len(grid.axes))
    moves = (matrix != still).any(0) | (matrix != still).any(1) | (np.array(grid.offset) != 0)
    moves |= [old[axis] != new[axis] for axis in grid.axes]
    kept = np.flatnonzero(moves).tolist() or [-1]
    axes, rows = tuple(grid.axes[i] for i in kept), matrix[np.ix_(kept, kept)].tolist()
    return Warp(axes, axes, tuple(map(tuple, rows)), tuple(grid.offset[i] for i in kept))


def _meets_elements(grid: Grid, old: Shape, new: Shape, order: int, edges: Edges) -> bool:
    """Whether every coordinate is whole, and where a padded spline has an element's own value."""
    assert grid
    warps = [grid] if isinstance(grid, Warp) else list(map(Warp.of, grid))
    for warp in warps:
        firsts = (
            offset + warp.lead * sum(row)
            for offset, row in zip(warp.offset, warp.matrix, strict=True)
        )
        if not all(float(x).is_integer() for row in (*warp.matrix, firsts) for x in row):
            return False
        if order > 1 and edges.taps in PADDED and 0 not in new:
            bounds = zip(warp.axes, warp.bounds(tuple(map(range, new))), strict=True)
            if any(max(-low, high + 1 - old[axis]) > PAD - order for axis, (low, high) in bounds):
                return False
    return True
