"""Grey morphology against SciPy."""

import numpy as np
import pytest
import scipy.ndimage
from hypothesis import given, settings
from hypothesis import strategies as st

import syclten
from syclten import ndimage
from syclten._ops.morphology import composite
from tests.dask_arrays import assert_computes, chunked
from tests.ndimage.reference import MODES, agree
from tests.targets import assert_matches, random

NAMES = [name for name in ndimage.__all__ if name.startswith(("grey", "morph", "white", "black"))]


@st.composite
def calls(draw):
    shape = draw(st.lists(st.sampled_from([0, 2, 5, 9, 9]), min_size=1, max_size=3))
    axes = sorted(draw(st.sets(st.sampled_from(range(len(shape))), min_size=1)))
    taps = [draw(st.integers(1, 4)) for _ in axes]
    footprint, heights = random(taps, seed=draw(st.integers(0, 9))) > 0, 9 * random(taps, "f8")
    footprint.flat[-1] = True
    windows = [{"size": taps}, {"footprint": footprint}, {"structure": heights}]
    origins = st.integers(-(min(taps) // 2), (min(taps) - 1) // 2)
    return shape, {
        **draw(st.sampled_from([*windows, windows[1] | windows[2]])),
        "axes": axes,
        "origin": draw(origins),
        "mode": draw(st.sampled_from(MODES)),
        "cval": draw(st.sampled_from([0, 3])),
    }


@pytest.mark.parametrize("dtype", ["f8", "u1", "f4"])
@settings(max_examples=100)
@given(st.sampled_from(NAMES), calls())
def test_any_call_agrees_with_scipy(native, dtype, name, call):
    if dtype != "f8" and name not in ("grey_erosion", "grey_dilation", "white_tophat"):
        name = "grey_closing"  # each other formula would compile more kernels
    shape, options = call
    x = random(shape, dtype)
    expected = getattr(scipy.ndimage, name)(x, **options)
    assert_matches(getattr(ndimage, name)(x, **options), expected, tolerance=0)


@pytest.mark.sanitize
def test_a_structure_of_ones_is_a_height(tuned):
    agree(tuned, "grey_erosion", random((70, 333), "i2"), structure=np.ones((3, 5)))


@pytest.mark.sanitize
@pytest.mark.parametrize("name", ["white_tophat", "morphological_gradient"])
def test_slab_by_slab(tuned, monkeypatch, launches, name, order):
    monkeypatch.setattr(composite, "slab_edges", lambda *arguments: [0, 40, 90, 150])
    for mode in MODES:
        agree(tuned, name, random((150, 150)), (4, 7), origin=(1, -2), mode=mode, layout=order)
    assert not any("copy" in launch.spec.factory for launch in launches)


def test_bools_and_other_outputs(native):
    agree(native, "black_tophat", random((9, 8), "?"), 3)
    agree(native, "white_tophat", random((9, 8), "?"), structure=np.ones((3, 3)))
    agree(native, "white_tophat", random((9, 8), "u1"), 3, output="f4")
    with pytest.raises(TypeError, match="bool"):
        ndimage.morphological_gradient(random((9, 8), "?"), 3)
    with pytest.raises(TypeError, match="output is uint8"):
        ndimage.white_tophat(random((9, 8)), 3, output="u1")


def test_lazily_and_on_chunks_smaller_than_the_halo(device):
    x = random((22, 15), "f8")
    for mode in MODES:
        expected = scipy.ndimage.white_tophat(x, (4, 3), mode=mode, origin=(1, 0))
        result = ndimage.white_tophat(chunked(x, (2, 7), device), (4, 3), mode=mode, origin=(1, 0))
        assert_computes(result, expected, device, 0)
    result = ndimage.black_tophat(syclten.lazy(device.put(x)) * 2, 3) + 1
    assert_matches(result.eval(), scipy.ndimage.black_tophat(2 * x, 3) + 1)


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({}, ValueError, "size, a footprint or a structure"),
        ({"footprint": np.zeros((2, 2))}, ValueError, "all zeros"),
        ({"structure": np.ones(3)}, RuntimeError, "structure.ndim"),
        ({"structure": np.ones((3, 3)), "origin": 2}, ValueError, "origin"),
    ],
)
def test_bad_arguments_are_refused_as_in_scipy(native, options, error, cause):
    with pytest.raises(error, match=cause):
        ndimage.grey_opening(np.ones((4, 5)), **options)
    with pytest.raises(error):
        scipy.ndimage.grey_opening(np.ones((4, 5)), **options)


def test_a_height_cannot_be_nan(native):
    with pytest.raises(ValueError, match="NaN"):
        ndimage.grey_dilation(np.ones(5), structure=[0, np.nan, 0])
