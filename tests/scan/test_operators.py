"""Which Python objects serve as operators, and the warning for one that is not associative."""

import math
import operator
from functools import partial

import numpy as np
import pytest

import syclten
from syclten._ops import associativity
from syclten._ops.associativity import check_associative
from syclten._ops.operators import read_operator
from tests.dask_arrays import then
from tests.scan.test_tuples import higher, times, welford
from tests.targets import assert_matches, random


@pytest.fixture(autouse=True)
def first_meeting(monkeypatch):
    monkeypatch.setattr(associativity, "_tried", set())


@pytest.mark.parametrize(
    ("op", "ufunc", "dtype"),
    [
        (max, np.maximum, "f4"),
        (min, np.minimum, "f4"),
        (operator.add, np.add, "f4"),
        (operator.xor, np.bitwise_xor, "i4"),
        (np.hypot, np.hypot, "f4"),
        (math.gcd, np.gcd, "i4"),
        (partial(max), np.maximum, "f4"),
    ],
)
def test_pythons_own_functions(device, op, ufunc, dtype):
    x = random((3, 700), dtype)
    x[:, 0] = abs(x[:, 0])
    assert_matches(syclten.scan(device.put(x), op), ufunc.accumulate(x, 1))


def test_with_an_identity_they_are_functions_like_any_other(device):
    result = syclten.scan(device.put(np.int8([100, 100, 7])), operator.add, identity=0)
    assert_matches(result, np.int8([100, -56, -49]))


def clamped(low, a, b, scale=1, *, high):
    return max(low, min((a + b) * scale, high))


def test_a_partial_function(device):
    x = np.arange(40, dtype="i4")
    for high in (100, 500):
        result = syclten.scan(device.put(x), partial(clamped, 0, high=high), identity=0)
        assert_matches(result, np.minimum(x.cumsum(dtype="i4"), high))


@pytest.mark.parametrize(
    "op", [partial(clamped, 0), partial(clamped, 0, 1, 2, high=3), partial(max, 1), operator.sub]
)
@pytest.mark.no_device
def test_other_callables_are_refused(op):
    with pytest.raises(TypeError, match="op must"):
        read_operator(op, "op")


def test_a_recurrence_in_disguise_warns_once_at_the_users_line(device):
    x, smooth = device.put(random(5)), lambda y, x: 0.5 * y + x
    example = r"op\(op\(1.0, 2.0\), 3.0\) = 4.25, but op\(1.0, op\(2.0, 3.0\)\) = 4.5"
    with pytest.warns(RuntimeWarning, match=f"{example}.*linear_recurrence") as caught:
        syclten.scan(x, smooth, identity=0)
    assert [warning.filename for warning in caught] == [__file__]
    syclten.scan(x, smooth, identity=0)


def test_reduce_and_contract_warn_too(device):
    x = syclten.lazy(device.put(random(5)))
    with pytest.warns(RuntimeWarning, match="op is not associative"):
        syclten.reduce(x, lambda a, b: a - b, identity=0)
    with pytest.warns(RuntimeWarning, match="add is not associative"):
        syclten.contract(x, x, [(0, 0)], add=lambda a, b: (a + b) / 2, identity=0)


def check(op, dtype):
    check_associative(op, read_operator(op, "op"), np.dtype(dtype), "op")
    return len(associativity._tried)


@pytest.mark.no_device
@pytest.mark.parametrize(
    ("op", "dtype"),
    [
        (lambda a, b: 0.999 * a + b, "f4"),
        (lambda a, b: a * 10 + b, "u1"),
        (lambda a, b: abs(a - b), "i8"),
        (lambda a, b: not (a and b), "?"),
        (lambda a, b: a / b, "c8"),
        (lambda a, b: (a[0] + b[0], (a[1] + b[1]) / 2), "i4,f4"),
    ],
)
def test_what_is_not_associative(op, dtype):
    with pytest.warns(RuntimeWarning, match="not associative"):
        check(op, dtype)


@pytest.mark.no_device
@pytest.mark.parametrize(
    ("op", "dtype"),
    [
        (lambda a, b: a + b - a * b, "f2"),
        (lambda a, b: a * b / (a + b), "f4"),
        (lambda a, b: np.float32(math.sqrt(a * a + b * b)), "f4"),
        (lambda a, b: math.log(math.exp(a) + math.exp(b)), "f8"),
        (lambda a, b: min(a + b, 9), "i4"),
        (lambda a, b: a * b, "i1"),
        (lambda a, b: a != b, "?"),
        (then, "i8"),
        (higher, "f4,i4"),
        (welford, "i8,f4,f4"),
        (times, "u1," * 9),
    ],
)
def test_what_is_associative_passes_in_silence(op, dtype):
    assert check(op, dtype) == 1
