"""The CPU's kernel that filters a volume along three axes in one launch."""

import numpy as np
import pytest
import scipy.ndimage

import syclten
from syclten import ndimage
from syclten._ops.window.specs import JOINED_BY_PLANES
from tests.ndimage.reference import MODES, agree, windows
from tests.targets import assert_matches, random

VOLUME = (37, 19, 53)


@pytest.fixture
def cpu(sycl, monkeypatch):
    monkeypatch.setenv("SYCLTEN_SCHEDULE", "cpu")
    return sycl


def kinds(launches):
    return {launch.spec.factory for launch in launches}


@pytest.mark.parametrize("mode", [*MODES, ("constant", "wrap", "mirror")])
@pytest.mark.parametrize(
    "shape", [VOLUME, (2, 3, 50), (100, 5, 40), (9, 9, 1025), (2, 11, 10, 41), (11, 10, 41, 3)]
)
def test_three_passes_share_a_launch(cpu, launches, shape, mode):
    """With ragged rows, strips and blocks of planes, and windows that hang to one side."""
    axes = (0, 1, 2) if shape[-1] == 3 else (-3, -2, -1)
    for origin in [(-11, 2, 3), (10, -3, -3)]:
        options = {"size": (22, 6, 7), "mode": mode, "origin": origin, "axes": axes}
        agree(cpu, "uniform_filter", random(shape), **options)
    assert JOINED_BY_PLANES in kinds(launches)


@pytest.mark.parametrize("dtype", ["f4", "f8", "c8"])
def test_each_axis_keeps_its_own_weights(cpu, launches, order, dtype):
    x = random((40, 41, 42), dtype)
    agree(cpu, "gaussian_filter", x, (1, 0.5, 0.8), (0, 1, 0), layout=order)
    assert kinds(launches) == {JOINED_BY_PLANES}


@pytest.mark.parametrize("name", ["uniform_filter", "maximum_filter"])
def test_a_constant_is_padded_anew_for_each_pass(cpu, name):
    # A mean of a power of two needs no division, so those passes may be joined.
    for size in [(5, 4, 3), (4, 4, 3), (3, 4, 4), (4, 2, 4)]:
        agree(cpu, name, random(VOLUME), size, mode="constant", cval=0.75)
    agree(cpu, "gaussian_filter", random(VOLUME), 1, (1, 0, 1), mode="constant", cval=0.75)


def test_a_nan_stays_in_its_windows(cpu):
    x = random(VOLUME)
    x[0, 0, 0] = x[20, 18, 30] = x[36, 9, 52] = np.nan
    expected = windows(x, (5, 4, 3)).mean(axis=(-3, -2, -1))
    agree(cpu, "uniform_filter", x, (5, 4, 3), expected=expected)


def test_a_fourth_pass_comes_first(cpu, launches):
    agree(cpu, "gaussian_filter", random((5, 12, 11, 45)), 0.8)
    assert JOINED_BY_PLANES in kinds(launches)


def test_formulas_on_both_sides(cpu, launches):
    x = random(VOLUME)
    smooth = ndimage.gaussian_filter(syclten.lazy(cpu.put(x)) * 2, 1)
    assert_matches((smooth + 1).eval(), scipy.ndimage.gaussian_filter(x * 2, 1) + 1)
    agree(cpu, "gaussian_gradient_magnitude", x, 1)
    assert JOINED_BY_PLANES in kinds(launches)


@pytest.mark.parametrize("sigma", [(1, 6, 1), (40, 1, 1)])
def test_long_filters_take_two_launches(cpu, launches, sigma):
    agree(cpu, "gaussian_filter", random(VOLUME), sigma)
    assert JOINED_BY_PLANES not in kinds(launches)
