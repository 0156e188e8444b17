"""A wide minimum or maximum runs as a chain of short windows, and gives the same values."""

import hypothesis
import hypothesis.strategies as st
import numpy as np
import pytest
import scipy.ndimage

from syclten import ndimage
from syclten._ops.window.factoring import _links
from tests.dask_arrays import chunked
from tests.ndimage.reference import MODES, agree
from tests.targets import assert_matches, random, to_host


@hypothesis.given(width=st.integers(625, 10**9), count=st.integers(1, 4))
def test_links_cover_the_window_without_gaps(width, count):
    covered = 1
    for taps, dilation in _links(width, count):
        assert 0 < dilation <= covered
        covered += (taps - 1) * dilation
    assert covered == width


@pytest.mark.sanitize
@pytest.mark.parametrize("mode", MODES)
def test_a_long_line(tuned, launches, mode):
    agree(tuned, "maximum_filter1d", random(30_000), 4001, mode=mode, origin=-700, cval=1.9995)
    assert any(launch.arguments[4].dilation[-1] > 1 for launch in launches)


@pytest.mark.wide
@pytest.mark.parametrize("dtype", ["f4", "u1"])
def test_both_axes_of_an_image(device, dtype):
    x = (250 * abs(random((700, 900))) ** 0.05).astype(dtype)
    agree(device, "minimum_filter", x, (601, 450), output="f8")
    result = ndimage.minimum_filter(chunked(x, 400, device), 301).compute()
    assert_matches(result, scipy.ndimage.minimum_filter(x, 301), 0)


def test_a_nan_reaches_only_its_own_windows(device):
    x = random(30_000)
    x[12_345] = np.nan
    result = to_host(ndimage.maximum_filter1d(device.put(x), 4001))
    np.testing.assert_array_equal(np.flatnonzero(np.isnan(result)), range(10_345, 14_346))


@pytest.mark.parametrize("mode", MODES)
def test_a_window_far_wider_than_the_image(device, mode):
    x, size, options = random((9, 11)), 10**9 + 1, {"mode": mode, "cval": -0.9}
    for lean in (-1, 0, 1):  # the window lies after its element, around it, or before it
        expected = scipy.ndimage.minimum_filter1d(x, 101, origin=lean * 50, **options)
        agree(
            device,
            "minimum_filter1d",
            x,
            size,
            origin=lean * (size // 2),
            expected=expected,
            **options,
        )
