"""`convolve` and `correlate` with other operators, and in another dtype."""

from functools import partial

import numpy as np
import pytest
import scipy.ndimage

import syclten
from tests.dask_arrays import assert_computes, chunked
from tests.targets import assert_matches, random


def by_definition(a, v, add, multiply):
    """A full convolution of vectors."""
    terms = [[] for _ in range(len(a) + len(v) - 1)]
    for i, j in np.ndindex(len(a), len(v)):
        terms[i + j].append(multiply(a[i], v[j]))
    return np.array([add.reduce(some) for some in terms])


@pytest.mark.sanitize
@pytest.mark.parametrize("dtype", ["i4", "f4"])
def test_a_grey_dilation_leaves_out_what_lies_past_the_edge(tuned, dtype):
    a, v = ((50 * random(shape) - 60).astype(dtype) for shape in [(40, 333), (3, 5)])
    expected = scipy.ndimage.grey_dilation(a, structure=v, mode="constant", cval=-9999)
    call = partial(syclten.convolve, tuned.put(a), v, "same", add="maximum", multiply="add")
    tuned.check(call, expected)


@pytest.mark.parametrize("lengths", [(9, 4), (4, 9)], ids=str)
def test_a_function_takes_the_input_first(native, lengths):
    a, v = (random(n, "f8", seed=n) for n in lengths)
    options = {"add": lambda x, y: x + y, "identity": 0, "multiply": lambda x, w: x - 2 * w}
    expected = by_definition(a, v, np.add, options["multiply"])
    assert_matches(syclten.convolve(a, v, **options), expected)


def test_the_operators_choose_the_dtype(native):
    a, v = np.array([0, 0, 0, 0.5, 0, 0]), np.array([1, 0, 0.1])
    expected = by_definition(a, v, np.logical_or, np.multiply)
    assert_matches(syclten.convolve(a, v, add="logical_or"), expected)


def test_a_dtype_widens_the_products(device):
    a, v = random(50, "i1"), random(7, "i1", seed=1)
    result = syclten.correlate(device.put(a), v, dtype="i4")
    assert_matches(result, np.correlate(a.astype("i4"), v.astype("i4")))


def test_on_chunks_with_a_boundary(native):
    a, v = random((22, 15), "f8"), random((3, 5), "f8", seed=1)
    options = {"boundary": "wrap", "add": "minimum", "multiply": "add", "method": "auto"}
    expected = scipy.ndimage.grey_erosion(a, structure=-v, mode="wrap")
    assert_computes(syclten.correlate(chunked(a, 4), v, "same", **options), expected)


def test_what_cannot_serve_is_refused(native):
    with pytest.raises(ValueError, match="fft"):
        syclten.convolve([1.0, 2], [1.0], add="maximum", method="fft")
    with pytest.raises(TypeError, match="cannot be cast"):
        syclten.convolve([1.0, 2], [1.0], dtype="i4")


def test_terms_are_left_out_only_at_walls(device):
    a, v = random((9, 14)), random((3, 5), seed=1)
    around = np.pad(a, ((0, 0), (2, 2)), "wrap")
    expected = scipy.ndimage.grey_dilation(around, structure=v, mode="constant", cval=-99)[:, 2:-2]
    options = {"boundary": ("constant", "wrap"), "add": "maximum", "multiply": "add"}
    assert_matches(syclten.convolve(device.put(a), v, "same", **options), expected)
