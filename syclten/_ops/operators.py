"""Reads the `op`, `identity` and `dtype` arguments."""

import functools
import inspect
import types
from typing import Any

import numpy as np

from syclten._core.dtypes import DType, check_supported, working
from syclten._core.launches import Scalar
from syclten._core.operators import NAMED, Operator, identity_of
from syclten._core.user_functions import UserFunction, capture
from syclten._ops import arguments


def read_operator(op: Any, name: str) -> Operator:
    spelled = op if isinstance(op, str) else ufunc_name(op)
    if spelled in NAMED:
        return spelled
    if spelled is not None:
        raise ValueError(f"{name} must be a function or one of {', '.join(NAMED)}, not {spelled!r}")
    return read_function(op, 2, name)


def read_function(function: Any, arity: int, name: str) -> UserFunction:
    if not isinstance(function, types.FunctionType):
        raise TypeError(f"{name} must be a ufunc or a plain Python function, not {function!r}")
    code, defaults = function.__code__, len(function.__defaults__ or ())
    variadic = code.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS)
    if variadic or code.co_kwonlyargcount or not 0 <= code.co_argcount - arity <= defaults:
        scalars = {1: "one scalar", 2: "two scalars"}.get(arity, f"{arity} scalars")
        raise TypeError(
            f"{name} must take {scalars}, by position, not {inspect.signature(function)}"
        )
    return capture(function)


def ufunc_name(op: Any) -> str | None:
    library = type(op).__module__.partition(".")[0]
    if library == "dpnp":
        return getattr(op, "name_", None)
    if library in ("numpy", "cupy") and type(op).__name__ == "ufunc":
        return op.__name__.removeprefix("cupy_")
    return None


def read_dtype(dtype: Any) -> Any:
    if dtype is None:
        return None
    dtype = np.dtype(dtype)
    check_supported(dtype, "dtype")
    return dtype


def accumulated(operator: Operator, source: DType, requested: DType | None) -> DType:
    """The dtype that the operator's `accumulate` gives."""
    if not isinstance(operator, str):
        return source if requested is None else requested
    return _accumulated(operator, source, None if requested is None else requested.str)


def numpy_dtype(name: str, source: DType, dtype: Any, out: Any) -> DType:
    """The dtype in which NumPy's own function computes: without `dtype`, `out` has a say."""
    if dtype is None and isinstance(getattr(out, "dtype", None), np.dtype):
        check_supported(out.dtype.newbyteorder("="), "out")
        source = np.result_type(source, out.dtype)
    return accumulated(name, source, read_dtype(dtype))


@functools.cache
def _accumulated(name: str, source: DType, requested: str | None) -> DType:
    try:
        empty = np.zeros(0, source if requested is None else requested)
        return getattr(np, name).accumulate(empty, dtype=requested).dtype
    except TypeError as error:
        raise TypeError(f"{name} is not defined for {np.dtype(requested or source)}") from error


def read_identity(operator: Operator, identity: Any, dtype: DType, shown: bool = True) -> Scalar:
    """Unless it is `shown` in the result, a sum's identity is -0.0, which keeps a zero's sign."""
    if isinstance(operator, str):
        if identity is not None:
            raise ValueError(f"identity goes with a function; {operator!r} has its own")
        return _named_identity(operator, dtype, shown)
    if identity is None:
        raise ValueError("a function needs identity=, the value that it leaves others unchanged by")
    return Scalar.of(arguments.scalar(identity, dtype, "identity"), working(dtype))


@functools.cache
def _named_identity(name: str, dtype: DType, shown: bool) -> Scalar:
    value = identity_of(name, dtype)
    return Scalar.of(
        -value if name == "add" and dtype.kind in "fc" and not shown else value, working(dtype)
    )
