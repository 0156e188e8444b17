"""Distance transforms against SciPy."""

import numpy as np
import pytest
import scipy.ndimage
from hypothesis import given, settings
from hypothesis import strategies as st

import syclten
from syclten import ndimage
from tests.dask_arrays import assert_computes, chunked
from tests.morphology.test_binary import mask
from tests.targets import POISON, assert_matches, to_host


def check(target, x, sampling=None, order="C"):
    expected = scipy.ndimage.distance_transform_edt(x, sampling)
    result = ndimage.distance_transform_edt(target.put(x, order), sampling)
    assert_matches(result, expected, 0 if sampling is None else 1e-15)


@settings(max_examples=80)
@given(
    st.lists(st.sampled_from([1, 2, 9, 30]), min_size=1, max_size=3),
    st.sampled_from([0.5, 0.9, 1]),
    st.integers(0, 99),
)
def test_any_shape_and_metric(native, shape, share, seed):
    x = mask(shape, share, seed)
    x.flat[seed % x.size] = False
    check(native, x, (3.1, 0.4, 0.75)[: x.ndim])
    for metric in ("taxicab", "chessboard"):
        expected = scipy.ndimage.distance_transform_cdt(x, metric)
        assert_matches(ndimage.distance_transform_cdt(x, metric), expected)


@pytest.mark.sanitize
def test_near_and_far_zeros(tuned, order):
    lone = np.ones((70, 301), bool)
    lone[20, 200] = False
    for x in [lone, mask((70, 301), 0.7), mask((14, 30, 33), 0.995)]:
        check(tuned, x, order=order)
        check(tuned, x, (3.1, 0.4, 0.75)[: x.ndim], order)


@pytest.mark.sanitize
def test_lines_beyond_local_memory(tuned):
    x = np.ones((3, 2, 25_001), bool)
    x[1, 0, ::4099] = x[2, 1, 77] = False
    check(tuned, x)
    expected = scipy.ndimage.distance_transform_edt(x[1])
    assert_computes(ndimage.distance_transform_edt(chunked(x[1], 9000, tuned)), expected, tuned, 0)


@pytest.mark.sanitize
def test_indices_lead_to_a_nearest_zero(tuned):
    x, sampling = mask((13, 31, 33), 0.99), np.array([3.1, 0.4, 0.75])
    indices = tuned.put(np.full((3, *x.shape), POISON, "i4"))
    distances = ndimage.distance_transform_edt(tuned.put(x), sampling, True, True, indices=indices)
    assert_matches(distances, scipy.ndimage.distance_transform_edt(x, sampling))
    assert not x[tuple(to_host(indices))].any()
    assert_matches(
        distances, np.linalg.norm((to_host(indices) - np.indices(x.shape)).T * sampling, axis=-1).T
    )


def test_with_no_zero(native):
    x = np.ones((9, 13), bool)
    distances, indices = ndimage.distance_transform_edt(x, return_indices=True)
    assert (distances == np.inf).all()
    assert (indices == -1).all()
    assert_matches(ndimage.distance_transform_cdt(x, "taxicab"), np.full(x.shape, -1, "i4"))


def test_other_spellings(native):
    x, cross = mask((40, 70), 0.99), ndimage.generate_binary_structure(2, 1)
    assert_matches(
        ndimage.distance_transform_cdt(x, cross), scipy.ndimage.distance_transform_cdt(x, cross)
    )
    for metric in ("Euclidean", "cityblock"):
        expected = scipy.ndimage.distance_transform_bf(x, metric, 2)
        assert_matches(ndimage.distance_transform_bf(x, metric, 2), expected)


def test_lazily_and_across_chunks(device):
    x = mask((14, 30, 33), 0.998)
    expected = scipy.ndimage.distance_transform_edt(x, (3, 1, 2))
    assert_computes(
        ndimage.distance_transform_edt(chunked(x, 8, device), (3, 1, 2)), expected, device, 0
    )
    assert_matches(
        ndimage.distance_transform_edt(syclten.lazy(device.put(x)), (3, 1, 2)).eval(), expected
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"return_distances": False}, "both be false"),
        ({"indices": np.zeros((2, 3, 3), "i4")}, "return_indices"),
        ({"distances": np.zeros((3, 3), "f4")}, "float64"),
        ({"sampling": (1, 2, 3)}, "sampling"),
    ],
)
def test_bad_arguments_are_refused_as_in_scipy(native, options, cause):
    with pytest.raises(RuntimeError, match=cause):
        ndimage.distance_transform_edt(np.eye(3), **options)
    with pytest.raises(RuntimeError):
        scipy.ndimage.distance_transform_edt(np.eye(3), **options)
