"""Measurements by label against SciPy, or against exact sums."""

import math

import numpy as np
import pytest
import scipy.ndimage
from hypothesis import given, settings
from hypothesis import strategies as st

from syclten import ndimage
from syclten._ops.tally import tuning
from tests.dask_arrays import chunked
from tests.targets import assert_matches, random, to_host

NAMES = [
    *("sum_labels", "mean", "variance", "standard_deviation", "minimum", "maximum", "median"),
    *("minimum_position", "maximum_position", "center_of_mass"),
]


def regions(shape, count=6):
    """Runs of a few elements."""
    rng = np.random.default_rng(1)
    return rng.integers(0, count, math.prod(shape)).repeat(3)[: math.prod(shape)].reshape(shape)


def check(name, put, x, *arguments):
    with np.errstate(invalid="ignore"):
        expected = getattr(scipy.ndimage, name)(x, *arguments)
    result = getattr(ndimage, name)(
        put(x), *(put(y) if np.ndim(y) == x.ndim else y for y in arguments)
    )
    result = result.compute() if hasattr(result, "dask") else result
    if isinstance(expected, list | tuple):
        assert type(result) is type(expected)
        result = np.array(result)
    assert_matches(result, expected)


@settings(max_examples=150)
@given(
    st.sampled_from(NAMES),
    st.sampled_from([None, 2, [4, 1, 1, 0], [5], [[1, 2, 3]]]),
    st.sampled_from([1, 2**40, 0.5]),
    st.booleans(),
)
def test_any_call_agrees_with_scipy(native, name, index, scale, broadcasts):
    x, labels = random((7, 9, 11), "f8"), regions((9, 11) if broadcasts else (7, 9, 11)) * scale
    index = np.ravel(index) if name == "center_of_mass" and np.ndim(index) > 1 else index
    check(
        name, native.put, x, labels, index if index is None else (np.array(index) * scale).tolist()
    )


@pytest.mark.sanitize
@pytest.mark.parametrize("dtype", ["f4", "u1"])
def test_every_tally(tuned, dtype):
    shape = (301, 433)
    x, labels = random(shape, dtype), regions(shape).astype("i4")
    for name in ["mean", "variance", "minimum", "median", "center_of_mass"]:
        check(name, tuned.put, x, labels, [4, 1, 2])
    ours, theirs = (
        ndimage.histogram(tuned.put(x), 0, 1, 7, tuned.put(labels), [2, 9]),
        scipy.ndimage.histogram(x, 0, 1, 7, labels, [2, 9]),
    )
    assert_matches(ours[0], theirs[0])
    assert ours[1] is None


@pytest.mark.parametrize("spans", [True, False])
def test_sums_are_exact_whatever_other_labels_hold(tuned, monkeypatch, launches, spans):
    monkeypatch.setattr(tuning, "SPANNING_BYTES", 2**40 * spans)
    labels = np.arange(6000).reshape(2, -1) % 300
    x = (random(labels.shape, "f8") - 0.5) * 10.0 ** (2 * labels - 318)
    x[0, :3], x[1, 1] = [np.inf, np.inf, np.nan], -np.inf
    expected = [np.inf, np.nan, np.nan, *(math.fsum(x[labels == n]) for n in range(3, 300))]
    result = ndimage.sum_labels(tuned.put(x), tuned.put(labels), np.arange(300))
    np.testing.assert_allclose(to_host(result), expected, rtol=5e-16)


def test_absent_labels_nan_and_ties(device):
    x, labels = (
        device.put([[2.0, np.nan, 1, 1], [7, 7, -0.0, 0]]),
        device.put([[1, 1, 1, 1], [255, 255, 3, 3]]),
    )
    least, greatest, at_least, at_greatest = ndimage.extrema(x, labels, [255, 1, 9, 3])
    assert_matches(least, [7.0, 1, 0, 0])
    assert_matches(greatest, [7, np.nan, 0, 0])
    assert (at_least, at_greatest) == (
        [(1, 0), (0, 2), (0, 0), (1, 2)],
        [(1, 0), (0, 1), (0, 0), (1, 2)],
    )
    assert_matches(ndimage.mean(x, labels, [9, 255]), [np.nan, 7])
    assert_matches(ndimage.minimum(x), np.nan)
    assert_matches(ndimage.median(x, labels, 1), np.nan)
    with pytest.raises(ValueError, match="no element"):
        ndimage.minimum(x, labels, 9)


def test_labels_of_bytes_and_bools_and_values_of_64_bits(native):
    x, labels = random((40, 50), "u8"), (np.arange(2000) % 256).astype("u1").reshape(40, 50)
    assert_matches(
        ndimage.maximum(x, labels, [255, 1, 254]), [x[labels == n].max() for n in (255, 1, 254)]
    )
    check("mean", native.put, x, labels > 99, [True, False])
    assert ndimage.sum(x, labels, []).shape == (0,)


def test_a_range_as_index(native):
    check("mean", native.put, random((21, 40), "f8"), regions((21, 40)), range(1, 5))
    for stop in (3, 4):  # the second is no repeat of the first
        assert_matches(ndimage.maximum_filter(range(stop), 1), np.arange(stop))


def test_one_absent_label_has_no_maximum(native):
    with pytest.raises(ValueError, match="no element has that label"):
        ndimage.maximum(chunked(np.ones(9), 4), np.ones(9), 2).compute()


def test_chunk_by_chunk(device):
    x, labels = random((21, 40), "f8"), regions((21, 40))
    for name in [
        "sum_labels",
        "standard_deviation",
        "maximum",
        "median",
        "minimum_position",
        "center_of_mass",
    ]:
        check(name, lambda array: chunked(array, (5, 17), device), x, labels, [4, 1, 2])
    check("mean", lambda array: chunked(array, (5, 17), device), x, labels)
    assert ndimage.find_objects(chunked(labels, 8, device)) == scipy.ndimage.find_objects(labels)


@pytest.mark.parametrize("index", [None, 2])
def test_one_group_of_chunks(device, index):
    x, labels = random((21, 40), "f8"), regions((21, 40))
    result = ndimage.mean(chunked(x, 9, device), chunked(labels, 13, device), index)
    assert_matches(result.compute(), scipy.ndimage.mean(x, labels, index))


@pytest.mark.parametrize("index", [None, 2])
def test_one_large_group_stores_no_mask(device, index, monkeypatch):
    monkeypatch.setattr("syclten.ndimage._measurements.MOST_IN_A_STORED_MASK", 0)
    x, labels = random((21, 40), "f8"), random((21, 40), "u1") % 3
    result = ndimage.mean(device.put(x), device.put(labels), index)
    assert_matches(result, scipy.ndimage.mean(x, labels, index))
