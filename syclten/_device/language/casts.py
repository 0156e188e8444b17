"""NumPy's casts between dtypes, on vectors."""

from typing import Any

import numpy as np

from syclten._device.language.vectors import BOOL, Vector, on_device, part_dtype, value_type

HALF, SINGLE = np.dtype("f2"), np.dtype("f4")

# float32 has 13 more bits of mantissa than float16, and an exponent bias that is 112 larger.
EXTRA_BITS, EXTRA_BIAS = 13, 112 << 23


def cast(x: Vector, dtype: Any) -> Vector:
    dtype = x.dtype if x.dtype == dtype else on_device(dtype)
    if x.dtype == dtype:
        return x
    if x.dtype == HALF:
        return cast(_widen_half(x), dtype)
    if dtype == HALF:
        return _round_to_half(_round_to_odd(x.real) if x.real.dtype == "f8" else cast(x, SINGLE))
    if dtype == BOOL:
        nonzero = x.real.compare("!=", 0)
        return nonzero | x.imag.compare("!=", 0) if x.dtype.kind == "c" else nonzero
    if dtype.kind == "c":
        real, imag = cast(x.real, part_dtype(dtype)), cast(x.imag, part_dtype(dtype))
        return x.like(*real.parts, *imag.parts, dtype=dtype)
    if x.dtype.kind == "c":
        return cast(x.real, dtype)
    if x.dtype.kind == "f" and dtype.kind in "iu" and dtype not in (np.int32, np.int64, np.uint64):
        # Out of range, a direct conversion is undefined; NumPy's wraps from a wider integer.
        return cast(cast(x, np.int64 if dtype == np.uint32 else np.int32), dtype)
    emit = getattr(x.builder, _instruction(x.dtype, dtype))
    return x.like(emit(x.parts[0], value_type(dtype, x.lanes)), dtype=dtype)


def _instruction(old: np.dtype[Any], new: np.dtype[Any]) -> str:
    wider = new.itemsize > old.itemsize
    if old.kind == new.kind == "f":
        return "fpext" if wider else "fptrunc"
    if old.kind == "f":
        return "fptosi" if new.kind == "i" else "fptoui"
    if new.kind == "f":
        return "sitofp" if old.kind == "i" else "uitofp"
    if wider:
        return "sext" if old.kind == "i" else "zext"
    return "trunc"


def _widen_half(x: Vector) -> Vector:
    bits = cast(x.view("u2"), "u4")
    magnitude = bits & 0x7FFF
    normal = (magnitude << EXTRA_BITS) + EXTRA_BIAS
    subnormal = (cast(magnitude.view("i4"), SINGLE) * 2.0**-24).view("u4")
    finite = magnitude.compare("<", 0x0400).select(subnormal, normal)
    widened = magnitude.compare("<", 0x7C00).select(finite, normal + EXTRA_BIAS)
    return (widened | ((bits & 0x8000) << 16)).view(SINGLE)


def _round_to_odd(x: Vector) -> Vector:
    """A float32 whose last bit remembers what was dropped, so that rounding it again is exact."""
    nearest = cast(x, SINGLE)
    back = cast(nearest, x.dtype)
    overshot = back.math("fabs").compare(">", x.math("fabs"))
    bits = nearest.view("u4") - cast(overshot, "u4")
    return (bits | cast(back.compare("!=", x), "u4")).view(SINGLE)


def _round_to_half(x: Vector) -> Vector:
    bits = x.view("u4")
    magnitude = bits & 0x7FFFFFFF
    size = magnitude.view(SINGLE)
    ties_to_even = ((magnitude >> EXTRA_BITS) & 1) + 0x0FFF
    normal = (magnitude - EXTRA_BIAS + ties_to_even) >> EXTRA_BITS
    # Beside 0.5, float32's last place is worth float16's smallest step, so the addition rounds.
    subnormal = (size + 0.5).view("u4") & 0x07FF
    rounded = size.compare("<", 2.0**-14).select(subnormal, normal)
    rounded = size.compare(">=", 2.0**16).select(bits.lift(0x7C00), rounded)
    rounded = size.compare("!=", size).select(bits.lift(0x7E00), rounded)
    return cast(rounded | ((bits >> 16) & 0x8000), "u2").view(HALF)
