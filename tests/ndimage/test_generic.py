"""The filters that take a function, and those of a spectrum, against SciPy's."""

from functools import partial

import numpy as np
import pytest
import scipy.ndimage
import scipy.special

from syclten import lazy, ndimage
from tests.dask_arrays import assert_computes, chunked
from tests.targets import assert_matches, random

wide = partial(pytest.param, marks=pytest.mark.wide)
RING = np.array([[0, 1, 1, 1], [1, 0, 0, 1], [1, 1, 0, 1]], bool)


def looping(values, weights, power=1.0):
    total = 0.0
    for i in range(len(values)):
        total += weights[i] * values[-1 - i]
    for x in values[::3]:
        total += x if x > 0 else 0.0
    for i, x in enumerate(values):
        total += i * x
    return total * power + (weights + weights) @ values / weights.sum() + values.argmax()


def arithmetic(v):
    return np.sum(v > v[4]) + (abs(v - v.mean()) ** 2).max() + np.where(v < 0, v, 0).sum() / v.size


def summaries(v):
    spread = v.std() + np.var(v) + np.ptp(v) + v.prod() + np.dot(v, v) + np.count_nonzero(v)
    return spread + np.median(v) * np.percentile(v, 30) - np.sort(v)[2] + max(v) * min(v) + sum(v)


def without_nans(v):
    extremes = np.nanmax(v) - np.nanmin(v) + np.isnan(np.median(v)) + np.isnan(v).any()
    return extremes + np.nanmean(v) * np.nanstd(v) + np.nanmedian(v) + np.nansum(v)


def check(target, name, x, *arguments, tolerance=None, **options):
    expected = getattr(scipy.ndimage, name)(x, *arguments, **options)
    run = partial(getattr(ndimage, name), target.put(x), *arguments, **options)
    target.check(lambda out: run(output=out), expected, tolerance=tolerance)


@pytest.mark.sanitize
@pytest.mark.parametrize("function", [looping, arithmetic, summaries, without_nans, np.nanmean])
def test_generic_filter(tuned, function):
    x, options = random((13, 37), "f8"), {"footprint": RING, "origin": (1, -1), "mode": "mirror"}
    if function in (without_nans, np.nanmean):
        x[::3, ::4] = np.nan
    if function is looping:
        options |= {"extra_arguments": (np.arange(8.0),), "extra_keywords": {"power": 0.5}}
    check(tuned, "generic_filter", x, function, **options)


def test_generic_filter_computes_in_float64_and_truncates(native):
    x = random((5, 9, 21), "u1")
    options = {"size": (2, 3), "axes": (0, 2), "mode": "constant", "cval": 2.5}
    check(native, "generic_filter", x, np.mean, **options)
    result = ndimage.generic_filter(chunked(x, 4), np.mean, **options)
    assert_computes(result, scipy.ndimage.generic_filter(x, np.mean, **options))


@pytest.mark.parametrize(
    ("function", "size", "error", "message"),
    [
        (np.mean, 10**6, ValueError, "vectorized_filter"),
        (partial(np.std, ddof=1), 3, TypeError, "vectorized_filter"),
        (lambda v: len(np.unique(v)), 3, RuntimeError, "test_generic.py"),
        (lambda v: v[9], 3, RuntimeError, "out of bounds"),
        (partial(np.quantile, q=30), 3, ValueError, "range"),
        (lambda v: sum(x for x in v), 3, RuntimeError, "generator"),
        (5, 3, RuntimeError, "callable"),
    ],
)
def test_generic_filter_says_what_it_cannot_do(native, function, size, error, message):
    with pytest.raises(error, match=message):
        ndimage.generic_filter(np.ones((4, 4)), function, size)


@pytest.mark.parametrize("dtype", ["f4", "i2", wide("u1"), wide("c8")])
@pytest.mark.parametrize("name", ["generic_laplace", "generic_gradient_magnitude"])
def test_generic_derivatives(device, name, dtype):
    x, modes = random((9, 21), dtype), ["wrap", "nearest"]
    x = x // 2000 if dtype == "i2" else x
    expected = getattr(scipy.ndimage, name)(x, scipy.ndimage.prewitt, mode=modes)
    ours = partial(getattr(ndimage, name), mode=modes)
    device.check(lambda out: ours(device.put(x), ndimage.prewitt, out), expected)
    assert_computes(ours(chunked(x, 5), ndimage.prewitt), expected)


@pytest.mark.skipif(not hasattr(scipy.ndimage, "vectorized_filter"), reason="SciPy is older")
@pytest.mark.parametrize(
    "options",
    [
        {"size": (3, 2), "batch_memory": 2000, "mode": "constant", "cval": 4},
        {"footprint": RING, "origin": (1, -1), "mode": "wrap"},
        {"size": 4, "axes": 0, "mode": "valid"},
    ],
)
def test_vectorized_filter(device, options):
    def spread(windows, axis):
        return windows.max(axis=axis) - windows.mean(axis=axis)

    x = random((11, 17))
    check(device, "vectorized_filter", x, spread, **options)
    expected = scipy.ndimage.vectorized_filter(x, spread, **options)
    assert_computes(ndimage.vectorized_filter(chunked(x, 6), spread, **options), expected)


@pytest.mark.parametrize("dtype", ["c16", wide("f4"), wide("c8"), wide("i2")])
@pytest.mark.parametrize("shape", [(12, 35), (41,), (5, 6, 7)])
@pytest.mark.parametrize("name", ["ellipsoid", "gaussian", "uniform", "shift"])
def test_fourier_filters(device, name, shape, dtype):
    x, lengths = random(shape, dtype), [30.5, 2.0, 0.01][: len(shape)]
    cancels = name == "ellipsoid" and dtype in ("c16", "i2")  # SciPy's does, at low frequencies
    tolerance = 1e-10 if cancels else None
    check(device, f"fourier_{name}", x, lengths, tolerance=tolerance)
    check(device, f"fourier_{name}", x, 0.3, n=2 * shape[0] - 1, axis=0, tolerance=tolerance)


def test_a_discs_spectrum_is_right_to_the_last_places(native):
    radii = np.pi * 40 * np.fft.rfftfreq(998)[1:]
    spectrum = ndimage.fourier_ellipsoid(np.ones((500, 1)), 40, n=998, axis=0)[:, 0]
    assert spectrum[0] == 1
    assert abs(spectrum[1:] - 2 * scipy.special.j1(radii) / radii).max() < 5e-15


def test_fourier_filters_on_chunks_and_lazily(native):
    x = random((12, 35), "c16")
    expected = scipy.ndimage.fourier_shift(x, (0.5, -3))
    assert_computes(ndimage.fourier_shift(chunked(x, 8), (0.5, -3)), expected)
    assert_matches(ndimage.fourier_shift(lazy(x), (0.5, -3)).eval(), expected)
