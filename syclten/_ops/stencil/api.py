"""`stencil`."""

import functools
import json
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from syclten._arrays.placement import is_on_host
from syclten._call.call import Call, Outs
from syclten._call.eager import begin
from syclten._call.operands import Operand
from syclten._compiler.process import Compiler
from syclten._core.dtypes import DType, check_supported
from syclten._core.launches import Launch, Scalar
from syclten._core.numbers import Number, keeping_numbers
from syclten._core.views import Shape
from syclten._ops import arguments
from syclten._ops.arguments import Ints
from syclten._ops.operators import read_dtype, read_function
from syclten._ops.stencil.operation import Stencil
from syclten._ops.stencil.planning import Side, Stencilling
from syclten._ops.stencil.specs import Recipe, Survey, SurveySpec

MOST_REACH = 2**24


def stencil(
    function: Callable[..., Any],
    /,
    *operands: Operand,
    axes: Ints | None = None,
    radius: Ints | None = None,
    boundary: str | Sequence[str] = "constant",
    fill_value: Any = 0,
    dtype: Any = None,
    out: Any = None,
) -> Any:
    """Compute each element by your own function of its neighbours.

    Parameters
    ----------
    function : function
        A plain Python function, as `scan` takes them. It returns a number, or a tuple of them.
    operands : array_like or scalar
        One for each of its parameters. The arrays broadcast together, and it reads each by offsets
        from the centre: ``u[-1, 0]`` is the element above. A scalar is passed as it is.
    axes : int or sequence of ints, optional
        Along which the offsets count. By default the last ones, as many as there are offsets.
    radius : int or sequence of ints, optional
        How far it reads, if it computes its offsets. One that goes farther is clipped.
    boundary : str or sequence of strs
        As in `convolve`: for all of `axes`, or for each.
    fill_value : scalar or tuple of scalars
        The constant past the edge: for all the arrays, or for each.
    dtype : dtype or tuple of dtypes, optional
        To which the results are cast. By default, those that the function returns.
    out : array or tuple of arrays, optional
        A writable view for each result. One that overlaps an operand costs a temporary.

    Returns
    -------
    array or tuple of arrays
        As the function returns its numbers.

    Examples
    --------
    >>> def slope(u, step):
    ...     return (u[1] - u[-1]) / (2 * step)
    >>> syclten.stencil(slope, [0.0, 1.0, 4.0, 9.0], 0.5, boundary="edge")
    array([1., 4., 8., 5.])
    """
    captured = read_function(function, len(operands), "function")
    windows, elements, numbers = _by_kind(operands)
    named = {f"operands[{i}]": operands[i] for i in windows + elements}
    call = begin(Outs(out) if isinstance(out, tuple) else out, **named)
    arrays, places = call.inputs[: len(windows)], windows + elements + numbers
    shape = arguments.broadcast_together(
        **{k: x.shape for k, x in zip(named, arrays, strict=False)}
    )
    recipe = Recipe(
        captured,
        tuple(x.dtype for x in arrays),
        tuple(x.dtype for x in call.inputs[len(windows) :]),
        tuple(_number(operands[i], f"operands[{i}]") for i in numbers),
        tuple(map(places.index, range(len(places)))),
    )
    if axes is not None:
        axes = arguments.normalized_axes(arguments.integers(axes, "axes"), len(shape), "axes")
    survey = _survey(
        call, SurveySpec(recipe, None if axes is None else len(axes), radius is not None)
    )
    sides = _sides(survey, len(shape), axes, radius, boundary)
    fills = tuple(
        Scalar.of(arguments.scalar(value, x.dtype, "fill_value", "its array's"), x.dtype)
        for value, x in zip(_each(fill_value, len(arrays), "fill_value"), arrays, strict=True)
    )
    dtypes = _result_dtypes(call, survey, dtype)
    _check_out(out, survey)
    results = call.run_all(Stencil(Stencilling(recipe, sides, fills, dtypes, survey.is_tuple)))
    return results if survey.is_tuple else results[0]


def _by_kind(operands: Sequence[Any]) -> tuple[list[int], list[int], list[int]]:
    """The positions of the arrays with axes, of those without on a device, and of the numbers."""
    windows, elements, numbers = list[int](), list[int](), list[int]()
    for position, x in enumerate(operands):
        if isinstance(x, int | float | complex) or getattr(x, "shape", None) == ():
            (numbers if is_on_host(x) else elements).append(position)
        else:
            windows.append(position)
    if not windows:
        raise ValueError("stencil needs an operand with at least one axis")
    return windows, elements, numbers


def _number(value: Any, name: str) -> Number:
    if isinstance(value, np.ndarray | np.generic):
        check_supported(value.dtype.newbyteorder("="), name)
        value = np.asarray(value)[()]
    elif isinstance(value, int) and not -(2**63) <= value < 2**63:
        raise OverflowError(f"{name} is {value}, which does not fit int64")
    return Number.of(value)


def _survey(call: Call, spec: SurveySpec) -> Survey:
    question = keeping_numbers(Launch(spec, 0, 1, ()), call.hardware.has_float64)
    return _answer(call.placement.engine.compiler, question._replace(arguments=()))


@functools.lru_cache(maxsize=256)
def _answer(compiler: Compiler, question: Launch) -> Survey:
    return Survey(*json.loads(compiler.binary(question).code))


def _sides(
    survey: Survey, rank: int, axes: Shape | None, radius: Any, boundary: Any
) -> tuple[Side, ...]:
    if axes is None:
        count = len(survey.offsets[0]) if survey.offsets else rank
        if count > rank:
            raise ValueError(f"function reads by {count} offsets, but there are only {rank} axes")
        axes = tuple(range(rank - count, rank))
    radii = _each(
        0 if radius is None else arguments.integers(radius, "radius"), len(axes), "radius"
    )
    if min(radii, default=0) < 0:
        raise ValueError(f"radius cannot be negative, but it is {radius}")
    boundaries, sides = arguments.boundaries(boundary, len(axes)), []
    for dimension, axis in enumerate(axes):
        reached = [-radii[dimension], radii[dimension], *(x[dimension] for x in survey.offsets)]
        if max(map(abs, reached)) > MOST_REACH:
            raise ValueError(f"a radius or an offset along axis {axis} is beyond 2**24")
        sides.append(Side(axis, -min(reached), max(reached), boundaries[dimension]))
    return tuple(sides)


def _each(value: Any, count: int, name: str) -> tuple[Any, ...]:
    values = tuple(value) if isinstance(value, tuple | list) else (value,) * count
    if len(values) != count:
        raise ValueError(f"{name} must be one value or {count} of them, not {len(values)}")
    return values


def _result_dtypes(call: Call, survey: Survey, dtype: Any) -> tuple[DType, ...]:
    pairs = zip(_each(dtype, len(survey.dtypes), "dtype"), survey.dtypes, strict=True)
    return tuple(call.narrowed(read_dtype(own if asked is None else asked)) for asked, own in pairs)


def _check_out(out: Any, survey: Survey) -> None:
    if out is None:
        return
    if not survey.is_tuple and isinstance(out, tuple):
        raise TypeError("out must be one array, as function returns one number")
    if survey.is_tuple and not (isinstance(out, tuple) and len(out) == len(survey.dtypes)):
        raise TypeError(f"out must be a tuple of {len(survey.dtypes)}, as function returns one")
