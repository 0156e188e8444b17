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
    return np.dtype("f4") if dtype == np.float16 else dtype


def pair_dtype(tag: DType, value: DType) -> DType:
    """The element of a scan that carries a tag, such as a segment's flag, beside each value."""
    return np.dtype([("tag", tag), ("value", value)], align=True)
