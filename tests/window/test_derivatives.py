"""Derivatives of floats take differences first, so their errors are relative to the slope."""

import numpy as np
import pytest
import scipy.ndimage

from syclten import ndimage
from tests.ndimage.reference import agree
from tests.targets import random, to_host

IMAGE, VOLUME = (107, 139), (9, 37, 41)


def derivatives(rank):
    return [("laplace", ()), ("prewitt", (-1,)), *(("sobel", (axis,)) for axis in range(rank))]


def terrain(shape):
    """A gentle slope on a high base, whose last bit is a fortieth of one step."""
    return (3000 + 0.01 * np.arange(shape[-1]) + 0.004 * random(shape, "f8")).astype("f4")


@pytest.mark.sanitize
def test_an_offset_does_not_swamp_a_slope(target, order):
    for name, arguments in derivatives(2):
        agree(target, name, terrain(IMAGE), *arguments, layout=order, mode=("mirror", "nearest"))


@pytest.mark.sanitize
@pytest.mark.parametrize("shape", [(5000,), VOLUME, (4, 5, 12, 33)])
def test_nor_at_other_ranks(tuned, shape):
    for name, arguments in [("laplace", ()), ("sobel", (0,))]:
        agree(tuned, name, terrain(shape), *arguments)


@pytest.mark.sanitize
def test_a_laplacian_of_pixels(tuned):
    agree(tuned, "laplace", terrain((*IMAGE, 3)), axes=(1, 0), mode=("wrap", "constant"), cval=3000)


@pytest.mark.parametrize("cval", [0, 2])
def test_a_constant_is_padded_anew_after_the_difference(tuned, cval):
    for name, arguments in derivatives(2):
        agree(tuned, name, random(IMAGE), *arguments, mode="constant", cval=cval)


def test_a_no_data_value_is_flat(target):
    x = 100 * random(IMAGE)
    x[60:, 70:] = np.finfo("f4").min
    for name, arguments in derivatives(2):
        with np.errstate(over="ignore"):  # at the region's corner
            expected = getattr(scipy.ndimage, name)(x, *arguments)
        out = target.put(np.full_like(x, 77))
        result = to_host(getattr(ndimage, name)(target.put(x), *arguments, output=out))
        assert (result[61:, 71:] == 0).all()
        np.testing.assert_allclose(result, expected, rtol=1e-6, atol=1e-3)


def test_values_that_are_not_finite_spread_as_in_scipy(target):
    x = random(IMAGE)
    x[5, 5], x[50, 138], x[106, 70], x[20, 20:22] = np.inf, np.nan, -np.inf, np.inf
    for name, arguments in derivatives(2):
        agree(target, name, x, *arguments)
