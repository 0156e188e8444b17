"""Reductions, on every device, schedule and layout."""

import itertools
from functools import partial

import numpy as np
import pytest

import syclten
from tests.scan.test_scans import LENGTHS, SHAPES, last_nonzero, sparse
from tests.targets import DTYPES, assert_matches, random


def every_axes(ndim):
    return [axes for n in range(ndim + 1) for axes in itertools.combinations(range(ndim), n)]


@pytest.mark.sanitize
@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_every_set_of_axes(tuned, order, shape):
    x = random(shape)
    for axes, keepdims in zip(every_axes(x.ndim), itertools.cycle([False, True]), strict=False):
        call = partial(syclten.sum, tuned.put(x, order), axes, keepdims=keepdims)
        tuned.check(call, np.sum(x, axes, "f8", keepdims=keepdims).astype("f4"), order)


def test_lengths_around_every_edge(tuned):
    for length in LENGTHS:
        x = np.random.default_rng(length).integers(0, 9, length).astype("f4")
        tuned.check(partial(syclten.sum, tuned.put(x)), x.sum(), tolerance=0)


@pytest.mark.sanitize
def test_a_function_takes_elements_in_c_order(tuned, order):
    x = sparse((3, 30, 2000))
    for axes in [(0, 1, 2), (2, 0), (1,)]:
        kept = [axis for axis in range(3) if axis not in axes]
        rows = x.transpose(*kept, *sorted(axes)).reshape(*(x.shape[axis] for axis in kept), -1)
        expected = np.frompyfunc(last_nonzero, 2, 1).reduce(rows, axis=-1)
        call = partial(syclten.reduce, tuned.put(x, order), last_nonzero, axis=axes, identity=0)
        tuned.check(call, np.asarray(expected, "i4"))


@pytest.mark.parametrize("name", ["min", "max"])
@pytest.mark.parametrize("dtype", ["f4", "c8", "u8"])
def test_extremes(device, name, dtype):
    x = random((4, 700), dtype)
    if dtype != "u8":
        x[1, 699] = x[2, 0] = np.nan
        x[3].real = 1
    device.check(partial(getattr(syclten, name), device.put(x), 1), getattr(np, name)(x, 1))


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.wide
def test_mean_of_every_dtype(device, dtype):
    x = random((3, 700), dtype)
    device.check(partial(syclten.mean, device.put(x), 1), np.mean(x, 1))


def test_integer_products_widen_and_wrap(device):
    x = random((3, 700), "i2") | 1
    device.check(partial(syclten.prod, device.put(x), 1), np.prod(x, 1))


def test_an_integer_mean_truncates(device):
    x = np.arange(1400).reshape(2, 700)
    device.check(partial(syclten.mean, device.put(x), 1, "i8"), np.mean(x, 1, "i8"))


@pytest.mark.parametrize(("shape", "axis"), [((4_000_000,), 0), ((1_000_000, 9), 0)])
def test_float32_sums_do_not_drift(tuned, shape, axis):
    x = np.full(shape, 0.1, np.float32)
    assert_matches(syclten.sum(tuned.put(x), axis), x.sum(axis, "f8").astype("f4"), tolerance=1e-6)


def test_empty_axes(tuned):
    x = tuned.put(np.zeros((40, 0), "f4"))
    tuned.check(partial(syclten.sum, x, 1), np.zeros(40, "f4"))
    tuned.check(partial(syclten.prod, x), np.float32(1))
    tuned.check(partial(syclten.max, x, 0), np.zeros(0, "f4"))
    with pytest.raises(ValueError, match="empty axis"):
        syclten.max(x, 1)
    with pytest.warns(RuntimeWarning, match="empty"):
        assert_matches(syclten.mean(x, 1), np.full(40, np.nan, "f4"))


def test_out_may_be_part_of_the_input(tuned):
    x = tuned.put(random((40, 70)))
    syclten.sum(x, 0, out=x[0])
    assert_matches(x[0], random((40, 70)).sum(0))


def test_a_full_reduction_is_a_scalar_only_on_the_host(sycl):
    assert type(syclten.sum(np.ones(3, "f4"))) is np.float32
    assert type(syclten.sum(np.float32(2))) is np.float32
    assert syclten.sum(sycl.put(np.ones(3, "f4"))).shape == ()


def test_bad_arguments_are_refused(device):
    with pytest.raises(TypeError, match="initial"):
        syclten.sum(device.put([1]), initial="one")
    with pytest.raises(ValueError, match="twice"):
        syclten.sum(device.put([1]), (0, -1))


def test_a_dropped_imaginary_part_warns_as_in_numpy(native):
    z = np.array([1 + 2j, 3 + 4j], "c8")
    with pytest.warns(np.exceptions.ComplexWarning):
        assert syclten.sum(z, dtype="f4") == 4
    with pytest.warns(np.exceptions.ComplexWarning):
        assert syclten.cumsum(z, out=np.zeros(2, "f4")).tolist() == [1, 4]


@pytest.mark.parametrize("dtype", ["f4", "u1", "f2"])
@pytest.mark.parametrize("name", ["mean", "max"])
def test_the_channels_of_a_large_image(device, launches, name, dtype):
    x = random((201, 117, 3), dtype)
    x[5, 7, 1] = np.nan if x.dtype.kind == "f" else 255
    given = device.put(x)
    device.check(lambda out: getattr(syclten, name)(given, 2, out=out), getattr(np, name)(x, 2))
    assert all("copy" in launch.spec.factory for launch in launches)


@pytest.mark.parametrize("dtype", ["f4", "u1"])
@pytest.mark.parametrize("name", ["mean", "var", "min"])
def test_the_pixels_of_a_large_image(tuned, name, dtype):
    x = random((601, 607, 3), dtype)
    x[-1, -1, 1] = -9 if dtype == "f4" else 0  # past the last whole fold
    expected = getattr(np, name)(x.astype("f8"), (0, 1)).astype(getattr(np, name)(x[:1]).dtype)
    assert_matches(getattr(syclten, name)(tuned.put(x), (0, 1)), expected)


@pytest.mark.sanitize
@pytest.mark.parametrize("dtype", ["f4", "u1", "i2"])
def test_long_lines_at_any_alignment(tuned, dtype):
    x = np.random.default_rng(0).integers(0, 99, (4, 150_001)).astype(dtype)
    assert_matches(syclten.sum(tuned.put(x), 1), x.sum(1), tolerance=0)
