"""Reads the `op`, `identity` and `dtype` arguments."""

import functools
import inspect
import math
import operator
import types
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from syclten._call.recording import warn
from syclten._core.dtypes import DType, check_supported, working
from syclten._core.launches import Scalar
from syclten._core.operators import NAMED, Operator, identity_of
from syclten._core.user_functions import UserFunction, capture
from syclten._ops import arguments

_VARIADIC = inspect.CO_VARARGS | inspect.CO_VARKEYWORDS


# Unlike the other named operators, these drop the sign of a lone element.
NAMES = (*NAMED, "hypot", "gcd")

# Python's own functions of two numbers. Without an identity, each stands for a named operator.
_BUILT_IN: dict[Any, tuple[str, Callable[[Any, Any], Any]]] = {
    max: ("maximum", lambda a, b: max(a, b)),
    min: ("minimum", lambda a, b: min(a, b)),
    operator.add: ("add", lambda a, b: a + b),
    operator.mul: ("multiply", lambda a, b: a * b),
    operator.and_: ("bitwise_and", lambda a, b: a & b),
    operator.or_: ("bitwise_or", lambda a, b: a | b),
    operator.xor: ("bitwise_xor", lambda a, b: a ^ b),
    math.gcd: ("gcd", lambda a, b: math.gcd(a, b)),
    math.hypot: ("hypot", lambda a, b: math.hypot(a, b)),
    np.gcd: ("gcd", lambda a, b: np.gcd(a, b)),
    np.hypot: ("hypot", lambda a, b: np.hypot(a, b)),
}


def read_operator(op: Any, name: str, identity: Any = None) -> Operator:
    if isinstance(op, functools.partial) and not op.args and not op.keywords:
        op = op.func
    if isinstance(op, types.BuiltinFunctionType | np.ufunc) and op in _BUILT_IN:
        op = _BUILT_IN[op][identity is not None]
    spelled = op if isinstance(op, str) else ufunc_name(op)
    if spelled in NAMES:
        return spelled
    if spelled is not None:
        raise ValueError(f"{name} must be a function or one of {', '.join(NAMES)}, not {spelled!r}")
    return read_function(_applied(op, name) if isinstance(op, functools.partial) else op, 2, name)


def read_function(function: Any, arity: int, name: str) -> UserFunction:
    _check_is_plain(function, name)
    code, defaults = function.__code__, len(function.__defaults__ or ())
    if (
        code.co_flags & _VARIADIC
        or code.co_kwonlyargcount
        or not 0 <= code.co_argcount - arity <= defaults
    ):
        raise _wrong_parameters(function, arity, name)
    return capture(function)


def _applied(partial: "functools.partial[Any]", name: str) -> Callable[[Any, Any], Any]:
    """A plain function of two scalars, which hands all the other arguments on by position."""
    function, leading = _check_is_plain(partial.func, name), partial.args
    try:
        whole, given = by_position(function, (*leading, 0, 0), partial.keywords, name)
    except TypeError:
        raise _wrong_parameters(partial, 2, name) from None
    trailing = given[len(leading) + 2 :]
    return lambda a, b: whole(*(leading + (a, b) + trailing))  # noqa: RUF005 (a kernel has no lists)


def by_position(
    function: types.FunctionType, given: tuple[Any, ...], keywords: dict[str, Any], name: str
) -> tuple[types.FunctionType, tuple[Any, ...]]:
    """The same call without keywords or defaults, which a kernel cannot have."""
    code = function.__code__
    if code.co_flags & _VARIADIC:
        raise TypeError(f"{name} cannot take *args or **kwargs, as it is compiled")
    bound = inspect.signature(function, follow_wrapped=False).bind(*given, **keywords)
    bound.apply_defaults()
    code = code.replace(co_argcount=len(bound.arguments), co_kwonlyargcount=0)
    whole = types.FunctionType(code, function.__globals__, closure=function.__closure__)
    return whole, tuple(bound.arguments.values())


def _check_is_plain(function: Any, name: str) -> types.FunctionType:
    if not isinstance(function, types.FunctionType):
        raise TypeError(f"{name} must be a ufunc or a plain Python function, not {function!r}")
    return function


def _wrong_parameters(function: Any, arity: int, name: str) -> TypeError:
    scalars = {1: "one scalar", 2: "two scalars"}.get(arity, f"{arity} scalars")
    shown = function if isinstance(function, functools.partial) else inspect.signature(function)
    return TypeError(f"{name} must take {scalars}, by position, not {shown}")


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


def accumulated(op: Operator, source: DType, requested: DType | None) -> DType:
    """The dtype that the operator's `accumulate` gives."""
    if not isinstance(op, str):
        return source if requested is None else requested
    return _accumulated(op, source, None if requested is None else requested.str)


def numpy_dtype(name: str, source: DType, dtype: Any, out: Any) -> DType:
    """The dtype in which NumPy's own function computes: without `dtype`, `out` has a say."""
    outs = [out.dtype] if isinstance(getattr(out, "dtype", None), np.dtype) else []
    if dtype is None and outs:
        check_supported(out.dtype.newbyteorder("="), "out")
        source = np.result_type(source, out.dtype)
    result = accumulated(name, source, read_dtype(dtype))
    if any(a.kind == "c" and b.kind in "iuf" for a, b in pairwise([source, result, *outs])):
        warn("the cast to a real dtype drops the imaginary part", np.exceptions.ComplexWarning)
    return result


@functools.cache
def _accumulated(name: str, source: DType, requested: str | None) -> DType:
    try:
        empty = np.zeros(0, source if requested is None else requested)
        return getattr(np, name).accumulate(empty, dtype=requested).dtype
    except TypeError as error:
        raise TypeError(f"{name} is not defined for {np.dtype(requested or source)}") from error


def read_identity(op: Operator, identity: Any, dtype: DType, shown: bool = True) -> Scalar:
    """Unless it is `shown` in the result, a sum's identity is -0.0, which keeps a zero's sign."""
    if isinstance(op, str):
        if identity is not None:
            raise ValueError(f"identity goes with a function; {op!r} has its own")
        return _named_identity(op, dtype, shown)
    if identity is None:
        raise ValueError("a function needs identity=, the value that it leaves others unchanged by")
    return Scalar.of(arguments.scalar(identity, dtype, "identity"), working(dtype))


@functools.cache
def _named_identity(name: str, dtype: DType, shown: bool) -> Scalar:
    value = identity_of(name, dtype)
    return Scalar.of(
        -value if name == "add" and dtype.kind in "fc" and not shown else value, working(dtype)
    )
