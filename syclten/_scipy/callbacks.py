"""Runs the filters that take a function of the user's: compiled, or called on whole arrays."""

import functools
import types
from collections.abc import Callable, Sequence
from typing import Any, cast

import numpy as np

from syclten._call.call import Deferred
from syclten._call.eager import EagerCall, begin
from syclten._call.launching import allocate
from syclten._core.buffers import Array
from syclten._core.dtypes import DType
from syclten._core.launches import Scalar
from syclten._core.operations import Result
from syclten._core.sources import converted, mapped
from syclten._core.user_functions import UserFunction
from syclten._core.views import Source
from syclten._dask.entry import as_operand
from syclten._ops.copy.operation import Copy, Evaluation
from syclten._ops.operators import by_position, read_function
from syclten._ops.stencil.operation import Stencil
from syclten._ops.stencil.planning import Side, Stencilling
from syclten._ops.stencil.specs import Recipe
from syclten._scipy import filter_arguments as read
from syclten._scipy import neighbourhoods

MOST_VALUES = 1024  # each has its own instructions
_VALUES = object()  # their place among a function's arguments


def filter_values(
    input: Any, function: UserFunction, size: Any, footprint: Any, output: Any, *options: Any
) -> Array:
    mode, cval, origin, axes = options
    input, footprint = read.with_footprint(input, size, footprint)
    read.check_real(input, "input")
    if footprint is None:
        sizes = read.per_axis(size, len(read.filtered_axes(axes, input.ndim)), "size")
        present = np.broadcast_to(True, [read.integer(n, "size") for n in sizes])
    else:
        present = np.asarray(read.inspected(footprint, "footprint") != 0)
    sides = neighbourhoods.sides_of(input.ndim, present.shape, axes, mode, origin, "footprint")
    count = present.size if footprint is None else np.count_nonzero(present)
    if not 0 < count <= MOST_VALUES:
        raise ValueError(
            f"generic_filter takes 1 to {MOST_VALUES} values, not {count}; for more, use "
            "vectorized_filter, or loop in syclten.stencil"
        )
    dtype = read.result_dtype(output, input, is_complex=False, promotes=False)
    call = begin(output if read.is_array(output) else None, input=input)
    double = call.narrowed(np.dtype(np.float64))
    offsets = (np.argwhere(present) - [side.before for side in sides]).tolist()
    work = Stencilling(
        Recipe(function, (double,), footprint=tuple(map(tuple, offsets))),
        tuple(Side(x.axis, x.before, x.taps - 1 - x.before, x.boundary) for x in sides),
        (Scalar.of(float(read.number(cval, "cval")), double),),
        (call.narrowed(dtype),),
    )
    return call.run(Stencil(work))


def of_values(function: Any, extra_arguments: Any, extra_keywords: Any) -> UserFunction:
    """The function with all its further arguments."""
    if not callable(function):
        raise RuntimeError(f"function must be callable, not {function!r}")
    if not isinstance(extra_arguments, tuple):
        raise RuntimeError(f"extra_arguments must be a tuple, not {extra_arguments!r}")
    partial = functools.partial(function, **extra_keywords or {})
    function, given = partial.func, (*partial.args, _VALUES, *extra_arguments)
    if isinstance(function, types.FunctionType):
        function, given = by_position(function, given, partial.keywords, "function")
    elif set(partial.keywords) <= {"q"} and isinstance(
        function, types.BuiltinFunctionType | type(np.sum)
    ):
        given += tuple(partial.keywords.values())
        if function.__name__.endswith(("quantile", "percentile")):
            cast(Any, function)([0], *given[1:])  # which checks q
    else:
        raise TypeError(
            "function must be a plain Python function, or one of NumPy's without keywords, as it "
            f"is compiled; {function!r} is not. vectorized_filter takes any"
        )
    listed: Any = functools.reduce(_followed_by, given, lambda values: ())
    return read_function(lambda values: function(*listed(values)), 1, "function")


def _followed_by(earlier: Callable[[Any], Any], argument: Any) -> Callable[[Any], Any]:
    """What lists one more argument. A kernel has no lists, and captures an array as a tuple."""
    if argument is _VALUES:
        return lambda values: earlier(values) + (values,)  # noqa: RUF005
    if not isinstance(argument, list) and getattr(argument, "ndim", 0) < 1:
        return lambda values: earlier(values) + (argument,)  # noqa: RUF005
    vector = read.small(argument, "each extra argument")
    if vector.ndim > 1 or not 0 < vector.size <= MOST_VALUES:
        raise ValueError(
            f"an extra argument must be a number or a short vector, not {vector.shape}"
        )
    numbers = tuple(vector)
    return lambda values: earlier(values) + (np.ravel(numbers),)  # noqa: RUF005


def combine_derivatives(
    formula: Callable[..., Source],
    input: Any,
    derivative: Callable[[Array, int, Any, Any], Array],
    output: Any,
    mode: Any,
    axes: Any,
) -> Array:
    (operand,) = read.arrays(input=as_operand(input))
    dtype = read.result_dtype(output, operand, operand.dtype.kind == "c", promotes=False)
    axes, out = read.filtered_axes(axes, operand.ndim), output if read.is_array(output) else None
    call = begin(out, input=operand)
    dtype = call.narrowed(dtype)
    if not axes:
        return call.run(Copy(dtype), "unsafe")

    terms, input = dict[str, Array](), input if isinstance(operand, Deferred) else operand
    for axis, its_mode in zip(axes, read.per_axis(mode, len(axes), "mode"), strict=True):
        if isinstance(call, EagerCall) and not terms:  # SciPy's first call gets an array to fill
            term = allocate(call.placement, Result.in_c_order(operand.shape, dtype)).array
            derivative(input, axis, term, its_mode)
        else:
            term = derivative(input, axis, dtype, its_mode)
        if getattr(term, "shape", None) != operand.shape:
            raise ValueError(f"the derivative must return an array of shape {operand.shape}")
        terms[f"the derivative along axis {axis}"] = as_operand(term)
    return begin(out, **terms).run(Evaluation(formula, dtype))


def total(dtype: DType, *terms: Source) -> Source:
    return functools.reduce(
        functools.partial(mapped, "add", dtype), (converted(term, dtype) for term in terms)
    )


def magnitude(dtype: DType, *terms: Source) -> Source:
    factors: Sequence[Source] = [converted(term, dtype) for term in terms]
    squares = total(dtype, *(mapped("multiply", dtype, x, x) for x in factors))
    return mapped("sqrt", dtype, squares)
