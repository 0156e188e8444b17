"""Recursive filters, against SciPy's and against extended precision."""

import numpy as np
import pytest
import scipy.signal
from hypothesis import given
from hypothesis import strategies as st

from syclten import lazy, signal
from tests.dask_arrays import FEW, assert_computes, chunked, chunks_of
from tests.targets import assert_matches, random, to_host

BAND = scipy.signal.butter(3, [0.05, 0.3], "band", output="sos")
LOW = scipy.signal.butter(3, 0.2)
FIR = scipy.signal.firwin(12, 0.3), [2.0]
FILTERS = {
    "sections": ("sosfilt", "sosfiltfilt", [BAND]),
    "polynomial": ("lfilter", "filtfilt", [LOW[0] * 2.5, LOW[1] * 2.5]),
    "transversal": ("lfilter", "filtfilt", FIR),
}
# Pieces of one line, whole lines in ragged bundles, and both with time as a slow axis.
LINES = [((4700,), 0), ((70, 150), 1), ((2500, 2), 0), ((3, 333, 21), 1)]
TIGHT = 1e-12


def states_for(form, shape, axis, dtype="f8"):
    _, _, filter = FILTERS[form]
    own = list(shape)
    own[axis] = 2 if form == "sections" else max(map(len, filter)) - 1
    return random([len(BAND), *own] if form == "sections" else own, dtype, seed=2)


@pytest.mark.parametrize("form", FILTERS)
@pytest.mark.sanitize
def test_one_way(target, form):
    name, _, filter = FILTERS[form]
    ours, theirs = getattr(signal, name), getattr(scipy.signal, name)
    for shape, axis in LINES:
        x, zi = random(shape, "f8"), states_for(form, shape, axis)
        lazily = ours(*filter, lazy(target.put(x)), axis)
        target.check(lazily.eval, theirs(*filter, x, axis), tolerance=TIGHT)
        found = ours(*filter, target.put(x), axis, target.put(zi))
        for result, expected in zip(found, theirs(*filter, x, axis, zi), strict=True):
            assert_matches(result, expected, TIGHT)


@pytest.mark.parametrize("form", FILTERS)
@pytest.mark.sanitize
def test_both_ways(target, form):
    _, name, filter = FILTERS[form]
    pads = [("odd", None), ("even", 100), ("constant", 1), (None, None)]
    for (shape, axis), pad in zip(LINES, pads, strict=True):
        x = random(shape, "f8") + 10
        lazily = getattr(signal, name)(*filter, lazy(target.put(x)), axis, *pad)
        target.check(lazily.eval, getattr(scipy.signal, name)(*filter, x, axis, *pad), "C", TIGHT)


@pytest.mark.parametrize("dtype", ["i2", "f4", "c8"])
def test_other_data(tuned, dtype):
    x = random((2, 900), dtype) // 4 if dtype == "i2" else random((2, 900), dtype)
    assert_matches(signal.sosfiltfilt(BAND, tuned.put(x)), scipy.signal.sosfiltfilt(BAND, x), TIGHT)


def test_complex_coefficients_carry_their_states(tuned):
    x, b, a = random(900, "c16"), [1, 0.5j], [1, -0.7 - 0.7j]
    assert_matches(signal.lfilter(b, a, tuned.put(x)), scipy.signal.lfilter(b, a, x), TIGHT)


@given(st.data())
def test_any_small_call(native, data):
    form = data.draw(st.sampled_from(list(FILTERS)))
    shape = data.draw(st.lists(st.integers(1, 30), min_size=1, max_size=3))
    axis, (name, _, filter) = data.draw(st.integers(-len(shape), len(shape) - 1)), FILTERS[form]
    x, zi = random(shape[::-1], "f8").T, states_for(form, shape, axis)
    found, wanted = (getattr(m, name)(*filter, x, axis, zi) for m in (signal, scipy.signal))
    for result, expected in zip(found, wanted, strict=True):
        assert_matches(result, expected, TIGHT)


@pytest.mark.parametrize("form", FILTERS)
def test_a_stream_in_parts_equals_the_whole(device, form):
    (name, _, filter), x = FILTERS[form], random(5000, "f8")
    states, parts = 0 * states_for(form, x.shape, 0), []
    for part in np.split(x, [1, 4, 4, 300]):
        y, states = getattr(signal, name)(*filter, device.put(part), zi=states)
        parts.append(to_host(y))
    assert_matches(np.concatenate(parts), getattr(scipy.signal, name)(*filter, x), TIGHT)


HARD = {
    "narrow": (scipy.signal.butter(4, 2e-4, output="sos"), 0),
    "offset": (scipy.signal.butter(4, 1e-3, "high", output="sos"), 1e6),
    "notch": (scipy.signal.tf2sos(*scipy.signal.iirnotch(0.003, 100)), 0),
    "high order": (scipy.signal.ellip(10, 0.1, 100, [0.01, 0.02], "band", output="sos"), 0),
}


@pytest.mark.parametrize("case", HARD)
def test_hard_filters_are_as_accurate_as_scipys(target, case):
    sos, offset = HARD[case]
    x = random(150_000, "f8") + offset
    exact = scipy.signal.sosfilt(sos.astype(np.longdouble), x)
    ours, theirs = to_host(signal.sosfilt(sos, target.put(x))), scipy.signal.sosfilt(sos, x)
    assert abs(ours - exact).max() <= 3 * abs(theirs - exact).max()


def test_narrow_results_keep_wide_states(native):
    sos, x = HARD["narrow"][0], random(50_000)
    assert_matches(
        signal.sosfilt(sos, x, dtype="f4"), scipy.signal.sosfilt(sos, x).astype("f4"), 2e-7
    )


@pytest.mark.parametrize("filter", [scipy.signal.butter(8, 0.02), scipy.signal.iircomb(0.025, 30)])
def test_long_polynomials_stay_serial(target, filter):
    x = random(5000, "f8")
    expected = scipy.signal.lfilter(*filter, x)
    noise = abs(expected - scipy.signal.lfilter(*filter, x.astype(np.longdouble))).max()
    assert abs(to_host(signal.lfilter(*filter, target.put(x))) - expected).max() <= 3 * noise


def test_a_nan_spoils_only_what_follows(target):
    x = random((3, 4700), "f8")
    x[0, 2345], x[1, -1] = np.nan, np.nan
    for name, _, filter in FILTERS.values():
        expected = getattr(scipy.signal, name)(*filter, x)
        assert_matches(getattr(signal, name)(*filter, target.put(x)), expected, TIGHT)


def test_an_unstable_filter_grows_only_once_it_is_excited(target):
    x, sos = np.zeros(9000), [[1, 0, 0, 1, -2, 0]]
    x[7000] = 1
    np.testing.assert_array_equal(
        to_host(signal.sosfilt(sos, target.put(x))), scipy.signal.sosfilt(sos, x)
    )


def test_a_silent_tail_ends_in_zeros(target):
    x = np.zeros((20, 30_000))
    x[:, 0] = 1
    for name, filter in [("sosfilt", [BAND]), ("lfilter", LOW)]:
        y = to_host(getattr(signal, name)(*filter, target.put(x)))
        np.testing.assert_allclose(y, getattr(scipy.signal, name)(*filter, x), 1e-6, 1e-300)
        assert not y[:, -100:].any()


def test_an_odd_pad_of_integers_does_not_wrap(native):
    x = np.full(200, 30_000, "i2")
    assert_matches(signal.sosfiltfilt(scipy.signal.tf2sos(*LOW), x), x.astype("f8"), TIGHT)


def test_new_coefficients_compile_nothing(native, launches):
    def kernels(order):
        launches.clear()
        signal.sosfiltfilt(scipy.signal.butter(order, 1 / order, output="sos"), np.ones(9000))
        return {launch.spec for launch in launches}

    assert kernels(2) == kernels(7)


def test_steady_states_lie_beside_the_coefficients(device):
    for name, filter in [("sosfilt_zi", [BAND]), ("lfilter_zi", LOW)]:
        states = getattr(signal, name)(*map(device.put, filter))
        assert isinstance(states, device.xp.ndarray)
        assert_matches(states, getattr(scipy.signal, name)(*filter))


X = np.ones((2, 50))


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda m: m.sosfilt(np.ones(4), X), ValueError, "n_sections"),
        (lambda m: m.sosfilt(2 * BAND, X), ValueError, "all ones"),
        (lambda m: m.sosfilt(BAND, X, zi=np.ones((3, 1, 2))), ValueError, r"\(3, 2, 2\)"),
        (lambda m: m.sosfilt(BAND, 1.0), ValueError, "dimension"),
        (lambda m: m.sosfilt(BAND, X, 2), IndexError, "axis"),
        (lambda m: m.lfilter([1], [0, 1], X), ValueError, "zero"),
        (lambda m: m.lfilter([], [1], X), ValueError, "empty"),
        (lambda m: m.lfilter(*LOW, X, zi=np.ones(3)), ValueError, "zi"),
        (lambda m: m.lfilter([1], [1, 2], [1, 2]), NotImplementedError, "int64"),
        (lambda m: m.filtfilt(*LOW, X, padlen=50), ValueError, "padlen"),
        (lambda m: m.filtfilt(*LOW, X, padtype="zeros"), ValueError, "padtype"),
        (lambda m: m.sosfiltfilt(BAND, X, 0), ValueError, "padlen"),
    ],
)
def test_errors_are_scipys(native, call, error, words):
    with pytest.raises(error):
        call(scipy.signal)
    with pytest.raises(error, match=words):
        call(signal)


def test_our_own_refusals(native):
    with pytest.raises(NotImplementedError, match="gust"):
        signal.filtfilt(*LOW, X, method="gust")
    with pytest.raises(TypeError, match="complex"):
        signal.sosfilt(BAND, X * 1j, dtype="f8")


@FEW
@given(st.data())
def test_chunks_hand_on_their_states(native, data):
    form = data.draw(st.sampled_from(list(FILTERS)))
    (one_way, both_ways, filter), x = FILTERS[form], random((3, 90), "f8")
    blocks, zi = chunked(x, data.draw(chunks_of(x.shape))), states_for(form, x.shape, 1)
    found, wanted = (
        getattr(m, one_way)(*filter, y, zi=zi) for m, y in ((signal, blocks), (scipy.signal, x))
    )
    for result, expected in zip(found, wanted, strict=True):
        assert_computes(result, expected, tolerance=TIGHT)
    padtype = data.draw(st.sampled_from(["odd", None]))
    expected = getattr(scipy.signal, both_ways)(*filter, x, padtype=padtype)
    assert_computes(
        getattr(signal, both_ways)(*filter, blocks, padtype=padtype), expected, None, TIGHT
    )


def test_chunks_on_a_device(device):
    x = random((4, 300), "f8")
    found = signal.sosfiltfilt(BAND, chunked(x, (3, 110), device))
    assert_computes(found, scipy.signal.sosfiltfilt(BAND, x), device, TIGHT)
