"""Filters of floats keep a mirror's symmetry, the input's range, and a flat region's flatness."""

import hypothesis
import hypothesis.strategies as st
import numpy as np
import pytest
import scipy.ndimage
import scipy.signal

import syclten
from syclten import ndimage
from tests.ndimage.reference import MODES, agree, windows
from tests.targets import assert_matches, random, to_host
from tests.window.test_derivatives import IMAGE, VOLUME, terrain

PREWITT = np.array([[1, 0, -1]] * 3) / 3
LARGEST = np.finfo("f4").max
# Short ones are summed by parts, and long ones above a level.
SMOOTHINGS = [
    *(("gaussian_filter", sigma) for sigma in (0.8, 3.3, 5)),
    *(("uniform_filter", size) for size in (6, 7, 15)),
]


def filtered(target, name, x, *arguments, **options):
    out = target.put(np.full_like(x, 77))
    return to_host(getattr(ndimage, name)(target.put(x), *arguments, output=out, **options))


def assert_mirrors(target, name, x, *arguments, signs=None):
    """`signs` has -1 for each axis along which the filter is antisymmetric."""
    result = filtered(target, name, x, *arguments)
    assert_matches(result, getattr(scipy.ndimage, name)(x, *arguments))
    for axis, sign in enumerate(signs or [1] * x.ndim):
        mirrored = filtered(target, name, np.flip(x, axis), *arguments)
        np.testing.assert_array_equal(sign * np.flip(mirrored, axis), result)


@pytest.mark.sanitize
@pytest.mark.parametrize("shape", [IMAGE, VOLUME, (*IMAGE, 3), (5000,)], ids=str)
def test_a_mirrored_input_gives_the_mirrored_bits(target, shape):
    sigma = (2, 1.5, 0) if shape[-1] == 3 else 1.5
    assert_mirrors(target, "gaussian_filter", random(shape), sigma)
    assert_mirrors(target, "uniform_filter", random(shape), (5, 7, 1) if shape[-1] == 3 else 5)


def test_so_does_a_long_filter(target):
    assert_mirrors(target, "gaussian_filter", random(IMAGE), 5)
    assert_mirrors(target, "uniform_filter", random(IMAGE), 15)


@pytest.mark.sanitize
@pytest.mark.parametrize("orders", [(1, 0), (0, 1), (2, 0)], ids=str)
def test_so_does_a_derivative(target, orders):
    signs = [(-1) ** order for order in orders]
    assert_mirrors(target, "gaussian_filter", random(IMAGE), 2, orders, signs=signs)


@pytest.mark.wide
@pytest.mark.parametrize("dtype", ["f8", "c8"])
def test_so_do_other_dtypes(target, dtype):
    assert_mirrors(target, "gaussian_filter", random(IMAGE, dtype), 2)


@pytest.mark.wide
def test_so_does_a_mirrored_view(target):
    x = target.put(random(IMAGE))
    result, mirrored = (to_host(ndimage.gaussian_filter(one, 2)) for one in (x, x[::-1, ::-1]))
    np.testing.assert_array_equal(mirrored[::-1, ::-1], result)


def test_a_square_has_four_equal_edges(device):
    square = np.pad(np.ones((64, 64)), 32)
    assert_mirrors(device, "gaussian_filter", square, 1)


def test_symmetric_blocks_round_as_scipys_do(device):
    x, bell = random(IMAGE), np.exp(-np.outer([2, 1, 0, 1, 2], [1, 0.5, 1]))
    assert_mirrors(device, "convolve", x, bell)
    np.testing.assert_array_equal(
        filtered(device, "correlate", x, PREWITT), scipy.ndimage.correlate(x, PREWITT)
    )


@pytest.mark.parametrize("value", [1, 0.1, 255, -LARGEST])
def test_a_flat_image_stays_flat(target, value):
    x = np.full(IMAGE, value, "f4")
    for name, argument in SMOOTHINGS:
        np.testing.assert_array_equal(filtered(target, name, x, argument), x)
    for orders in [(1, 0), (0, 1)]:
        assert not filtered(target, "gaussian_filter", x, 2, orders).any()


@pytest.mark.parametrize("value", [0.1, -LARGEST])
def test_so_it_does_under_a_block(device, value):
    x = np.full(IMAGE, value, "f4")
    np.testing.assert_array_equal(filtered(device, "correlate", x, np.ones((3, 3)) / 9), x)
    assert not filtered(device, "correlate", x, PREWITT).any()


def test_smoothing_stays_within_the_range(target):
    low, high = np.float32([0.1, 0.7])
    x = np.where(scipy.ndimage.gaussian_filter(random(IMAGE), 6) > 0.5, high, low)
    x[:45, :45], x[-45:, -45:] = low, high
    for name, argument in SMOOTHINGS:
        result = filtered(target, name, x, argument)
        assert (result.min(), result.max()) == (low, high)


@pytest.mark.sanitize
def test_peaks_are_as_accurate_as_plains(target):
    x = np.exp(np.random.default_rng(0).normal(0, 5, IMAGE)).astype("f4")
    for sigma in (2, 8):
        expected = scipy.ndimage.gaussian_filter(x.astype("f8"), sigma)
        np.testing.assert_allclose(filtered(target, "gaussian_filter", x, sigma), expected, 2e-6)
    impulse = np.pad(np.ones(1, "f4"), 2500)
    expected = scipy.ndimage.gaussian_filter(impulse, 200)
    np.testing.assert_array_equal(filtered(target, "gaussian_filter", impulse, 200), expected)


@pytest.mark.parametrize("size", [5, 10, 25])
def test_the_mean_of_a_mask_depends_on_its_count_alone(device, size):
    mask = (random(5000) < np.linspace(-1, 2, 5000)).astype("f4")
    counts = scipy.ndimage.correlate1d(mask, np.ones(size))
    np.testing.assert_array_equal(filtered(device, "uniform_filter", mask, size), counts / size)


def test_a_value_under_a_zero_weight_does_no_harm(device):
    x = random(300)
    x[1::2] = -LARGEST
    for weights in ([1, 0, -2, 0, 1], [0.25, 0, 0.5, 0, 0.25]):
        expected = scipy.ndimage.correlate1d(x, weights)[2:-2:2]
        assert_matches(filtered(device, "correlate1d", x, weights)[2:-2:2], expected)


def test_weights_that_differ_by_rounding_still_pair_up(device):
    weights = scipy.signal.windows.hann(31)
    assert (weights != weights[::-1]).any()
    assert_mirrors(device, "correlate1d", random(500, "f8"), weights / weights.sum())


def test_an_offset_does_not_swamp_a_slope(target):
    """SciPy rounds the first pass of two, so each of these differentiates first."""
    x = terrain(IMAGE[::-1]).T.copy()
    agree(target, "gaussian_filter", x, 2, (1, 0))
    agree(target, "gaussian_filter1d", x, 2, 0, 1)


def test_nor_under_the_callers_weights(device):
    x = terrain(IMAGE)
    for name, weights in [("correlate1d", np.array([-1.5, 2, -0.5])), ("convolve", PREWITT)]:
        expected = getattr(scipy.ndimage, name)(x, weights)
        lazily = getattr(ndimage, name)(syclten.lazy(device.put(x)), device.put(weights))
        assert_matches(lazily.eval(), expected)
        for given in (weights, device.put(weights)):
            agree(device, name, x, given, expected=expected)


def test_nothing_overflows_on_the_way(target):
    x = 100 * random(IMAGE)
    x[60:, 70:], x[:30, :30], x[30:40, :30] = -LARGEST, LARGEST, -LARGEST
    smooth, wide = scipy.ndimage.gaussian_filter, x.astype("f8")
    for result, expected in [
        (filtered(target, "gaussian_filter", x, 2), smooth(wide, 2)),
        (filtered(target, "gaussian_filter", x, 3.7), smooth(wide, 3.7)),
        (filtered(target, "gaussian_filter", x, 2, (1, 0)), smooth(wide, 2, (1, 0))),
        (filtered(target, "uniform_filter", x, 5), windows(wide, (5, 5)).mean(axis=(-2, -1))),
    ]:
        assert_matches(result, expected.astype("f4"))
        assert_matches(result[:45, 45:], expected[:45, 45:].astype("f4"))


def test_values_that_are_not_finite_spread_as_in_scipy(target):
    x = random(IMAGE)
    x[5, 5], x[50, 138], x[106, 70], x[20, 40:42] = np.inf, np.nan, -np.inf, np.inf
    for orders in [0, (1, 0)]:
        agree(target, "gaussian_filter", x, 2, orders)
    x[70:, :50] = np.inf
    agree(target, "gaussian_filter", x, 5)


@pytest.mark.sanitize
@pytest.mark.parametrize("taps", [301, 1500, 4200])
def test_long_lines_along_either_axis(tuned, taps):
    x, weights = random((150, 140)), np.hanning(taps + 2)[1:-1]
    for axis in (0, 1):
        agree(tuned, "correlate1d", x, weights / weights.sum(), axis)


@hypothesis.given(
    half=st.lists(st.integers(-9, 9).map(lambda n: n / 7), min_size=1, max_size=12),
    middle=st.sampled_from([[], [0], [0.3]]),
    sign=st.sampled_from([1, -1]),
    name=st.sampled_from(["correlate1d", "convolve1d"]),
    axis=st.sampled_from([0, 1]),
    mode=st.sampled_from(MODES),
    origin=st.sampled_from([0, -1]),
)
def test_any_weights_that_pair_up(device, half, middle, sign, name, axis, mode, origin):
    weights = np.array([*half, *middle, *(sign * np.array(half[::-1]))])
    agree(device, name, random((11, 14)), weights, axis, mode=mode, origin=origin, cval=0.5)


@pytest.mark.sanitize
@pytest.mark.parametrize("sign", [1, -1])
def test_an_even_count_in_tiles(tuned, sign):
    for axis in (0, 1):
        agree(
            tuned, "convolve1d", random(IMAGE), np.array([1, 3, 4, 4 * sign, 3 * sign, sign]), axis
        )
