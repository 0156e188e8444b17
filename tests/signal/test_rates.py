"""Changes of rate, local fits and the analytic signal, against SciPy's."""

import numpy as np
import pytest
import scipy.signal
from hypothesis import given
from hypothesis import strategies as st

from syclten import lazy, signal
from tests.dask_arrays import FEW, assert_computes, chunked, chunks_of
from tests.targets import assert_matches, random, to_host

MODES = ["constant", "edge", "reflect", "symmetric", "wrap"]
MODES += ["smooth", "line", "antisymmetric", "antireflect"]
LEVELS = ["mean", "median", "minimum", "maximum"]
TIGHT = 1e-12


def check(target, name, *arguments, tolerance=TIGHT, **options):
    """The longest array among the arguments is the signal."""
    x = max(arguments, key=np.size)
    lazily = [lazy(target.put(x)) if one is x else one for one in arguments]
    expected = getattr(scipy.signal, name)(*arguments, **options)
    target.check(getattr(signal, name)(*lazily, **options).eval, expected, tolerance=tolerance)


@pytest.mark.parametrize(
    ("shape", "axis", "up", "down", "taps"),
    [
        ((4000,), 0, 16, 15, 321),
        ((21, 700), 1, 3, 2, 31),
        ((900, 19), 0, 2, 7, 50),
        ((3000, 2), 0, 6, 4, 5),
        ((5, 4000), 1, 2, 3, 2500),
        ((3, 3000), 1, 1, 4, 41),
    ],
)
@pytest.mark.sanitize
def test_each_way_through_a_change_of_rate(target, shape, axis, up, down, taps):
    for mode in ("constant", "antireflect"):
        check(target, "upfirdn", random(taps, "f8", 1), random(shape, "f8"), up, down, axis, mode)


@given(st.data())
def test_any_small_change_of_rate(native, data):
    shape = data.draw(st.lists(st.integers(2, 9), min_size=1, max_size=3))
    up, down, taps = (data.draw(st.integers(1, most)) for most in (7, 7, 60))
    axis, x = data.draw(st.integers(0, len(shape) - 1)), random(shape, "f8")
    for mode in MODES:
        arguments = random(taps, "f8", 1), x, up, down, axis, mode, 1.5
        assert_matches(signal.upfirdn(*arguments), scipy.signal.upfirdn(*arguments), TIGHT)


@pytest.mark.parametrize("dtype", ["i2", "f4", "c8"])
def test_resampling_other_data(device, dtype):
    check(device, "resample_poly", random(3000, dtype), 3, 2, tolerance=1e-6)


@pytest.mark.parametrize("padtype", [*LEVELS, "line"])
def test_each_padtype(device, padtype):
    x, options = random((60, 3), "f8") + 5, {"padtype": padtype}
    expected = scipy.signal.resample_poly(x, 4, 6, **options)
    assert_matches(signal.resample_poly(device.put(x), 4, 6, **options), expected, TIGHT)
    found = signal.resample_poly(chunked(x, (25, 2), device), 4, 6, **options)
    assert_computes(found, expected, device, TIGHT)


def test_a_nan_reaches_only_the_outputs_that_draw_on_it(target):
    x, h = random(4000, "f8"), np.ones(31)
    x[2000] = np.nan
    spoiled = np.isnan(to_host(signal.upfirdn(h, target.put(x), 3, 2)))
    np.testing.assert_array_equal(spoiled, scipy.signal.upfirdn(h, np.isnan(x), 3, 2) > 0)


@pytest.mark.parametrize("zero_phase", [True, False])
@pytest.mark.parametrize("ftype", ["iir", "fir", scipy.signal.dlti(*scipy.signal.butter(3, 0.1))])
def test_decimate(device, ftype, zero_phase):
    x, options = random((3, 500), "f8"), {"ftype": ftype, "zero_phase": zero_phase}
    expected = scipy.signal.decimate(x, 7, **options)
    assert_matches(signal.decimate(device.put(x), 7, **options), expected, TIGHT)


def test_decimating_float32_by_much_stays_stable(native):
    x = random(20_000)
    assert_matches(signal.decimate(x, 16), scipy.signal.decimate(x, 16), 1e-4)


@pytest.mark.parametrize("mode", ["interp", "mirror", "constant", "nearest", "wrap"])
def test_savgol_filter(device, mode):
    x = random((3, 40), "f8")
    for window, degree, derivative in [(7, 3, 0), (10, 4, 2), (40, 2, 1), (5, 1, 3), (1, 0, 0)]:
        arguments = x, window, degree, derivative, 0.5, 1, mode, 2.5
        check(device, "savgol_filter", *arguments, tolerance=1e-10)


def test_a_wide_fit_of_high_degree_keeps_its_polynomial(native):
    x = np.linspace(-1, 2, 3001) ** 9
    assert_matches(signal.savgol_filter(x, 1001, 9), x, TIGHT)


@pytest.mark.parametrize(("axis", "length"), [(1, None), (0, None), (1, 37), (1, 100), (0, 1)])
def test_hilbert(device, axis, length):
    check(device, "hilbert", random((5, 64), "f8"), length, axis)


def test_dtype_keeps_float32(native):
    x, h = random(300), np.ones(5)
    assert_matches(signal.upfirdn(h, x, 2, dtype="f4"), scipy.signal.upfirdn(h, x, 2).astype("f4"))
    assert_matches(signal.hilbert(x), scipy.signal.hilbert(x))


@FEW
@given(st.data())
def test_chunks(native, data):
    x, h = random((3, 90), "f8"), random(data.draw(st.integers(1, 40)), "f8", 1)
    blocks = chunked(x, data.draw(chunks_of(x.shape)))
    up, down = (data.draw(st.integers(1, 5)) for _ in range(2))
    calls = [lambda m, x, mode=mode: m.upfirdn(h, x, up, down, mode=mode) for mode in MODES]
    calls += [lambda m, x: m.savgol_filter(x, 9, 2), lambda m, x: m.hilbert(x, 100)]
    for call in [*calls, lambda m, x: m.decimate(x, 3)]:
        assert_computes(call(signal, blocks), call(scipy.signal, x), tolerance=TIGHT)


X = np.ones(50)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda m: m.upfirdn([], X), "empty"),
        (lambda m: m.upfirdn([1], X, 0), "up"),
        (lambda m: m.upfirdn([1], X, mode="mirror"), "mode"),
        (lambda m: m.resample_poly(X, 1.5, 2), "whole"),
        (lambda m: m.resample_poly(X, 1, 2, padtype="mean", cval=1), "cval"),
        (lambda m: m.decimate(X, 2, ftype="cheby"), "ftype"),
        (lambda m: m.savgol_filter(X, 3, 3), "polyorder"),
        (lambda m: m.savgol_filter(X, 51, 3), "window_length"),
        (lambda m: m.hilbert(X * 1j), "real"),
        (lambda m: m.hilbert(X, 0), "positive"),
    ],
)
def test_errors_are_scipys(native, call, words):
    for module, pattern in [(scipy.signal, None), (signal, words)]:
        with pytest.raises(ValueError, match=pattern):
            call(module)


def test_an_absurd_rate_is_refused_at_once(native):
    with pytest.raises(ValueError, match="in steps"):
        signal.resample_poly(X, 10**9 + 7, 10**9)
