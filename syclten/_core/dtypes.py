"""Which dtypes kernels handle, and what they compute in."""

from typing import Any

import numpy as np

DType = np.dtype[Any]

SUPPORTED = frozenset(
    map(
        np.dtype,
        ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16"],
    )
)

_NARROWED: dict[DType, DType] = {np.dtype("f8"): np.dtype("f4"), np.dtype("c16"): np.dtype("c8")}


def check_supported(dtype: DType, name: str) -> None:
    if dtype not in SUPPORTED:
        raise TypeError(
            f"{name}: dtype {dtype} is not supported; use bool, an integer, "
            "float16, float32, float64, complex64 or complex128"
        )


def narrowed(dtype: DType, has_float64: bool) -> DType:
    """The dtype that stands for `dtype` on a device, by dpnp's rule."""
    return dtype if has_float64 else _NARROWED.get(dtype, dtype)


def working(dtype: DType) -> DType:
    """The dtype in which results of `dtype` are accumulated."""
    if dtype.names:
        return record_dtype(*map(working, members_of(dtype)))
    return np.dtype("f4") if dtype == np.float16 else dtype


def record_dtype(*members: DType) -> DType:
    """Several values that move as one, such as a maximum and its position."""
    return np.dtype([(f"f{i}", member) for i, member in enumerate(members)], align=True)


def members_of(dtype: DType) -> tuple[DType, ...]:
    """Those of a record. A number is its own one member."""
    return tuple(dtype[name] for name in dtype.names) if dtype.names else (dtype,)
