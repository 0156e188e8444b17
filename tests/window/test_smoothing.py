"""Integers are smoothed in floats, and keep SciPy's bits."""

import hypothesis
import hypothesis.strategies as st
import numpy as np
import pytest

from tests.ndimage.reference import MODES, agree
from tests.targets import random


def picture(shape, dtype):
    """Noise, plateaus and ramps, on the last two of which a sum lands next to an integer."""
    x, limits = random(shape, dtype), np.iinfo(dtype)
    for start, level in enumerate([limits.max, limits.min, 0, 100, 37]):
        x[:30, 40 * start : 40 * start + 40] = level
    x[30:50, :120] = np.indices(x[30:50, :120].shape)[1]
    return x


@pytest.mark.sanitize
@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", "i2", "i4"])
def test_gaussians(tuned, launches, dtype):
    for sigma in (0.7, 2, 9):
        agree(tuned, "gaussian_filter", picture((90, 333), dtype), sigma)
    assert all("truncated" in launch.spec.body.factory for launch in launches)


@pytest.mark.parametrize("dtype", ["u1", "i2", "i4"])
def test_means(tuned, dtype):
    for size in (3, (4, 6), 7):
        agree(tuned, "uniform_filter", picture((90, 333), dtype), size)


@pytest.mark.parametrize("size", [151, 255, 256, 257])
def test_the_largest_sums_that_float32_holds(device, size):
    x = np.full(30_000, 65_535, "u2")
    x[::700] -= 1  # which leaves a mean just short of an integer
    agree(device, "uniform_filter", x, size)


@hypothesis.given(
    sigma=st.tuples(st.floats(0.3, 6), st.floats(0.3, 6)),
    mode=st.sampled_from(MODES),
    cval=st.sampled_from([0, 255, 99, 0.5, -3, 300]),
    shape=st.sampled_from([(90, 333), (60, 211, 3)]),
)
def test_any_sigma_and_border(native, sigma, mode, cval, shape):
    x = picture(shape, "u1")
    agree(native, "gaussian_filter", x, sigma, mode=mode, cval=cval, axes=(0, 1))
    size = [int(2 * one) + 1 for one in sigma]
    agree(native, "uniform_filter", x, size, mode=mode, cval=cval, axes=(0, 1))


@pytest.mark.wide
def test_other_outputs_and_volumes(device):
    agree(device, "gaussian_filter", picture((90, 333), "u1"), 1.5, output="i2")
    agree(device, "gaussian_filter", picture((90, 333), "u2"), 1.5, output="u1")
    agree(device, "uniform_filter", picture((90, 333), "u2"), 5, output="u1")
    agree(device, "gaussian_filter", picture((60, 210, 40), "u1"), 1.5)
