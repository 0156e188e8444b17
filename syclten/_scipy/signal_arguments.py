"""Reads the arguments that scipy.signal's filters share, and raises its types of error."""

from types import ModuleType
from typing import Any

import numpy as np

from syclten._arrays.placement import is_on_host
from syclten._call.eager import begin
from syclten._core.buffers import Array
from syclten._core.dtypes import DType, narrowed
from syclten._core.forks import importing
from syclten._ops.operators import read_dtype
from syclten._scipy import filter_arguments as read

Host = np.ndarray[Any, Any]


def filter_design() -> ModuleType:
    """SciPy's, which takes most of a second to import."""
    with importing:
        import scipy.signal

    return scipy.signal


def samples(x: Any, axis: Any) -> tuple[Array, int]:
    (x,) = read.arrays(x=x)
    if not x.ndim:
        raise np.exceptions.AxisError("x must have at least one dimension")
    return x, read.one_axis(axis, x.ndim)


def on_host(coefficients: Any, name: str) -> Host:
    return read.inspected(read.arrays(**{name: coefficients})[0], name)


def vector(coefficients: Any, name: str) -> Host:
    values = np.atleast_1d(on_host(coefficients, name))
    if values.ndim != 1 or not values.size:
        raise ValueError(
            f"{name} must be a 1-D array that is not empty, not of shape {values.shape}"
        )
    return values


def floating(dtype: DType) -> DType:
    return read.native(dtype) if dtype.kind in "fc" else np.dtype(np.float64)


def result_dtype(natural: DType, requested: Any, *operands: Array) -> tuple[DType, DType]:
    """That of a result, and the widest of its kind, on the device of the operands."""
    dtype = natural if requested is None else read_dtype(requested)
    if requested is None and dtype.char not in "fdFD":
        raise NotImplementedError(
            f"the operands' common dtype is {dtype}; make one float32 or wider, or give dtype="
        )
    if dtype.char not in "fdFD" or not np.can_cast(natural, dtype, "same_kind"):
        wanted = "complex64 or complex128" if natural.kind == "c" else "float32, float64 or complex"
        raise TypeError(f"dtype must be {wanted}, not {dtype}")
    placed = {f"operand {i}": x for i, x in enumerate(operands) if not is_on_host(x)}
    has_float64 = begin(None, **placed).hardware.has_float64
    return narrowed(dtype, has_float64), narrowed(np.result_type(dtype, np.float64), has_float64)
