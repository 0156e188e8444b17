"""Scans and reductions over tuples of arrays."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import syclten
from tests.dask_arrays import FEW, assert_computes, chunked, chunks_of
from tests.targets import POISON, assert_matches, random, to_host

NOWHERE = (-np.inf, -1)
EYE = (1, 0, 0, 0, 1, 0, 0, 0, 1)


def higher(a, b):
    return b if b[0] > a[0] else a


def welford(a, b):
    (m, a_mean, a_squares), (n, b_mean, b_squares) = a, b
    gap, share = b_mean - a_mean, n / max(m + n, 1)
    return m + n, a_mean + gap * share, a_squares + b_squares + gap * gap * m * share


def times(a, b):
    def entry(i, j):
        return a[3 * i] * b[j] + a[3 * i + 1] * b[3 + j] + a[3 * i + 2] * b[6 + j]

    return (
        entry(0, 0), entry(0, 1), entry(0, 2),
        entry(1, 0), entry(1, 1), entry(1, 2),
        entry(2, 0), entry(2, 1), entry(2, 2),
    )  # fmt: skip


def running_argmax(x, axis):
    peaks = np.maximum.accumulate(x, axis)
    index = np.indices(x.shape, "i4")[axis]
    rises = np.diff(peaks, axis=axis, prepend=-np.inf) > 0
    return peaks, np.maximum.accumulate(index * rises, axis)


def steps_along(x, axis):
    return np.indices(x.shape, "i4", sparse=True)[axis]


def assert_all_match(results, expected, tolerance=None):
    assert type(results) is tuple
    for result, wanted in zip(results, expected, strict=True):
        assert_matches(result, wanted, tolerance)


@pytest.mark.sanitize
@pytest.mark.parametrize(("shape", "axis"), [((70_001,), 0), ((5, 700), 1), ((700, 37), 0)])
def test_a_running_argmax(tuned, shape, axis):
    x = random(shape)
    arrays = tuned.put(x), tuned.put(steps_along(x, axis))
    out = tuple(tuned.put(np.full(shape, POISON, dtype)) for dtype in ("f4", "i4"))
    results = syclten.scan(arrays, higher, axis=axis, identity=NOWHERE, out=out)
    assert all(result is given for result, given in zip(results, out, strict=True))
    assert_all_match(results, running_argmax(x, axis), 0)
    totals = syclten.reduce(arrays, higher, axis=axis, identity=NOWHERE)
    assert_all_match(totals, (x.max(axis), x.argmax(axis).astype("i4")), 0)


def test_welfords_variance(device):
    x = random((3, 5000), "f8") + 1e4
    options = {"identity": (0, 0, 0), "dtype": ("i8", None, "f8")}
    n, mean, squares = syclten.scan((1, device.put(x), 0), welford, **options)
    counts = np.broadcast_to(np.arange(1, 5001), x.shape)
    assert_all_match((n, mean), (counts, x.cumsum(1) / counts), 1e-12)
    variance = to_host(squares) / counts
    np.testing.assert_allclose(
        variance[:, [1, 99, -1]].T, [x[:, :k].var(1) for k in (2, 100, 5000)]
    )


@pytest.mark.sanitize
def test_a_chain_of_matrices_keeps_its_order(tuned):
    # Each has an odd determinant, so that no product wraps to zero.
    matrices = random((2001, 3, 3), "u4") << 1 | np.eye(3, dtype="u4")
    on_device = tuned.put(matrices).reshape(-1, 9)
    results = syclten.scan(tuple(on_device[:, i] for i in range(9)), times, identity=EYE)
    expected = np.array(list(itertools.accumulate(matrices, np.matmul)))
    assert_all_match(results, expected.reshape(-1, 9).T)


def test_exclusive_reversed_segments(device):
    x, starts = random(300), random(300, "?", seed=1)
    at = steps_along(x, 0)
    options = {"exclusive": True, "reverse": True, "segments": device.put(starts)}
    results = syclten.scan((device.put(x), at), higher, identity=NOWHERE, **options)
    ends = [next((j for j in range(i + 1, 300) if starts[j]), 300) for i in range(300)]
    best = [i + 1 + x[i + 1 : end].argmax() if end > i + 1 else -1 for i, end in enumerate(ends)]
    assert_all_match(results, (np.append(x, np.float32(-np.inf))[best], np.int32(best)), 0)


def test_results_may_overwrite_the_inputs_or_be_left_to_the_call(device):
    x = random((5, 700))
    expected, at = running_argmax(x, 1), device.put(steps_along(x, 1))
    values = device.put(x)
    assert_all_match(
        syclten.scan((values, at), higher, identity=NOWHERE, out=(values, None)), expected
    )
    values = device.put(x)
    out = values[::-1], np.empty(x.shape, "i8")
    syclten.scan((values, at), higher, identity=NOWHERE, out=out)
    assert_all_match((values[::-1], out[1].astype("i4")), expected)


def test_a_mask_and_an_initial_tuple(device):
    x, mask = random((5, 700)), random((5, 700), "?", seed=1)
    mask[4] = False
    arrays, options = (device.put(x), steps_along(x, 1)), {"axis": 1, "identity": NOWHERE}
    results = syclten.reduce(arrays, higher, initial=(0, 999), where=mask, **options)
    at = np.where(mask.any(1), np.where(mask, x, 0).argmax(1), 999).astype("i4")
    assert_all_match(results, (x.max(1, initial=0, where=mask), at), 0)


def test_lazy_results_share_one_scan(device):
    x = random((5, 700))
    peaks, at = running_argmax(x, 1)
    tensor = syclten.lazy(device.put(x))
    lazy_peaks, lazy_at = syclten.scan((tensor, steps_along(x, 1)), higher, identity=NOWHERE)
    both = lazy_at.astype("f4") + lazy_peaks
    assert both.explain().count(": scan") == 1
    assert_all_match((both.eval(), lazy_at.eval()), (at.astype("f4") + peaks, at))
    out = tuple(device.put(np.zeros_like(one)) for one in (peaks, at))
    syclten.scan((tensor * 1, steps_along(x, 1)), higher, identity=NOWHERE, out=out)
    assert_all_match(out, (peaks, at))


@FEW
@given(chunks=chunks_of((23, 17)), axis=st.sampled_from([0, 1]))
def test_on_chunks(device, chunks, axis):
    x = random((23, 17))
    arrays, options = (
        (chunked(x, chunks, device), steps_along(x, axis)),
        {"axis": axis, "identity": NOWHERE},
    )
    expected = running_argmax(x, axis)
    for result, wanted in zip(syclten.scan(arrays, higher, **options), expected, strict=True):
        assert_computes(result, wanted, device)
    for result, wanted in zip(syclten.reduce(arrays, higher, **options), expected, strict=True):
        assert_computes(result, wanted.take(-1, axis), device)


def test_a_tuple_without_a_tuple_as_identity_is_an_array(device):
    assert_matches(syclten.scan(((1, 2), (3, 4))), np.array([[1, 3], [3, 7]]))


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        (lambda x: {"x": x}, TypeError, "x must be a tuple"),
        (lambda x: {"x": (x, x, x)}, ValueError, "x has 3 members"),
        (lambda x: {"x": (x, x[:2])}, ValueError, r"x\[0\] \(3,\) and x\[1\] \(2,\)"),
        (lambda x: {"x": (x,) * 17, "identity": (0,) * 17}, ValueError, "1 to 16 members"),
        (lambda x: {"op": "add"}, TypeError, "function of two tuples"),
        (lambda x: {"op": lambda a, b: a[0] + b[0]}, RuntimeError, "tuple of 2 numbers"),
        (lambda x: {"identity": (0, 0.5), "dtype": ("f4", "i4")}, ValueError, r"identity\[1\]"),
        (lambda x: {"out": x}, TypeError, "out must be a tuple"),
        (lambda x: {"out": (x, x)}, ValueError, "same memory"),
        (lambda x: {"x": (x[1:], 1), "out": (x[:-1], x[1:])}, ValueError, "same memory"),
        (lambda x: {"x": ([1, 2], [0, 1]), "identity": 0}, RuntimeError, "must be a tuple too"),
    ],
)
def test_bad_arguments(device, change, error, message):
    x = device.put(random(3))
    with pytest.raises(error, match=message):
        syclten.scan(**{"x": (x, x), "op": higher, "identity": (0, 0), **change(x)})
