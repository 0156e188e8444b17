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

COMPARISONS = ("equal", "not_equal", "less", "less_equal", "greater", "greater_equal")

LIBRARY = {
    **{name: name for name in ("exp", "exp2", "expm1", "log", "log2", "log10", "log1p")},
    **{name: name for name in ("sqrt", "cbrt", "hypot", "fabs", "copysign")},
    **{name: name for name in ("floor", "ceil", "trunc", "rint")},
    **{name: name for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan", "tan2", "sinh", "cosh", "tanh")},
}
"""NumPy's names for functions of the C library."""

OF_COMPLEX = (
    *("exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "sqrt", "rint"),
    *("sin", "cos", "tan", "sinh", "cosh", "tanh"),
)
"""Those of them that also take complex numbers."""

ELEMENTWISE = frozenset(
    {
        *NAMED,
        *COMPARISONS,
        *LIBRARY,
        *("subtract", "divide", "floor_divide", "remainder", "power", "square", "gcd"),
        *("negative", "positive", "absolute", "conjugate", "isnan", "isinf", "isfinite"),
        *("invert", "left_shift", "right_shift", "logical_not"),
        *("lcm", "fmod", "float_power", "reciprocal", "sign", "signbit", "heaviside"),
        *("bitwise_count", "deg2rad", "radians", "rad2deg", "degrees", "logaddexp2"),
    }
)
"""Every ufunc that kernels have."""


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
