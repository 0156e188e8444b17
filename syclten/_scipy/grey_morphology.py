"""Builds grey morphology from minimum and maximum filters, in SciPy's dtypes."""

import functools
import math
from typing import Any, Literal, NamedTuple

import numpy as np

from syclten._call.recording import warn
from syclten._core.buffers import Array
from syclten._core.dtypes import DType
from syclten._core.launches import Scalar
from syclten._core.sources import Constant, Mapped, converted, mapped
from syclten._core.views import Source
from syclten._ops.morphology.bodies import RaisedExtreme
from syclten._ops.morphology.composite import FIRST, INPUT, SECOND, Composite, stand_in
from syclten._ops.morphology.specs import ABSENT
from syclten._ops.window.bodies import TapTable
from syclten._ops.window.cascades import Cascades, Pass
from syclten._ops.window.operation import Filtering
from syclten._scipy import filter_arguments as read
from syclten._scipy import filter_arithmetic as choose
from syclten._scipy import neighbourhoods
from syclten._scipy.filter_arithmetic import DOUBLE, Data
from syclten._scipy.filter_passes import settle, sliding_of
from syclten._scipy.filtering import Work, run
from syclten._scipy.neighbourhoods import Filter, Neighbourhood, Weights

Name = Literal["erosion", "dilation", "opening", "closing", "white", "black", "gradient", "laplace"]
"""The last four are the top-hats and the derivatives."""


class _Element(NamedTuple):
    """An erosion or a dilation."""

    filter: Filter
    heights: Weights | None = None
    """What is added to each tap, and NaN where there is none."""


def transform(
    name: Name,
    input: Any,
    size: Any,
    footprint: Any,
    structure: Any,
    output: Any,
    mode: Any,
    cval: Any,
    origin: Any,
    axes: Any,
) -> Array:
    if size is None and footprint is None and structure is None:
        raise ValueError("give a size, a footprint or a structure")
    if size is not None and footprint is not None:
        warn("size is ignored, as there is a footprint")
    (input,) = read.arrays(input=input)
    read.check_real(input, "input")
    footprint, structure = read.small(footprint, "footprint"), read.small(structure, "structure")
    if structure is not None:
        read.check_real(structure, "structure")
        footprint = np.ones(structure.shape) if footprint is None else footprint
        if footprint.shape != structure.shape:
            raise RuntimeError(
                f"structure has shape {structure.shape}, not footprint's {footprint.shape}"
            )
    if name in ("gradient", "laplace") and not read.is_array(output):
        output = None  # SciPy overlooks a dtype
    options = input.ndim, size, footprint, structure, mode, origin, axes
    erosion = None if name == "dilation" else _element(False, *options)
    dilation = None if name == "erosion" else _element(True, *options)
    return run(functools.partial(_settle, name, erosion, dilation), input, output, cval)


def _element(
    dilates: bool,
    rank: int,
    size: Any,
    footprint: Any,
    structure: Any,
    mode: Any,
    origin: Any,
    axes: Any,
) -> _Element:
    pick: Literal["minimum", "maximum"] = "maximum" if dilates else "minimum"
    count = len(read.filtered_axes(axes, rank))
    if dilates and (footprint is None or footprint.ndim == count):
        shape = read.per_axis(size, count, "size") if footprint is None else footprint.shape
        origin = read.mirrored_origins(origin, shape)
        footprint, structure = (x if x is None else np.flip(x) for x in (footprint, structure))
    if structure is None:
        return _Element(neighbourhoods.extreme(pick, rank, size, footprint, axes, mode, origin))
    sides = neighbourhoods.sides_of(rank, footprint.shape, axes, mode, origin, "structure")
    if not footprint.any():
        raise ValueError("footprint cannot be all zeros")
    if np.isnan(structure[footprint != 0]).any():
        raise ValueError("structure cannot hold NaN; leave taps out with a footprint")
    heights = np.where(footprint != 0, structure.astype(float) * (1 if dilates else -1), np.nan)
    filter = Filter(pick, ((Neighbourhood(sides, Weights.of(footprint != 0)),),))
    return _Element(filter, Weights.of(heights) if np.nan_to_num(heights).any() else None)


@functools.lru_cache(maxsize=256)
def _settle(name: Name, erosion: _Element, dilation: _Element, data: Data, cval: Any) -> Work:
    if name in ("erosion", "dilation"):
        return _filtering(erosion or dilation, data, cval)
    first, second = (erosion, dilation) if name in ("opening", "white") else (dilation, erosion)
    is_chained = name not in ("gradient", "laplace")
    # A height can leave any byte in a bool, and SciPy's second filter reads that.
    middle = data.working if is_chained and data.input.kind == "b" else data.input
    earlier = _filtering(first, data._replace(output=middle), cval)
    later = _filtering(second, data._replace(input=middle), cval)
    return _composite(earlier, later, is_chained, _formula(name, data))


def _composite(first: Work, second: Work, is_chained: bool, formula: Source | None) -> Work:
    assert formula is None or isinstance(formula, Mapped)
    both = Composite(first.operation, second.operation, len(first.tables), is_chained, formula)
    return Work(both, first.tables + second.tables)


def _formula(name: Name, data: Data) -> Source | None:
    def in_place(function: str, a: Source, b: Source) -> Source:
        """As a ufunc whose `out` is the output."""
        if name in ("white", "black") and a.dtype == b.dtype == bool:
            function = "bitwise_xor"
        if function == "subtract" and a.dtype == b.dtype == bool:
            raise TypeError("input cannot be bool, as there is no difference of bools; cast it")
        dtype = data.common(a.dtype, b.dtype)
        if not np.can_cast(dtype, data.output, "same_kind"):
            raise TypeError(f"output is {data.output}, which cannot take a difference in {dtype}")
        return converted(
            mapped(function, dtype, converted(a, dtype), converted(b, dtype)), data.output
        )

    x, first = stand_in(INPUT, data.input), stand_in(FIRST, data.input)
    second = stand_in(SECOND, data.output)
    if name == "laplace":
        return in_place("subtract", in_place("subtract", in_place("add", first, second), x), x)
    operands = {"white": (x, second), "black": (second, x), "gradient": (first, second)}
    return in_place("subtract", *operands[name]) if name in operands else None


def _filtering(element: _Element, data: Data, cval: Any) -> Work:
    """SciPy adds the first tap's height in float64, and all the others in the input's dtype."""
    if element.heights is None:
        cascades, table = settle(element.filter, data, cval)
        return Work(Filtering(cascades), () if table is None else (table,))
    heights = element.heights.values
    at, kind = int(np.isnan(heights).argmin()), data.input.kind
    with np.errstate(over="ignore"):
        is_narrow = kind == "f" and data.input == data.output
        is_narrow = is_narrow and heights[at].astype(data.input) == heights[at]
    is_exact = data.input.itemsize == 8 and (kind == "f" or heights[at] % 1 == 0)
    if is_narrow or is_exact or not heights[at]:
        return _raised(element.filter, heights, data, cval)

    is_first, own = np.arange(heights.size) == at, data._replace(output=data.working)
    lone = _filtering(_Element(element.filter.with_weights(Weights.of(is_first))), own, cval)
    others, double = np.where(is_first, np.nan, heights), data.common(DOUBLE)
    height = Constant(double, Scalar.of(heights[at], double))
    value = mapped("add", double, converted(stand_in(FIRST, own.output), double), height)
    if not np.isnan(others).all():
        rest = converted(stand_in(SECOND, own.output), double)
        value = mapped(element.filter.kind, double, value, rest)
    result = converted(converted(value, data.handed_on), data.output)
    return _composite(lone, _raised(element.filter, others, own, cval), False, result)


def _raised(filter: Filter, heights: np.ndarray[Any, Any], data: Data, cval: Any) -> Work:
    ((neighbourhood,),), pick = filter.cascades, filter.pick
    assert pick
    arithmetic = choose.extreme(pick, neighbourhood, data, data.input, cval)
    body = RaisedExtreme(pick, arithmetic.precision, TapTable.packed(neighbourhood.shape, 0))
    with np.errstate(over="ignore"):
        raising = Pass(sliding_of(neighbourhood.sides, arithmetic, data), body)
        table = _table(heights, arithmetic.precision)
    cascades = Cascades(((raising,),), "sum", data.handed_on, data.output, commute=False)
    return Work(Filtering(cascades), (table,))


def _table(heights: np.ndarray[Any, Any], precision: DType) -> np.ndarray[Any, Any]:
    if precision.kind == "f":
        return heights.astype(precision)
    largest = math.nextafter(2.0**63, 0)
    return np.nan_to_num(heights.clip(-largest, largest), nan=ABSENT).astype(np.int64)
