"""The C library's functions on vectors, within a few units in the last place.

Each reduces its argument to a short range, and sums there as much of a Taylor series as the
precision needs. Rarer functions go to the C library itself, lane by lane.
"""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction

from llvmlite import ir

from syclten._device.dialect.native_codegen import HAS_FMA
from syclten._device.dialect.native_floats import Floats, call

INSTRUCTIONS = ("sqrt", "fabs", "copysign", "floor", "ceil", "trunc", "rint")

LN_2 = Fraction("0.69314718055994530941723212145817656807550013436026")
LOG10_2 = Fraction("0.30102999566398119521373889472449302676818988146211")
HALF_PI = Fraction("1.57079632679489661923132169163975144209858469968755291048747")
LARGEST_ANGLE = 2.0**20  # beyond which the C library reduces it


def emit_math(builder: ir.IRBuilder, name: str, operands: Sequence[ir.Value]) -> ir.Value:
    x, *others = (Floats(builder, operand) for operand in operands)
    if name in INSTRUCTIONS:
        return x.intrinsic(name, *others).value
    if name in FORMULAS:
        return FORMULAS[name](x, *others).value
    if name in IN_DOUBLE and x.is_single:
        return IN_DOUBLE[name](*(y.widened() for y in (x, *others))).narrowed().value
    if name == "pow" and HAS_FMA:
        return power(x, others[0], _of_pairs).value
    return _from_library(name, x, *others).value


def _from_library(name: str, x: Floats, *others: Floats) -> Floats:
    builder, operands = x.builder, [y.value for y in (x, *others)]
    name, result = name + "f" * x.is_single, x.value
    if not isinstance(result.type, ir.VectorType):
        return Floats(builder, call(builder, name, operands))
    for lane in map(ir.IntType(32), range(result.type.count)):
        scalars = [builder.extract_element(operand, lane) for operand in operands]
        result = builder.insert_element(result, call(builder, name, scalars), lane)
    return Floats(builder, result)


def _pieces(constant: Fraction, count: int, bits: int) -> list[float]:
    """Terms of a sum. All but the last are so short that their multiples are exact."""
    pieces = []
    for _ in range(count - 1):
        mantissa, exponent = math.frexp(constant)
        pieces.append(math.ldexp(round(mantissa * 2**bits), exponent - bits))
        constant -= Fraction(pieces[-1])
    return [*pieces, float(constant)]


def _ln_2_pieces(x: Floats) -> list[float]:
    return _pieces(LN_2, 2, 12 if x.is_single else 36)


def _nearest(x: Floats, factor: float) -> Floats:
    return x.fma(factor, x.rounder) - x.rounder


def _less_multiple(x: Floats, n: Floats, pieces: Sequence[float]) -> Floats:
    for piece in pieces:
        x = n.fma(-piece, x)
    return x


# Exponentials


def _small_expm1(r: Floats) -> Floats:
    """Up to half of log 2."""
    series = [1 / math.factorial(k) for k in range(2, 8 if r.is_single else 14)]
    return (r * r).fma(r.polynomial(series), r)


def _times_power_of_two(x: Floats, n: Floats) -> Floats:
    """In two steps, so that the result may be subnormal or infinite."""
    half = _nearest(n, 0.5)
    return x * half.power_of_two() * (n - half).power_of_two()


def _exponents(x: Floats) -> tuple[int, int]:
    """Powers of two beyond which there is only zero or infinity."""
    return x.limits.minexp - x.limits.nmant - 2, x.limits.maxexp + 2


def exp(x: Floats, halved: bool = False) -> Floats:
    low, high = (n * math.log(2) for n in _exponents(x))
    vanishes = x < low  # computing the underflow would take some processors a hundred cycles
    x = x.unless(x > high, high).unless(vanishes, 0)
    n = _nearest(x, 1 / math.log(2))
    mantissa = _small_expm1(_less_multiple(x, n, _ln_2_pieces(x))) + 1
    return _times_power_of_two(mantissa, n - 1 if halved else n).unless(vanishes, 0)


def exp2(x: Floats) -> Floats:
    x = x.clipped(*_exponents(x))
    n = _nearest(x, 1)
    return _times_power_of_two(_small_expm1((x - n) * math.log(2)) + 1, n)


def expm1(x: Floats) -> Floats:
    bounded = x.clipped(-40, (x.limits.maxexp + 0.4) * math.log(2))
    n = _nearest(bounded, 1 / math.log(2))
    rest, half = _small_expm1(_less_multiple(bounded, n, _ln_2_pieces(x))), (n - 1).power_of_two()
    return (half.fma(rest, half - 0.5) * 2).unless(abs(x) < float(x.limits.eps) / 4, x)


def sinh(x: Floats) -> Floats:
    grown = expm1(abs(x))
    size = ((grown + grown / (grown + 1)) * 0.5).unless(abs(x) > 20, exp(abs(x), halved=True))
    return size.intrinsic("copysign", x)


def cosh(x: Floats) -> Floats:
    half = exp(abs(x), halved=True)
    return half + x.lift(0.25) / half


def tanh(x: Floats) -> Floats:
    grown = expm1(abs(x).clipped(0, 20) * 2)
    return (grown / (grown + 2)).intrinsic("copysign", x)


# Logarithms


def _near_one(x: Floats) -> tuple[Floats, Floats]:
    """`f` and `e`, where `x = (1 + f) * 2**e`."""
    is_subnormal = x < float(x.limits.tiny)
    m, e = x.unless(is_subnormal, x * 2.0**60).split(math.sqrt(0.5))
    return m - 1, e.unless(is_subnormal, e - 60)


def _logarithm(x: Floats, combine: Callable[[Floats, Floats, Floats], Floats]) -> Floats:
    """`combine(e, f, log(1 + f) - f)`."""
    # log(1 + f) is 2 atanh(s), and 2 s is f - s f: so the largest term, f, is exact.
    f, e = _near_one(x)
    s = f / (f + 2)
    tail = (s * s).polynomial([2 / k for k in range(3, 11 if x.is_single else 23, 2)])
    result = combine(e, f, s * (s * s).fma(tail, -f))
    result = x.unless(x < math.inf, result).unless(x < 0, math.nan)
    return result.unless(x.equals(0), -math.inf)


def log(x: Floats) -> Floats:
    high, low = _ln_2_pieces(x)
    return _logarithm(x, lambda e, f, rest: e.fma(high, f + e.fma(low, rest)))


def log2(x: Floats) -> Floats:
    return _logarithm(x, lambda e, f, rest: f.fma(1 / math.log(2), rest * (1 / math.log(2))) + e)


def log10(x: Floats) -> Floats:
    high, low = _pieces(LOG10_2, 2, 12 if x.is_single else 36)
    scale, scale_low = _pieces(LOG10_2 / LN_2, 2, x.limits.nmant + 1)

    def combine(e: Floats, f: Floats, rest: Floats) -> Floats:
        return e.fma(high, f.fma(scale, rest.fma(scale, f.fma(scale_low, e * low))))

    return _logarithm(x, combine)


def log1p(x: Floats) -> Floats:
    whole = x + 1
    dropped = (x - (whole - 1)) / whole
    return (log(whole) + dropped.unless(dropped.is_nan(), 0)).unless(whole.equals(1), x)


def _log_of_sum(x: Floats, excess: Floats) -> Floats:
    """log1p of `excess`, which tends to `2 x - 1` and may have overflowed."""
    is_large = x > 2.0**28
    return log1p(excess.unless(is_large, x - 1)) + x.lift(0).unless(is_large, math.log(2))


def asinh(x: Floats) -> Floats:
    excess = abs(x) + x * x / (x.fma(x, 1).intrinsic("sqrt") + 1)
    return _log_of_sum(abs(x), excess).intrinsic("copysign", x)


def acosh(x: Floats) -> Floats:
    excess = (x - 1) + ((x - 1) * (x + 1)).intrinsic("sqrt")
    return _log_of_sum(x, excess).unless(x < 1, math.nan)


def atanh(x: Floats) -> Floats:
    size = log1p(abs(x) * 2 / (-abs(x) + 1)) * 0.5
    return size.unless(abs(x) > 1, math.nan).intrinsic("copysign", x)


# Powers


def cbrt(x: Floats) -> Floats:
    guess = exp2(log2(abs(x)) * (1 / 3))
    root = (abs(x) / (guess * guess) - guess).fma(1 / 3, guess)  # a step of Newton's
    return root.unless(root.is_nan(), guess).intrinsic("copysign", x)


def _sum(larger: Floats, smaller: Floats) -> tuple[Floats, Floats]:
    """A pair: the rounded result, and what rounding dropped."""
    rounded = larger + smaller
    return rounded, (larger - rounded) + smaller


def _product(a: Floats, b: Floats | float) -> tuple[Floats, Floats]:
    rounded = a * b
    return rounded, a.fma(b, -rounded)


def _log_as_pair(x: Floats) -> tuple[Floats, Floats]:
    """The series of `_logarithm`, with its first two terms in pairs."""
    f, e = _near_one(x)
    divisor, divisor_low = _sum(f.lift(2), f)
    s = f / divisor
    s_low = (-s).fma(divisor_low, (-s).fma(divisor, f)) / divisor
    square, square_low = _product(s, s)
    cube, cube_low = _product(square, s)
    cube_low = (square * 3).fma(s_low, square_low.fma(s, cube_low))
    term, term_low = _product(cube, 2 / 3)
    tail = square.polynomial(
        [float(Fraction(2, 3) - Fraction(2 / 3)), *(2 / k for k in range(5, 27, 2))]
    )
    rest, rest_low = _sum(s * 2, term)
    ln_2, ln_2_low = _ln_2_pieces(x)
    total, low = _sum(e * ln_2, rest)
    small = cube.fma(tail, cube_low.fma(2 / 3, s_low.fma(2, term_low + rest_low)))
    return _sum(total, e.fma(ln_2_low, low + small))


def _of_pairs(x: Floats, y: Floats) -> Floats:
    """`x**y` in float64. The logarithm's rounding grows with `y`, so it needs more digits."""
    high, low = _log_as_pair(x)
    high = x.unless(x < math.inf, high).unless(x.equals(0), -math.inf)
    whole, dropped = _product(high, y)
    bounded = whole.clipped(*(n * math.log(2) for n in _exponents(x)))
    dropped = x.lift(0).unless(bounded.equals(whole), low.fma(y, dropped))
    n, (ln_2, ln_2_low) = _nearest(bounded, 1 / math.log(2)), _ln_2_pieces(x)
    r, r_low = _sum(n.fma(-ln_2, bounded), n.fma(-ln_2_low, dropped))
    first, first_low = _sum(r.lift(1), r)
    series = r.polynomial([1 / math.factorial(k) for k in range(2, 15)])
    return _times_power_of_two(first + (r * r).fma(series, r_low.fma(first, first_low)), n)


def power(x: Floats, y: Floats, of_positive: Callable[[Floats, Floats], Floats]) -> Floats:
    builder, is_integer = x.builder, y.intrinsic("trunc").equals(y)
    is_odd = builder.and_(is_integer, abs((y * 0.5).intrinsic("trunc") * 2) < abs(y))
    size = of_positive(abs(x), y)
    result = size.unless(builder.and_(is_odd, x.is_signed()), -size)
    result = result.unless(builder.and_(x.equals(-1), abs(y).equals(math.inf)), 1)
    is_complex = builder.and_(builder.and_(x < 0, x > -math.inf), builder.not_(is_integer))
    return result.unless(is_complex, math.nan).unless(builder.or_(x.equals(1), y.equals(0)), 1)


def hypot(x: Floats, y: Floats) -> Floats:
    """For floats whose squares cannot overflow."""
    is_infinite = x.builder.or_(abs(x).equals(math.inf), abs(y).equals(math.inf))
    return x.fma(x, y * y).intrinsic("sqrt").unless(is_infinite, math.inf)


# Angles


def _sine_and_cosine(x: Floats) -> tuple[Floats, Floats]:
    wide = x.widened() if x.is_single else x
    n = _nearest(wide, 2 / math.pi)
    r = _less_multiple(wide, n, _pieces(HALF_PI, 2 if x.is_single else 4, 33))
    r, n = (r.narrowed(), n.narrowed()) if x.is_single else (r, n)
    square, terms = r * r, 11 if x.is_single else 19
    series = [(-1) ** (k // 2) / math.factorial(k) for k in range(terms)]
    sine = (r * square).fma(square.polynomial(series[3::2]), r).unless(x.equals(0), x)
    cosine = square.polynomial(series[::2])

    quarters = n + x.rounder
    is_across, is_opposite = quarters.has_bit(0), quarters.has_bit(1)
    sine, cosine = sine.unless(is_across, cosine), cosine.unless(is_across, -sine)
    return sine.unless(is_opposite, -sine), cosine.unless(is_opposite, -cosine)


def _of_angle(name: str, pick: Callable[[Floats, Floats], Floats]) -> Callable[[Floats], Floats]:
    def formula(x: Floats) -> Floats:
        builder, result = x.builder, pick(*_sine_and_cosine(x))
        is_large, usual = abs(x) > LARGEST_ANGLE, builder.block
        lanes = builder.bitcast(is_large, ir.IntType(getattr(is_large.type, "count", 1)))
        with builder.if_then(builder.icmp_unsigned("!=", lanes, lanes.type(0)), likely=False):
            mended, rare = result.unless(is_large, _from_library(name, x)), builder.block
        merged = builder.phi(x.value.type)
        merged.add_incoming(result.value, usual)
        merged.add_incoming(mended.value, rare)
        return Floats(builder, merged)

    return formula


def _reduced_arcsine(x: Floats) -> tuple[ir.Value, Floats]:
    """Of `x`; or beyond a half, the angle from the nearer pole, by its half."""
    is_far, gap = abs(x) > 0.5, abs(x).fma(-0.5, 0.5)
    t, square = x.unless(is_far, gap.intrinsic("sqrt")), (x * x).unless(is_far, gap)
    count = 10 if x.is_single else 24
    series = [math.comb(2 * k, k) / 4**k / (2 * k + 1) for k in range(1, count)]
    angle = (t * square).fma(square.polynomial(series), t)
    return is_far, angle.unless(is_far, angle * 2)


def asin(x: Floats) -> Floats:
    is_far, angle = _reduced_arcsine(x)
    high, low = _pieces(HALF_PI, 2, x.limits.nmant)
    return angle.unless(is_far, (-angle + high) + low).intrinsic("copysign", x)


def acos(x: Floats) -> Floats:
    is_far, angle = _reduced_arcsine(x)
    return (-angle + math.pi / 2).unless(is_far, angle.unless(x < 0, -angle + math.pi))


def atan2(y: Floats, x: Floats) -> Floats:
    builder, is_steep = x.builder, abs(y) > abs(x)
    slope = abs(y).unless(is_steep, abs(x)) / abs(x).unless(is_steep, abs(y))
    slope = slope.unless(abs(x).equals(abs(y)), 1)  # infinities too
    slope = slope.unless(builder.and_(x.equals(0), y.equals(0)), 0)
    # Beyond a half, the angle is measured from the diagonal.
    is_far = slope > 0.5
    t = slope.unless(is_far, (slope - 1) / (slope + 1))
    series = [(-1) ** k / (2 * k + 1) for k in range(1, 11 if x.is_single else 25)]
    angle = (t * t * t).fma((t * t).polynomial(series), t)
    angle = angle.unless(is_far, angle + math.pi / 4)
    angle = angle.unless(is_steep, -angle + math.pi / 2)
    return angle.unless(x.is_signed(), -angle + math.pi).intrinsic("copysign", y)


FORMULAS: dict[str, Callable[..., Floats]] = {
    **{f.__name__: f for f in (exp, exp2, expm1, sinh, cosh, tanh, log, log2, log1p, log10)},
    **{f.__name__: f for f in (cbrt, asinh, acosh, atanh, asin, acos, atan2)},
    "atan": lambda x: atan2(x, x.lift(1)),
    "sin": _of_angle("sin", lambda sine, cosine: sine),
    "cos": _of_angle("cos", lambda sine, cosine: cosine),
    "tan": _of_angle("tan", lambda sine, cosine: sine / cosine),
}

IN_DOUBLE: dict[str, Callable[..., Floats]] = {
    "pow": lambda x, y: power(x, y, lambda size, y: exp2(log2(size) * y)),
    "hypot": hypot,
}
"""For float32 alone, which is widened first."""
