"""`mean`, `var` and `std`."""

import numbers
from typing import Any

import numpy as np

from syclten._call.operands import Operand
from syclten._call.recording import warn
from syclten._core.buffers import Array
from syclten._core.dtypes import DType, working
from syclten._ops.lines.specs import Algebra
from syclten._ops.operators import numpy_dtype, read_identity
from syclten._ops.reduce.arguments import Axes, Request, request
from syclten._ops.reduce.statistics import CentredSpread, MaskedMean, Mean, Spread

DOUBLE = np.dtype(np.float64)


def mean(
    a: Operand,
    axis: Axes = None,
    dtype: Any = None,
    out: Array | None = None,
    keepdims: bool = False,
    *,
    where: Operand = True,
) -> Array:
    """The average, as `numpy.mean`.

    Examples
    --------
    >>> syclten.mean([[1, 2], [3, 4]], axis=0)
    array([2., 3.])
    """
    work = request({"a": a}, axis, out, keepdims, where)
    if dtype is None and work.values.dtype.kind in "biu":
        dtype = DOUBLE
    result = work.call.narrowed(numpy_dtype("add", work.values.dtype, dtype, out))
    if not work.size:
        warn("Mean of empty slice.", RuntimeWarning)
    wide = work.call.narrowed(DOUBLE)
    if work.is_masked:
        return work.run(MaskedMean.of(result, wide))
    algebra, identity = Algebra("add", working(result)), read_identity("add", None, result)
    quotient = working(result) if result.kind in "fc" else wide
    return work.run(Mean(algebra, identity, result, count=work.size, quotient=quotient))


def var(
    a: Operand,
    axis: Axes = None,
    dtype: Any = None,
    out: Array | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: Operand = True,
    mean: Operand = None,
    correction: float | None = None,
) -> Array:
    """The variance, as `numpy.var`. It reads the data once, and an offset costs it no digits.

    Parameters
    ----------
    a, axis, out, keepdims, where
        As in `reduce`.
    dtype : dtype, optional
        Of the result, which must be floating-point. The arithmetic is in float64 whatever it is.
    ddof, correction : number
        Two names for what is taken from the count before it divides the squared deviations.
    mean : array_like, optional
        Take the deviations from this. It broadcasts to `a`.

    Examples
    --------
    >>> syclten.var([[1, 2], [3, 7]], axis=1)
    array([0.25, 4.  ])
    >>> syclten.var(np.float32([1, 2, 3]) + 2**23, ddof=1)
    np.float32(1.0)
    """
    work = request({"a": a}, axis, out, keepdims, where, **({} if mean is None else {"mean": mean}))
    return _spread(work, dtype, _read_ddof(ddof, correction), centred=mean is not None, root=False)


def std(
    a: Operand,
    axis: Axes = None,
    dtype: Any = None,
    out: Array | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: Operand = True,
    mean: Operand = None,
    correction: float | None = None,
) -> Array:
    """The standard deviation, as `numpy.std`.

    Parameters
    ----------
    a, axis, dtype, out, ddof, keepdims, where, mean, correction
        As in `var`.

    Examples
    --------
    >>> syclten.std([[1, 2], [3, 7]], axis=1)
    array([0.5, 2. ])
    """
    work = request({"a": a}, axis, out, keepdims, where, **({} if mean is None else {"mean": mean}))
    return _spread(work, dtype, _read_ddof(ddof, correction), centred=mean is not None, root=True)


def _read_ddof(ddof: Any, correction: Any) -> float:
    if correction is not None and ddof != 0:
        raise ValueError("ddof and correction mean the same, and cannot both be given")
    name, value = ("ddof", ddof) if correction is None else ("correction", correction)
    if not isinstance(value, numbers.Real | np.bool_):
        raise TypeError(f"{name} must be a real number, not {value!r}")
    return float(value)


def _spread(work: Request, dtype: Any, ddof: float, centred: bool, root: bool) -> Array:
    values = np.result_type(*(view.dtype for view in work.call.inputs[: 1 + centred]))
    result = work.call.narrowed(_spread_dtype(values, dtype, work.call.out))
    if ddof >= work.size:
        warn("Degrees of freedom <= 0 for slice", RuntimeWarning)
    statistic = CentredSpread if centred else Spread
    return work.run(statistic.of(values, work.call.narrowed(DOUBLE), result, ddof, root))


def _spread_dtype(values: DType, dtype: Any, out: Any) -> DType:
    real = np.finfo(values).dtype if values.kind in "fc" else DOUBLE
    result = numpy_dtype("add", real, dtype, out)
    if result.kind not in "fc":
        raise TypeError(f"dtype must be floating-point for a variance, not {result}")
    return result
