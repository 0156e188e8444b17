"""NumPy's functions of lazy tensors, and `evaluate`."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from syclten import evaluate, lazy
from syclten._compiler.process import Compiler
from syclten._core.operators import OF_COMPLEX
from tests.targets import assert_matches, random

STEPS = {
    "where": lambda t: np.where(t > 0.5, t, -1),
    "clip": lambda t: np.clip(t, 0, t[::-1]).clip(max=1),
    "round": lambda t: np.round(t * 100, -1) + t.round(2),
    "parts": lambda t: (t * (2 + 1j)).real - np.imag(np.conj(t * 1j)),
    "roll": lambda t: np.roll(t, (2, -7), (0, 1)) + np.roll(t, 3),
    "ravel": lambda t: np.ravel(t.T).reshape(t.shape),
    "sign": lambda t: np.sign(t) * np.heaviside(t, 0.5) + np.fmod(t, 0.25) + np.signbit(t),
}


@pytest.mark.sanitize
def test_each_step_and_several_results(tuned):
    x = random((5, 37))
    results = evaluate(*(step(lazy(tuned.put(x))) for step in STEPS.values()))
    for result, step in zip(results, STEPS.values(), strict=True):
        assert_matches(result, step(x))


@settings(max_examples=8)
@given(st.lists(st.sampled_from(list(STEPS.values())), min_size=2, max_size=3))
def test_any_chain_of_them(native, steps):
    expected = random((4, 19), "f8")
    tensor = lazy(expected)
    for step in steps:
        tensor, expected = step(tensor), step(expected)
    assert_matches(tensor.eval(), expected)


@pytest.mark.parametrize("dtype", ["c8", pytest.param("c16", marks=pytest.mark.wide)])
def test_functions_of_complex_numbers(device, dtype):
    z = np.concatenate([random(30, dtype) * 3, np.array([-4, 1 + 1e-5j, 1e-4, 2j], dtype)])
    functions = [getattr(np, name) for name in OF_COMPLEX]
    results = evaluate(*(function(lazy(device.put(z))) for function in functions))
    for result, function in zip(results, functions, strict=True):
        assert_matches(result, function(z))


def test_common_work_is_done_once(native, launches):
    x = random((20, 30))
    totals = lazy(x).cumsum(0)
    results = evaluate(totals + 1, totals.max(1), totals * 2)
    expected = x.cumsum(0)
    for result, wanted in zip(results, [expected + 1, expected.max(1), expected * 2], strict=True):
        assert_matches(result, wanted)
    assert len(launches) == 3


def test_results_may_replace_their_inputs(device):
    a, b = random(40), random(40, seed=1)
    x, y = device.put(a), device.put(b)
    assert evaluate(lazy(y)[::-1], lazy(x) + y, out=(x, y))[0] is x
    assert_matches(x, b[::-1])
    assert_matches(y, a + b)
    with pytest.raises(ValueError, match="same memory"):
        evaluate(lazy(x), lazy(y), out=(x, x))


def test_a_captured_float_compiles_nothing(device, monkeypatch):
    x = random(40)
    for gain in (0.5, -2.5, 1e-3):
        tensor = lazy(device.put(x)).map(lambda a: gain * a)  # noqa: B023
        largest = tensor.scan(lambda a, b: min(max(a, b), gain), identity=-np.inf)  # noqa: B023
        assert_matches(largest.eval()[1:], np.maximum.accumulate(gain * x).clip(max=gain)[1:])
        monkeypatch.setattr(Compiler, "_compile", None)


def test_dpnps_own_error_shows_the_way_round(sycl):
    with pytest.raises(TypeError, match="use NumPy's functions"):
        sycl.xp.exp(lazy(sycl.put([1.0])))
