"""NumPy's ufuncs on vectors. The operands already have the dtype in which NumPy would compute."""

import functools
import math
import operator
from collections.abc import Callable

import numpy as np

from syclten._core.operators import LIBRARY
from syclten._device.dialect import cgutils
from syclten._device.language.casts import cast
from syclten._device.language.complex_math import COMPLEX_FUNCTIONS
from syclten._device.language.vectors import BOOL, Vector, by_lane, on_device

Ufunc = Callable[..., Vector]

MOST_GPU_LANES = 4  # so a wider packet is a CPU's


def is_nan(x: Vector) -> Vector:
    return x.real.compare("!=", x.real) | x.imag.compare("!=", x.imag)


def is_inf(x: Vector) -> Vector:
    if x.dtype.kind not in "fc":
        return x.compare("!=", x)
    return absolute(x.real).compare("==", math.inf) | absolute(x.imag).compare("==", math.inf)


def equal(a: Vector, b: Vector) -> Vector:
    return a.real.compare("==", b.real) & a.imag.compare("==", b.imag)


def ordered(symbol: str, a: Vector, b: Vector) -> Vector:
    """Complex numbers are ordered by their real parts, and then by their imaginary ones."""
    if a.dtype.kind != "c":
        return a.compare(symbol, b)
    by_real = a.real.compare(symbol[0], b.real) & ~(is_nan(a) | is_nan(b))
    return by_real | (a.real.compare("==", b.real) & a.imag.compare(symbol, b.imag))


def extreme(symbol: str, keeps_nan: bool, a: Vector, b: Vector) -> Vector:
    return (ordered(symbol, a, b) | is_nan(a if keeps_nan else b)).select(a, b)


def absolute(x: Vector) -> Vector:
    if x.dtype.kind == "c":
        return x.real.math("hypot", x.imag)
    if x.dtype.kind == "f":
        return x.math("fabs")
    return x.compare("<", 0).select(-x, x) if x.dtype.kind == "i" else x


def divide(a: Vector, b: Vector) -> Vector:
    if a.dtype.kind != "c":
        return a.instruction(b, f="fdiv")
    # Dividing through by the larger part of b avoids an overflow in its squared length.
    tall = absolute(b.real).compare("<", absolute(b.imag))
    a, b = (tall.select(x.with_parts(x.imag, -x.real), x) for x in (a, b))
    ratio = b.imag.compare("==", 0).select(b.imag, divide(b.imag, b.real))
    length = b.real + b.imag * ratio
    return a.with_parts(
        divide(a.real + a.imag * ratio, length), divide(a.imag - a.real * ratio, length)
    )


def _truncated_quotient(a: Vector, b: Vector) -> Vector:
    """A CPU divides integers one at a time. A correctly rounded, longer float truncates alike."""
    real = np.dtype("f4") if a.dtype.itemsize < 4 else on_device("f8")
    if a.lanes <= MOST_GPU_LANES or real.itemsize <= a.dtype.itemsize:
        return a.instruction(b, i="sdiv", u="udiv")
    return cast(divide(cast(a, real), cast(b, real)), a.dtype)


def floor_divmod(a: Vector, b: Vector) -> tuple[Vector, Vector]:
    by_zero = b.compare("==", 0)
    if a.dtype.kind == "f":
        remainder = a.math("fmod", b)
        quotient = divide(a - remainder, b).math("rint")
    else:
        # The processor traps on a zero divisor, and on the most negative number over -1.
        by_minus_one = b.compare("==", -1) if a.dtype.kind == "i" else by_zero
        divisor = (by_zero | by_minus_one).select(b.lift(1), b)
        quotient = _truncated_quotient(a, divisor)
        remainder = a - quotient * divisor
        quotient = by_minus_one.select(-a, quotient)
    too_high = remainder.compare("!=", 0) & (remainder.compare("<", 0) ^ b.compare("<", 0))
    at_zero = divide(a, b) if a.dtype.kind == "f" else a.lift(0)
    quotient = by_zero.select(at_zero, too_high.select(quotient - 1, quotient))
    return quotient, too_high.select(remainder + b, remainder)


def repeat_while_last(step: Callable[..., tuple[Vector, ...]], *state: Vector) -> Vector:
    """Apply `step` to one-lane vectors until the last is zero, and return the first."""
    builder = state[0].builder
    slots = [cgutils.alloca_once_value(builder, x.pack()) for x in state]
    test, body, end = (builder.append_basic_block() for _ in range(3))
    builder.branch(test)
    builder.position_at_end(test)
    now = [
        Vector.unpack(builder, x.dtype, 1, builder.load(slot))
        for x, slot in zip(state, slots, strict=True)
    ]
    builder.cbranch(now[-1].condition(), body, end)
    builder.position_at_end(body)
    for value, slot in zip(step(*now), slots, strict=True):
        builder.store(value.pack(), slot)
    builder.branch(test)
    builder.position_at_end(end)
    return now[0]


def complex_power(base: Vector, exponent: Vector) -> Vector:
    length = absolute(base)
    log, angle = length.math("log"), base.imag.math("atan2", base.real)
    size = (exponent.real * log - exponent.imag * angle).math("exp")
    turn = exponent.real * angle + exponent.imag * log
    result = base.with_parts(size * turn.math("cos"), size * turn.math("sin"))
    result = (length.compare("==", 0) & exponent.real.compare(">", 0)).select(base.lift(0), result)
    return equal(exponent, exponent.lift(0)).select(base.lift(1), result)


def power(base: Vector, exponent: Vector) -> Vector:
    if base.dtype.kind == "f":
        return exponent.compare("==", 2).select(base * base, base.math("pow", exponent))
    if base.dtype.kind == "c":
        return complex_power(base, exponent)

    def square(result: Vector, base: Vector, bits: Vector) -> tuple[Vector, ...]:
        return (bits & 1).select(result * base, result), base * base, bits >> 1

    bits = cast(exponent, f"u{exponent.dtype.itemsize}")
    return by_lane(functools.partial(repeat_while_last, square), base.lift(1), base, bits)


def gcd(a: Vector, b: Vector) -> Vector:
    euclid = functools.partial(repeat_while_last, lambda a, b: (b, floor_divmod(a, b)[1]))
    return absolute(by_lane(euclid, a, b))


def shift(leftwards: bool, a: Vector, count: Vector) -> Vector:
    """In LLVM, shifting every bit out is undefined."""
    bits = 8 * a.dtype.itemsize
    too_far = cast(count, f"u{a.dtype.itemsize}").compare(">=", bits)
    count = too_far.select(count.lift(bits - 1), count)
    shifted = a << count if leftwards else a >> count
    return too_far.select(shifted << 1 if leftwards else shifted >> 1, shifted)


def logaddexp(a: Vector, b: Vector) -> Vector:
    larger = extreme(">", True, a, b)
    # Equal infinities have no difference.
    gap = a.compare("==", b).select(a.lift(0), -absolute(a - b))
    return larger + _log1p_of_fraction(gap.math("exp"))


def _log1p_of_fraction(x: Vector) -> Vector:
    """From 0 to 1, float32 needs no reduction of the range: it is 2 atanh(x / (2 + x))."""
    if x.dtype != "f4":
        return x.math("log1p")
    ratio = divide(x, x + 2)
    square, series = ratio * ratio, x.lift(2 / 15)
    for power in range(13, 1, -2):
        series = series.fma(square, x.lift(2 / power))
    # Twice the ratio is x less their product, which keeps the division's error small.
    return ratio.fma(series.fma(square, -x), x)


def sign(x: Vector) -> Vector:
    if x.dtype.kind == "c":
        length = absolute(x)
        unit = x.with_parts(divide(x.real, length), divide(x.imag, length))
        return length.compare("==", 0).select(x.lift(0), unit)
    one, zero = x.lift(1), x.lift(0)
    signed = x.compare(">", 0).select(one, x.compare("<", 0).select(zero - one, zero))
    return is_nan(x).select(x, signed)


def reciprocal(x: Vector) -> Vector:
    if x.dtype.kind in "fc":
        return divide(x.lift(1), x)
    return absolute(x).compare("==", 1).select(x, 0)


def truncated_remainder(a: Vector, b: Vector) -> Vector:
    if a.dtype.kind == "f":
        return a.math("fmod", b)
    floored = floor_divmod(a, b)[1]
    has_wrong_sign = floored.compare("!=", 0) & (a.compare("<", 0) ^ b.compare("<", 0))
    return has_wrong_sign.select(floored - b, floored)


def heaviside(x: Vector, at_zero: Vector) -> Vector:
    step = x.compare("==", 0).select(at_zero, cast(x.compare(">", 0), x.dtype))
    return is_nan(x).select(x, step)


def logaddexp2(a: Vector, b: Vector) -> Vector:
    gap = a.compare("==", b).select(a.lift(0), -absolute(a - b))
    return extreme(">", True, a, b) + _log1p_of_fraction(gap.math("exp2")) * (1 / math.log(2))


def logical(bitwise: Ufunc) -> Ufunc:
    return lambda *operands: bitwise(*(cast(x, BOOL) for x in operands))


def from_library(name: str) -> Ufunc:
    def ufunc(x: Vector, *others: Vector) -> Vector:
        if x.dtype.kind == "c" and name in COMPLEX_FUNCTIONS:
            return COMPLEX_FUNCTIONS[name](x)
        if x.dtype.kind == "c":
            raise TypeError(f"{name} is not supported for complex numbers")
        return x.math(name, *others) if x.dtype.kind == "f" else x  # rounding an integer

    return ufunc


UFUNCS: dict[str, Ufunc] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": divide,
    "floor_divide": lambda a, b: floor_divmod(a, b)[0],
    "remainder": lambda a, b: floor_divmod(a, b)[1],
    "power": power,
    "square": lambda x: x * x,
    "gcd": gcd,
    "lcm": lambda a, b: floor_divmod(absolute(a), gcd(a, b))[0] * absolute(b),
    "fmod": truncated_remainder,
    "float_power": power,
    "reciprocal": reciprocal,
    "sign": sign,
    "signbit": lambda x: x.view(f"i{x.dtype.itemsize}").compare("<", 0),
    "heaviside": heaviside,
    "bitwise_count": lambda x: absolute(x).intrinsic("ctpop"),
    **dict.fromkeys(("deg2rad", "radians"), lambda x: x * (math.pi / 180)),
    **dict.fromkeys(("rad2deg", "degrees"), lambda x: x * (180 / math.pi)),
    "logaddexp2": logaddexp2,
    "negative": operator.neg,
    "positive": lambda x: x,
    "absolute": absolute,
    "conjugate": Vector.conjugate,
    "equal": equal,
    "not_equal": lambda a, b: ~equal(a, b),
    "less": functools.partial(ordered, "<"),
    "less_equal": functools.partial(ordered, "<="),
    "greater": functools.partial(ordered, ">"),
    "greater_equal": functools.partial(ordered, ">="),
    "minimum": functools.partial(extreme, "<", True),
    "maximum": functools.partial(extreme, ">", True),
    "fmin": functools.partial(extreme, "<", False),
    "fmax": functools.partial(extreme, ">", False),
    "logaddexp": logaddexp,
    "bitwise_and": operator.and_,
    "bitwise_or": operator.or_,
    "bitwise_xor": operator.xor,
    "invert": operator.invert,
    "left_shift": functools.partial(shift, True),
    "right_shift": functools.partial(shift, False),
    "logical_and": logical(operator.and_),
    "logical_or": logical(operator.or_),
    "logical_xor": logical(operator.xor),
    "logical_not": logical(operator.invert),
    "isnan": is_nan,
    "isinf": is_inf,
    "isfinite": lambda x: ~(is_nan(x) | is_inf(x)),
    **{name: from_library(function) for name, function in LIBRARY.items()},
}
