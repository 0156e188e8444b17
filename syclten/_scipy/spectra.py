"""Multiplies a spectrum by a filter's, which is made from a short table for each axis."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from syclten._call.eager import begin
from syclten._core.buffers import Array
from syclten._core.dtypes import DType
from syclten._core.sources import converted, mapped
from syclten._core.user_functions import UserFunction, capture
from syclten._core.views import Source
from syclten._ops.copy.operation import Evaluation
from syclten._scipy import filter_arguments as read

Table = np.ndarray[Any, Any]

FAR = 25.0  # from here on, Bessel's function is its asymptotic series to the last bit
DEGREE = 32  # of the polynomial that it is before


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
            frequencies = np.fft.fftfreq(count) if count else np.zeros(0)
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
    shape = [capture(_line), _disc(), capture(_ball)][len(squares) - 1]
    sine, cosine = (mapped(name, square.dtype, radius) for name in ("sin", "cos"))
    return product(dtype, spectrum, mapped(shape, square.dtype, radius, sine, cosine))


def _line(r: float, sine: float, cosine: float) -> float:
    return sine / r if r else 1.0


def _ball(r: float, sine: float, cosine: float) -> float:
    s = r * r
    if r < 0.1:  # where the difference would cancel
        return 1 - s / 10 * (1 - s / 28 * (1 - s / 54 * (1 - s / 88)))
    return 3 * (sine - r * cosine) / (s * r)


@functools.cache
def _disc() -> UserFunction:
    """2 J1(r) / r, the mean of cos(r x) over a disc: by Chebyshev's series, or Hankel's."""
    angles = np.arange(1, 64) * np.pi / 64

    def mean(x: Table) -> Any:
        radii = FAR * np.sqrt((x + 1) / 2)
        return np.cos(np.outer(radii, np.cos(angles))) @ np.sin(angles) ** 2 / 32

    series = tuple(np.polynomial.chebyshev.chebinterpolate(mean, DEGREE)[::-1].tolist())

    def disc(r: float, sine: float, cosine: float) -> float:
        if r < FAR:
            x, later, total = r * r * (2 / FAR**2) - 1, r * 0, r * 0
            for coefficient in series:
                later, total = total, 2 * x * total - later + coefficient
            return total - x * later
        even, odd, term = r * 0, r * 0, r * 0 + 1
        for k in range(1, 21, 2):
            even += term
            term *= (4 - (2 * k - 1) ** 2) / (8 * k * r)
            odd += term
            term *= ((2 * k + 1) ** 2 - 4) / (8 * (k + 1) * r)
        return 2 * (even * (sine - cosine) + odd * (sine + cosine)) / (r * math.sqrt(math.pi * r))

    return capture(disc)
