"""Elementary functions of complex vectors, from real ones. Branch cuts are NumPy's."""

import math
from collections.abc import Callable

from syclten._device.language.vectors import Vector


def _times_i(z: Vector) -> Vector:
    return z.with_parts(-z.imag, z.real)


def _over_i(z: Vector) -> Vector:
    return z.with_parts(z.imag, -z.real)


def _scaled(z: Vector, factor: float) -> Vector:
    return z.with_parts(z.real * factor, z.imag * factor)


def _quotient(a: Vector, b: Vector) -> Vector:
    return a.instruction(b, f="fdiv")


def _with_sine(z: Vector, real: Vector, size: Vector) -> Vector:
    """On the real axis the result stays there, however large it is."""
    return z.with_parts(real, z.imag.compare("==", 0).select(z.imag, size * z.imag.math("sin")))


def exp(z: Vector) -> Vector:
    size = z.real.math("exp")
    return _with_sine(z, size * z.imag.math("cos"), size)


def expm1(z: Vector) -> Vector:
    half = (z.imag * 0.5).math("sin")
    real = z.real.math("expm1") * z.imag.math("cos") - half * half * 2
    return _with_sine(z, real, z.real.math("exp"))


def log(z: Vector) -> Vector:
    x, y, length = z.real, z.imag, z.real.math("hypot", z.imag)
    is_wide = x.math("fabs").compare(">", y.math("fabs"))
    larger, smaller = is_wide.select(x, y), is_wide.select(y, x)
    near_one = smaller.fma(smaller, larger.fma(larger, x.lift(-1))).math("log1p") * 0.5
    is_near = length.compare(">", 0.7) & length.compare("<", 1.5)
    return z.with_parts(is_near.select(near_one, length.math("log")), y.math("atan2", x))


def sqrt(z: Vector) -> Vector:
    x, y = z.real, z.imag
    larger = (x.math("fabs") * 0.5 + (x * 0.5).math("hypot", y * 0.5)).math("sqrt")
    smaller = larger.compare("==", 0).select(larger, _quotient(y.math("fabs"), larger * 2))
    is_left = x.compare("<", 0)
    imag = is_left.select(larger, smaller).math("copysign", y)
    return z.with_parts(is_left.select(smaller, larger), imag)


def sinh(z: Vector) -> Vector:
    return _with_sine(z, z.real.math("sinh") * z.imag.math("cos"), z.real.math("cosh"))


def cosh(z: Vector) -> Vector:
    return _with_sine(z, z.real.math("cosh") * z.imag.math("cos"), z.real.math("sinh"))


def tanh(z: Vector) -> Vector:
    """By the addition theorem, in which nothing overflows."""
    a, b = z.real.math("tanh"), z.imag.math("tan")
    below, cosh_x = a * a * b * b + 1, z.real.math("cosh")
    imag = _quotient(_quotient(_quotient(b, cosh_x), cosh_x), below)
    return z.with_parts(_quotient(a * (b * b + 1), below), imag)


COMPLEX_FUNCTIONS: dict[str, Callable[[Vector], Vector]] = {
    "exp": exp,
    "exp2": lambda z: exp(_scaled(z, math.log(2))),
    "expm1": expm1,
    "log": log,
    "log2": lambda z: _scaled(log(z), 1 / math.log(2)),
    "log10": lambda z: _scaled(log(z), 1 / math.log(10)),
    "log1p": lambda z: log(z.with_parts(z.real + 1, z.imag)),
    "sqrt": sqrt,
    "sinh": sinh,
    "cosh": cosh,
    "tanh": tanh,
    "sin": lambda z: _over_i(sinh(_times_i(z))),
    "cos": lambda z: cosh(_times_i(z)),
    "tan": lambda z: _over_i(tanh(_times_i(z))),
    "rint": lambda z: z.with_parts(z.real.math("rint"), z.imag.math("rint")),
}
