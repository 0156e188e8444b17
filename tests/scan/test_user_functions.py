"""A user's function computes in a kernel as it would on NumPy's scalars."""

import linecache
import math
import types

import numpy as np
import pytest

import syclten
from tests.targets import assert_matches, random

SCALE = 1


def pairwise(device, function, a, b):
    """`function` on each pair. NaN, or 77, stands for the identity, so any function will do."""
    nothing = math.nan if a.dtype.kind in "fc" else 77

    def guarded(x, y):
        if x == nothing or x != x:
            return y
        return x if y == nothing or y != y else function(x, y)

    return syclten.reduce(device.put(np.stack([a, b])), guarded, axis=0, identity=nothing)


def clamp(x, limit=3):
    return min(max(x, -limit), limit)


def euclid(a, b):
    while b:
        a, b = b, a % b
    return a


THIRD = np.float64(1 / 3)
FUNCTIONS = {
    "wraps at each step": ("i1", lambda a, b: (a * b + 100) // 4),
    "divides": ("i4", lambda a, b: a // b + a % b),
    "shifts": ("i2", lambda a, b: (a << (b & 31)) ^ (a >> (b & 31)) | ~b & 1),
    "compares exactly": ("u8", lambda a, b: a if a > -1 and not b < 5 else b**3),
    "loops": ("i4", lambda a, b: euclid(a, b) + math.gcd(a, b)),
    "floors": ("f4", lambda a, b: a // b + a % 0.25 + int(a) + math.floor(b)),
    "floors the huge": ("f4", lambda a, b: math.floor(a * 1e20) + round(b * 1e20)),
    "looks in tuples": (
        "i4",
        lambda a, b: a if b in (0, -1) else 2 ** (int(b) % 5) + (int(b) not in (1, 2.5)),
    ),
    "divides by zero": ("f4", lambda a, b: a / b),
    "weak": ("f4", lambda a, b: (a + 1e8) - 1e8 + b * 2.5),
    "strong": ("f4", lambda a, b: (a + THIRD + 1e8) - 1e8 + np.float32(b)),
    "math": (
        "f8",
        lambda a, b: math.hypot(a, b) + math.exp(-abs(a)) * math.pi + np.maximum(a, b) ** 2,
    ),
    "helpers": ("f4", lambda a, b: clamp(9 * a) + clamp(b, 0.5) if a < b else 0),
    "complex": ("c8", lambda a, b: a * np.conj(b) / (a + 5) + abs(b) + a.real * 1j),
}


@pytest.mark.parametrize("name", FUNCTIONS)
@pytest.mark.filterwarnings("ignore:op is not associative")
def test_arithmetic_is_numpys(device, name):
    dtype, function = FUNCTIONS[name]
    a, b = random(64, dtype), random(64, dtype, seed=1)
    b[:2] = 0
    if a.dtype.kind == "i":
        a[2], b[2] = np.iinfo(dtype).min, -1
        a[a == 77] = b[b == 77] = 1
    with np.errstate(all="ignore"):
        expected = np.array([function(x, y) for x, y in zip(a, b, strict=True)]).astype(dtype)
    assert_matches(pairwise(device, function, a, b), expected)


def test_a_changed_value_never_runs_a_stale_kernel(device, monkeypatch):
    x, settings, offset = device.put(np.int32([[3], [4]])), types.SimpleNamespace(bias=0), 0

    def function(a, b):
        return a + b + (SCALE + offset + settings.bias if a and b else 0)

    def result():
        return int(syclten.reduce(x, function, identity=0))

    assert result() == 8
    monkeypatch.setitem(globals(), "SCALE", 10)
    assert result() == 17
    offset = 100
    assert result() == 117
    settings.bias = 1000
    assert result() == 1117


def test_functions_of_the_same_name_are_told_apart(device):
    def remainder(power):
        product = syclten.contract(
            device.put([3]), [39], [], multiply=lambda a, b: power(a, b) % 1000
        )
        return int(product[0, 0])

    assert [remainder(power) for power in (pow, math.pow)] == [3**39 % 1000, 3.0**39 % 1000]


def test_the_same_lambda_made_again_is_the_same_kernel(device, launches):
    for _ in range(2):
        syclten.scan(device.put(np.int32([1, 2])), lambda a, b, k=1: a + b * k, identity=0)
    assert launches[0].spec == launches[1].spec


@pytest.mark.parametrize(
    "body",
    [
        "a + len(str(b))",
        "a.bit_length()",
        "a + undefined",
        "a << 0.5",
        "(a + b)[0]",
        "np.select(a, b)",
        "None",
        "math.factorial(a)",
    ],
)
@pytest.mark.filterwarnings("ignore:op is not associative")
def test_an_error_points_at_the_line_of_a_notebooks_cell(device, monkeypatch, body):
    source, names = f"def op(a, b):\n    a += 1\n    return {body}\n", {"math": math, "np": np}
    monkeypatch.setitem(linecache.cache, "<cell 3>", (0, None, source.splitlines(True), "<cell 3>"))
    exec(compile(source, "<cell 3>", "exec"), names)
    with pytest.raises(RuntimeError, match='File "<cell 3>", line 3') as caught:
        syclten.scan(device.put(np.int32([1, 2])), names["op"], identity=0)
    assert body in str(caught.value)
    assert len(str(caught.value)) < 400


def test_a_captured_array_is_refused_by_name(device):
    table = np.arange(3)
    with pytest.raises(TypeError, match="uses table"):
        syclten.scan(device.put([1, 2]), lambda a, b: table[a], identity=0)


def test_a_subscript_of_a_number_is_refused_in_a_map(device):
    with pytest.raises(RuntimeError, match="a number takes no subscript"):
        syclten.lazy(device.put([1, 2])).map(lambda a: a[a]).eval()
