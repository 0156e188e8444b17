"""The operators that scans, reductions and contractions combine elements with."""

from typing import Any

import numpy as np

from syclten._core.dtypes import DType
from syclten._core.user_functions import UserFunction

Operator = str | UserFunction
"""A ufunc's name, or a function of two scalars. All the named ones commute."""

NAMED = (
    *("add", "multiply", "minimum", "maximum", "fmin", "fmax", "logaddexp"),
    *("logical_and", "logical_or", "logical_xor", "bitwise_and", "bitwise_or", "bitwise_xor"),
)


def identity_of(name: str, dtype: DType) -> Any:
    if name in ("fmin", "fmax") and dtype.kind in "fc":
        return dtype.type(np.nan)
    if name in ("minimum", "fmin", "maximum", "fmax"):
        return _extreme(dtype, largest=name in ("minimum", "fmin"))
    return np.array(getattr(np, name).identity).astype(dtype)[()]


def _extreme(dtype: DType, largest: bool) -> Any:
    if dtype.kind in "iu":
        return dtype.type(np.iinfo(dtype).max if largest else np.iinfo(dtype).min)
    infinity = np.inf if largest else -np.inf
    return dtype.type({"b": largest, "f": infinity, "c": complex(infinity, infinity)}[dtype.kind])
