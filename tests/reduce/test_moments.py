"""`var` and `std`."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import syclten
from tests.dask_arrays import FEW, assert_computes, chunked, chunks_of
from tests.reduce.test_reductions import every_axes
from tests.scan.test_scans import LENGTHS, SHAPES
from tests.targets import DTYPES, assert_matches, random, to_host


def exact(name, x, *arguments, **options):
    """NumPy's two passes in extended precision, rounded to its usual dtype."""
    wide = x.astype(np.clongdouble if x.dtype.kind == "c" else np.longdouble)
    dtype = x.real.dtype if x.dtype.kind in "fc" else "f8"
    return getattr(np, name)(wide, *arguments, **options).astype(dtype)


@pytest.mark.sanitize
@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_every_set_of_axes(tuned, order, shape):
    x = random(shape)
    for turn, axes in enumerate(every_axes(x.ndim)):
        options = {"axis": axes, "keepdims": bool(turn % 2)}
        call = partial(syclten.var, tuned.put(x, order), **options)
        tuned.check(call, exact("var", x, **options), order, tolerance=2e-7)


def test_lengths_around_every_edge(tuned):
    for length in LENGTHS:
        x = random(length)
        assert_matches(syclten.var(tuned.put(x)), exact("var", x), tolerance=2e-7)


@pytest.mark.parametrize(
    "dtype",
    [pytest.param(t, marks=[] if t.char in "BF" else pytest.mark.wide) for t in DTYPES],
    ids=str,
)
def test_every_dtype(device, dtype):
    x = random((3, 700), dtype)
    device.check(partial(syclten.std, device.put(x), 1, ddof=1), exact("std", x, 1, ddof=1))


@pytest.mark.parametrize("first", [0, 1e3], ids=["plain", "after an outlier"])
def test_an_offset_costs_no_digits(device, first):
    x = 2e8 + random((3, 40_000), "f8")
    x[:, 0] += first
    result = syclten.var(device.put(x), axis=1, ddof=1)
    np.testing.assert_allclose(to_host(result), exact("var", x, 1, ddof=1), rtol=2e-14)
    assert not to_host(syclten.var(device.put(np.full((3, 40_000), 1e200)), axis=1)).any()


@pytest.mark.parametrize("scale", [4e18, 1e37, 1e-30])
def test_float32_squares_neither_overflow_nor_vanish(device, scale):
    x = random((2, 5000)) * np.float32(scale)
    assert_matches(syclten.std(device.put(x), axis=1), exact("std", x, 1), tolerance=2e-7)


def test_values_that_are_not_finite_spoil_only_their_own_lines(device):
    x = random((6, 700), "f8")
    x[0, 0], x[1, 9], x[2, 699], x[3, 300] = np.inf, -np.inf, np.nan, 1e200
    with np.errstate(all="ignore"):
        assert_matches(syclten.var(device.put(x), axis=1), x.var(axis=1))


def test_degrees_of_freedom(device):
    x = random((3, 700))
    on_device = device.put(x)
    assert_matches(syclten.var(on_device, 1, ddof=2.5), x.var(1, ddof=2.5))
    assert_matches(syclten.var(on_device, 1, correction=1), x.var(1, ddof=1))
    for view, ddof, value in [(on_device, 701, np.inf), (on_device[:, :0], 0, np.nan)]:
        with pytest.warns(RuntimeWarning, match="Degrees of freedom") as caught:
            assert_matches(syclten.var(view, 1, ddof=ddof), np.full(3, value, "f4"))
        assert caught[0].filename == __file__


def test_a_mask_and_a_given_mean(device):
    x, mask = random((4, 700)), ~random((4, 700), "?", seed=1)
    x[~mask], mask[3, :650] = np.nan, False
    call = partial(syclten.var, device.put(x), 1, ddof=1, where=device.put(mask))
    device.check(call, x.var(1, ddof=1, where=mask))
    x, centres = random((4, 700)), random((4, 1), seed=1)
    call = partial(syclten.std, device.put(x), 1, mean=device.put(centres))
    device.check(call, x.std(1, mean=centres))


def test_squares_about_a_given_mean_may_be_infinite(device):
    x, centres = random((6, 700)), np.float32([[np.inf], [-np.inf], [np.nan], [0], [np.inf], [1]])
    x[3:5, 0] = np.inf
    with np.errstate(invalid="ignore"):
        expected = x.std(1, mean=centres)
    device.check(partial(syclten.std, device.put(x), 1, mean=device.put(centres)), expected)


@pytest.mark.wide
def test_a_given_mean_of_masked_complex_numbers(device):
    x, mask, centres = random((3, 700), "c8"), random((3, 700), "?"), random((3, 1), "c8", seed=1)
    centres[1] = np.inf
    call = partial(syclten.var, device.put(x), 1, ddof=1, where=mask, mean=centres)
    device.check(call, x.var(1, ddof=1, where=mask, mean=centres))


def test_a_python_number_as_the_mean_does_not_widen(device):
    x = random((3, 700))
    device.check(partial(syclten.std, device.put(x), 1, mean=0.5), x.std(1, mean=0.5))


def test_dtype_is_that_of_the_result(device):
    x = random((3, 700))
    device.check(partial(syclten.var, device.put(x), 1, "f8"), x.astype("f8").var(1))


def test_lazily(device):
    x = random((40, 300))
    tensor = syclten.lazy(device.put(x))
    spread = 1 / (tensor * 2).std(axis=1)[5:]
    assert spread.explain().startswith("1 launch, 0 temporaries")
    assert_matches(spread.eval(), 1 / (x * 2).std(axis=1)[5:])


@FEW
@given(chunks=chunks_of((23, 17)), axis=st.sampled_from([None, 0, 1]), keepdims=st.booleans())
def test_on_chunks(device, chunks, axis, keepdims):
    x = random((23, 17)) + 1000
    result = syclten.var(chunked(x, chunks, device), axis, ddof=1, keepdims=keepdims)
    assert_computes(result, exact("var", x, axis, ddof=1, keepdims=keepdims), device, 2e-7)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"ddof": "1"}, TypeError, "ddof must be a real number"),
        ({"ddof": 1, "correction": 1}, ValueError, "both"),
        ({"dtype": int}, TypeError, "floating-point"),
        ({"mean": np.zeros(4)}, ValueError, "mean has shape"),
    ],
)
def test_bad_arguments(device, options, error, message):
    with pytest.raises(error, match=message):
        syclten.var(device.put(random(3)), **options)
