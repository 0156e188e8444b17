"""The accuracy of functions on packets, in units in the last place, and their special values."""

import itertools
import math

import numpy as np
import pytest
import scipy.special

from syclten import lazy
from tests.language.probes import Probe, run
from tests.targets import assert_matches, random

LENGTH, LANES = 2**16, 4

# Natively. A driver's own functions are held to OpenCL's loosest bound, which CUDA's also meet.
ULPS = {
    **dict.fromkeys(["sqrt", "fabs", "copysign", "floor", "ceil", "trunc", "rint"], 0.5),
    **dict.fromkeys(["exp", "exp2", "log", "log1p", "log2", "log10", "cosh", "hypot"], 2),
    **dict.fromkeys(["power", "cbrt"], 1),
    **dict.fromkeys(["expm1", "sinh", "tanh", "sin", "cos", "arctan", "arctan2"], 3),
    **dict.fromkeys(["arcsin", "arccos", "arcsinh", "arccosh", "arctanh"], 3),
    **dict.fromkeys(["tan", "erf"], 4),
}
DRIVER_ULPS = 16


def arguments(dtype):
    """Each lane's partner, for a function of two, is its mirror image within the packet."""
    limits, rng, part = np.finfo(dtype), np.random.default_rng(0), LENGTH // 8
    edges = [0, 1, 0.5, 2, 3, limits.smallest_subnormal, limits.tiny, limits.max, math.inf]
    specials = [*edges, *(-x for x in edges), math.nan]
    overflows = np.log([limits.max, limits.tiny, limits.smallest_subnormal])
    parts = [
        np.array([(a, b, a, b) for a, b in itertools.product(specials, repeat=2)]).ravel(),
        rng.integers(0, 256, part * limits.bits // 8, "u1").view(dtype),
        rng.uniform(-1, 1, part) * 10 ** rng.uniform(-9, 7, part),
        rng.uniform(-1, 1, part) + rng.choice([*overflows, *-overflows], part),
        rng.integers(-(2**19), 2**19, part) * (math.pi / 2),
        rng.uniform(-30, 30, part),
        rng.integers(-40, 40, part),
        rng.uniform(-2, 2, 2 * part),
    ]
    return np.concatenate([part.astype(dtype) for part in parts])[:LENGTH]


def exact(name, x):
    if name == "erf":
        return scipy.special.erf(x.astype("f8"))
    function, wide = getattr(np, name), x.astype(np.longdouble)
    return function(*[wide, wide.reshape(-1, LANES)[:, ::-1].ravel()][: function.nin])


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@np.errstate(all="ignore")
def test_functions(device, dtype):
    x = arguments(dtype)
    source, probe = np.tile(x, (len(ULPS), 1)), Probe("functions", (dtype, LANES, LENGTH, (*ULPS,)))
    _, results = run(device, probe, [source, np.zeros_like(source)], groups=LENGTH // LANES)
    for (name, ulps), result in zip(ULPS.items(), results, strict=True):
        true = exact(name, x)
        rounded = true.astype(dtype)
        is_special = ~np.isfinite(rounded) | (true == 0)
        np.testing.assert_array_equal(result[is_special], rounded[is_special], name)
        assert (np.signbit(result) == np.signbit(rounded))[true == 0].all(), name
        below_the_top = np.minimum(abs(rounded), np.finfo(dtype).max / 1.5)
        if device.device.backend != "native":  # one unit too many makes the largest infinite
            result = np.clip(result, np.finfo(dtype).min, np.finfo(dtype).max)
        errors = (abs(result - true) / np.spacing(below_the_top))[~is_special]
        # Where long double is only a double, the reference errs too.
        slack = np.finfo(true.dtype).eps >= np.finfo(dtype).eps
        most = ulps if device.device.backend == "native" else DRIVER_ULPS
        assert errors.max() <= most + slack, (name, x[~is_special][errors.argmax()])


@pytest.mark.parametrize(("dtype", "most"), [("f4", 10), ("f8", 22)])
def test_whole_results_come_out_whole(native, dtype, most):
    tens, bases = np.array([10**n for n in range(most + 1)], dtype), np.arange(1, 250, dtype=dtype)
    exponents = np.arange(most + 1, dtype=dtype)
    for result, expected in [
        (np.log10(lazy(tens)), exponents),
        (10 ** lazy(exponents), tens),
        (lazy(bases) ** 3, bases * bases * bases),
        (lazy(bases * bases) ** 1.5, bases * bases * bases),
        (np.cbrt(lazy(bases * bases * bases)), bases),
    ]:
        assert_matches(result.eval(), expected, tolerance=0)


def test_a_power_keeps_its_digits_near_the_ends_of_the_range(native):
    rng = np.random.default_rng(0)
    bases = np.concatenate([rng.uniform(0.7, 1.42, 50_000), 1 + rng.uniform(-1e-9, 1e-9, 999)])
    exponents = rng.uniform(-700, 700, len(bases)) / np.log(bases)
    true = bases.astype(np.longdouble) ** exponents
    errors = abs((lazy(bases) ** exponents).eval() - true) / np.spacing(true.astype("f8"))
    assert errors.max() <= 2


@pytest.mark.parametrize("dtype", ["u1", "i4", "i1", "i2", "u2", "u4"])
@np.errstate(all="ignore")
def test_integers_divide_exactly_beside_each_multiple(cpu, dtype):
    limits = np.iinfo(dtype)
    ends = np.array([0, 1, 2, 3, 7, -1, -3, limits.min, limits.max]).astype(dtype)
    b = np.concatenate([ends, random(300, dtype) >> random(300, "u1", 1) % limits.bits])
    multiples = np.concatenate([ends, random(99, dtype, 2)])[:, None] // b * b
    a = np.concatenate([multiples - 1, multiples, multiples + 1]).astype(dtype)
    b = b.astype(dtype)
    assert_matches((lazy(cpu.put(a)) // b).eval(), a // b)
    assert_matches((lazy(cpu.put(a)) % b).eval(), a % b)
