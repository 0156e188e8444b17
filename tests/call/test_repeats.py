"""A repeated call takes a short way, and must notice all that makes it another call."""

import weakref

import numpy as np
import pytest
import scipy.ndimage

import syclten
from syclten import ndimage, signal
from syclten._call import repeats
from syclten._call.eager import EagerCall
from tests.targets import POISON, assert_matches, random, to_host


@pytest.fixture
def long_ways(monkeypatch):
    """The operations of the calls that were not replayed."""
    taken, run_all = [], EagerCall.run_all

    def counting(call, operation, *rest):
        taken.append(operation)
        return run_all(call, operation, *rest)

    monkeypatch.setattr(EagerCall, "run_all", counting)
    return taken


V = random((3, 3), seed=7)
CALLS = {
    "cumsum": (lambda x: syclten.cumsum(x, axis=1), lambda x: x.cumsum(1)),
    "sum": (syclten.sum, np.sum),
    "matmul": (lambda x: syclten.matmul(x, x), lambda x: x @ x),
    "gaussian": (
        lambda x: ndimage.gaussian_filter(x, 1.0),
        lambda x: scipy.ndimage.gaussian_filter(x, 1),
    ),
    "weights": (lambda x: ndimage.correlate(x, V), lambda x: scipy.ndimage.correlate(x, V)),
}


@pytest.mark.parametrize("name", CALLS)
def test_new_data_takes_the_short_way_to_a_new_result(device, long_ways, name):
    ours, theirs = CALLS[name]
    inputs = [random((20, 20), seed=seed) for seed in range(5)]
    results = [ours(device.put(x)) for x in inputs]
    assert len(long_ways) <= 2  # a process's first array of a library is not yet known
    for x, result in zip(inputs, results, strict=True):
        assert type(result) is type(results[0])
        assert_matches(result, theirs(x))


def test_a_call_in_stages_still_looks_at_its_data(device, long_ways):
    a, v = random(30_000), random(16_000)
    weights = device.put(v)
    syclten.sum(weights)  # a library's first call is not recorded
    long_ways.clear()
    for spoilt in (False, False, True):
        a[9000] = np.nan if spoilt else a[9000] + 1
        result = syclten.convolve(device.put(a), weights, method="auto")
        assert_matches(result, np.convolve(a.astype("f8"), v).astype("f4"))
    assert len(long_ways) == (3 if device.xp is np else 1)


def test_out_is_checked_for_overlap_each_time(device, long_ways):
    x = random(60)
    for shift in (30, 30, 30, 29, 1, 0, 30):
        memory = device.put(x)
        out = memory[shift : shift + 30]
        assert syclten.cumsum(memory[:30], out=out) is out
        assert_matches(out, x[:30].cumsum())
    assert 3 <= len(long_ways) <= 4


def test_two_arrays_where_there_was_one(device):
    a, b = random((20, 20)), random((20, 20), seed=1)
    for _ in range(2):
        same = device.put(a)
        syclten.matmul(same, same)
    assert_matches(syclten.matmul(device.put(a), device.put(b)), a @ b)


@pytest.mark.parametrize("on_device", [False, True])
def test_a_filter_that_changes_in_place(device, on_device):
    x, weights = random((20, 20)), V.copy()
    integers, given = (x * 50).astype("i4"), device.put(weights) if on_device else weights
    for turn in range(4):
        if turn == 3:
            given *= 3
        now = to_host(given)
        assert_matches(ndimage.correlate(device.put(x), given), scipy.ndimage.correlate(x, now))
        result = ndimage.correlate(device.put(integers), given)
        assert_matches(result, scipy.ndimage.correlate(integers, now))


def test_a_filter_that_is_no_longer_finite(tuned):
    x, v = random(300) + 2, np.ones(5, "f4")
    for turn in range(4):
        v[0] = np.inf if turn == 3 else 1
        assert_matches(syclten.convolve(tuned.put(x), v), np.convolve(x, v))


def test_an_array_that_is_its_own_filter(native):
    for seed in range(3):
        x = random((3, 3), seed=seed)
        assert_matches(ndimage.correlate(x, x), scipy.ndimage.correlate(x, x))


def test_values_that_are_equal_but_not_the_same(device):
    x = device.put(np.zeros((20, 20), "f4"))
    for _ in range(2):
        syclten.cumsum(x, 1), syclten.max(x[:, :0], 1, initial=0.0), syclten.convolve(x, [1])
    for axis in (True, 1.0):
        with pytest.raises(TypeError, match="axis"):
            syclten.cumsum(x, axis)
    assert np.signbit(to_host(syclten.max(x[:, :0], 1, initial=-0.0))).all()
    assert syclten.convolve(x, [True]).dtype == "f4"


def test_memory_that_is_read_only_unaligned_or_swapped(native):
    x, out = random(30), np.full(30, POISON, "f4")
    unaligned = np.frombuffer(bytearray(121), "f4", offset=1)
    for turn in range(3):
        unaligned[:] = x = x + turn
        for variant in (x, unaligned, x.astype(">f4")):
            assert_matches(syclten.cumsum(variant, out=out), x.cumsum())
    out.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        syclten.cumsum(x, out=out)


def test_a_warning_is_given_each_time(native):
    for _ in range(3):
        with pytest.warns(RuntimeWarning, match="empty"):
            syclten.mean(np.zeros(0, "f4"))
        signal.convolve(np.ones(9, "f4"), np.ones(1, "f4"), method="fft")
    with pytest.warns(RuntimeWarning, match="NaN"):
        signal.convolve(np.full(9, np.nan, "f4"), np.ones(1, "f4"), method="fft")


def test_so_is_numpys_for_a_number_that_overflows(native):
    for _ in range(3):
        with pytest.warns(RuntimeWarning, match="overflow"):
            syclten.linear_recurrence(np.ones(4, "f4"), 1e300)


def test_a_complex_zero_keeps_its_sign(native):
    for zero in (-0.0, 0.0):
        result = syclten.max(np.ones(0, "c8"), initial=complex(zero, 2))
        assert np.signbit(result.real) == np.signbit(zero)


def test_no_array_is_kept_and_the_replays_are_few(native):
    x = random(2000)
    alive = weakref.ref(x)
    for n in range(2 * repeats.MOST_REPLAYS):
        result = weakref.ref(syclten.cumsum(x[: 1000 + n]))
    del x
    assert (alive(), result()) == (None, None)
    assert 0 < len(repeats.replays) <= repeats.MOST_REPLAYS


def test_a_repeated_expression_takes_new_numbers_and_data(device, monkeypatch):
    def shifted(x, offset):
        return (syclten.lazy(device.put(x)) + offset).eval()

    first, second = random((9, 40)), random((9, 40), seed=1)
    assert_matches(shifted(first, 1.5), first + 1.5, 0)
    monkeypatch.delattr("syclten._lazy.evaluation.EagerCall")
    assert_matches(shifted(second, -3.0), second - 3, 0)


def test_an_error_shows_nothing_of_the_short_way(native):
    with pytest.raises(TypeError, match="set") as raised:
        syclten.cumsum({1, 2})
    assert raised.value.__context__ is None
