"""Flat footprints run as unions of lines."""

import hypothesis
import hypothesis.strategies as st
import numpy as np
import pytest
import scipy.ndimage

from tests.ndimage.reference import MODES, agree, windows
from tests.targets import random
from tests.window.test_pairs import filtered


def ball(*radii):
    axes = np.ogrid[tuple(slice(-radius, radius + 1) for radius in radii)]
    return sum((axis / radius) ** 2 for axis, radius in zip(axes, radii, strict=True)) <= 1


@pytest.mark.sanitize
@pytest.mark.parametrize("dtype", ["f4", "u1", "f8"])
@pytest.mark.parametrize(
    ("shape", "radii"),
    [((130, 333), (10, 13)), ((90, 211, 3), (9, 7)), ((21, 40, 150), (1, 5, 4))],
    ids=str,
)
def test_balls(tuned, no_rivals, shape, radii, dtype):
    for mode in MODES:
        options = {"footprint": ball(*radii), "axes": range(len(radii)), "mode": mode, "cval": 1}
        agree(tuned, "maximum_filter", random(shape, dtype), **options)


@hypothesis.given(
    shape=st.tuples(st.integers(14, 24), st.integers(14, 24)),
    holes=st.floats(0.001, 0.1),
    origin=st.tuples(st.integers(-6, 6), st.integers(-6, 6)),
    layout=st.sampled_from("CF"),
)
def test_any_footprint(tuned, no_rivals, shape, holes, origin, layout):
    footprint = random(shape) + 1 > 3 * holes
    footprint[0, 0] = False
    x = random((100, 280))
    agree(tuned, "minimum_filter", x, footprint=footprint, origin=origin, layout=layout)


def test_a_nan_reaches_only_the_footprints_that_hold_it(tuned):
    x, footprint = random((130, 333)), ball(10, 13)
    x[50, 100] = x[0, -1] = np.nan
    expected = scipy.ndimage.maximum_filter(np.isnan(x), footprint=footprint)
    result = filtered(tuned, "maximum_filter", x, footprint=footprint)
    np.testing.assert_array_equal(np.isnan(result), expected)


@pytest.mark.sanitize
@pytest.mark.parametrize("radii", [(20, 80), (90, 8), (4, 9, 10)], ids=str)
def test_a_large_footprint_is_taken_in_parts(tuned, no_rivals, radii):
    x, footprint = random((9, 30, 70)[-len(radii) :]), ball(*radii)
    footprint[..., 1:9] = False
    expected = windows(x, footprint.shape)[..., footprint].max(-1)
    agree(tuned, "maximum_filter", x, footprint=footprint, expected=expected)
