"""Multiplies a spectrum by a filter's, which is made from a short table for each axis."""

import functools
import itertools
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.fft import fftfreq

from syclten._call.eager import begin
from syclten._core.buffers import Array
from syclten._core.dtypes import DType
from syclten._core.forks import importing
from syclten._core.sources import converted, filled_like, mapped, with_number
from syclten._core.views import Source
from syclten._ops.copy.operation import Evaluation
from syclten._scipy import filter_arguments as read

Table = np.ndarray[Any, Any]

FAR, FAR_TERMS = 25.0, 14  # from there on, Bessel's function is that much of its asymptotic series
DEGREE = 27  # of the polynomial that it is before


def multiply(
    input: Any,
    name: str,
    lengths: Any,
    n: Any,
    axis: Any,
    output: Any,
    table: Callable[[Table], Table],
    formula: Callable[..., Source],
) -> Array:
    """`table` takes each frequency along an axis, in cycles for its entry of `lengths`."""
    (input,) = read.arrays(input=input)
    dtype = _result_dtype(input, output, is_complex=name == "shift")
    axis, n, tables = read.one_axis(axis, input.ndim), read.integer(n, "n"), {}
    for i, length in enumerate(read.per_axis(lengths, input.ndim, name)):
        count = input.shape[i]
        if i == axis and n >= 0:
            frequencies = np.arange(count) / max(n, 1)
        else:
            frequencies = fftfreq(count) if count else np.zeros(0)
        values = table(frequencies * float(read.number(length, name)))
        tables[f"table {i}"] = values.reshape(count, *[1] * (input.ndim - 1 - i))
    call = begin(output if read.is_array(output) else None, input=input, **tables)
    return call.run(Evaluation(formula, call.narrowed(dtype)))


def _result_dtype(input: Array, output: Any, is_complex: bool) -> DType:
    own, is_complex = read.native(input.dtype), is_complex or input.dtype.kind == "c"
    allowed = ["c8", "c16"] + ["f4", "f8"] * (not is_complex)
    if output is None:
        return own if own in allowed else np.dtype("c16" if is_complex else "f8")
    dtype = read.result_dtype(output, input, is_complex, promotes=False)
    if dtype not in allowed:
        raise RuntimeError(f"output must be float32, float64, complex64 or complex128, not {dtype}")
    return dtype


def _folded(name: str, tables: tuple[Source, ...]) -> Source:
    return functools.reduce(functools.partial(mapped, name, tables[0].dtype), tables)


def product(dtype: DType, spectrum: Source, *tables: Source) -> Source:
    factor = _folded("multiply", tables)
    precise = np.result_type(spectrum.dtype, factor.dtype)
    return mapped("multiply", precise, converted(spectrum, precise), factor)


def ellipsoid(dtype: DType, spectrum: Source, *squares: Source) -> Source:
    """The tables hold squared angles. A line, a disc and a ball each have their own transform."""
    square = _folded("add", squares)
    radius = mapped("sqrt", square.dtype, square)
    shape = (_line, _disc, _ball)[len(squares) - 1]
    return product(dtype, spectrum, shape(square, radius, _of("sin", radius), _of("cos", radius)))


def _of(name: str, first: Source, *others: Source | float) -> Source:
    rest = (filled_like(first, x) if isinstance(x, int | float) else x for x in others)
    return mapped(name, first.dtype, first, *rest)


def _below(r: Source, limit: float, near: Source, far: Source) -> Source:
    return mapped("where", r.dtype, with_number("less", r, limit, np.dtype(bool)), near, far)


def _polynomial(x: Source, coefficients: Sequence[float]) -> Source:
    """From the constant term up."""
    total: Source = filled_like(x, coefficients[-1])
    for coefficient in coefficients[-2::-1]:
        total = _of("add", _of("multiply", total, x), coefficient)
    return total


def _line(square: Source, r: Source, sine: Source, cosine: Source) -> Source:
    return _below(r, 1e-20, filled_like(r, 1), _of("divide", sine, r))


def _ball(square: Source, r: Source, sine: Source, cosine: Source) -> Source:
    """Near 0 the difference would cancel."""
    near = _polynomial(
        square, [(-1) ** k * 6 * (k + 1) / math.factorial(2 * k + 3) for k in range(7)]
    )
    difference = _of("subtract", _of("divide", sine, r), cosine)
    return _below(r, 0.4, near, _of("divide", _of("multiply", difference, 3), square))


def _disc(square: Source, r: Source, sine: Source, cosine: Source) -> Source:
    """2 J1(r) / r: near by Chebyshev's series, and far by Hankel's."""
    twice, (first, *series) = _polynomial(square, [-2, 4 / FAR**2]), _chebyshev_series()
    later: Source = filled_like(r, 0)
    total = later
    for coefficient in reversed(series):
        step = _of("subtract", _of("multiply", twice, total), later)
        later, total = total, _of("add", step, coefficient)
    half = _of("multiply", _of("multiply", twice, total), 0.5)
    near = _below(r, 1e-8, filled_like(r, 1), _of("add", _of("subtract", half, later), first))

    factors = ((4 - (2 * k - 1) ** 2) / (8 * k) * (1 if k % 2 else -1) for k in range(1, FAR_TERMS))
    terms = list(itertools.accumulate(factors, operator.mul, initial=2 / math.sqrt(math.pi)))
    even, odd = (_polynomial(_of("reciprocal", square), terms[k::2]) for k in (0, 1))
    even = _of("multiply", even, _of("subtract", sine, cosine))
    odd = _of("multiply", _of("divide", odd, r), _of("add", sine, cosine))
    return _below(
        r, FAR, near, _of("divide", _of("add", even, odd), _of("multiply", r, _of("sqrt", r)))
    )


@functools.cache
def _chebyshev_series() -> list[float]:
    """In the squared radius. It comes from the power series in fractions, as those terms cancel."""
    with importing:
        from fractions import Fraction  # here, as these two imports take some milliseconds

        from numpy.polynomial.chebyshev import chebadd, chebmulx
    series, scale = np.array([Fraction(0)]), Fraction(FAR) ** 2 / 8
    for k in range(2 * DEGREE, 0, -1):  # Horner's rule, in (r / 2)**2 = scale * (1 + x)
        series = -chebadd(series, chebmulx(series)) * scale / (k * (k + 1))
        series[0] += 1
    return list(map(float, series[: DEGREE + 1]))
