"""Contractions of Dask arrays, against NumPy on whole arrays."""

import functools

import dask
import numpy as np
import pytest

import syclten
from tests.dask_arrays import UNCHANGED, assert_computes, chunked, maps, then
from tests.targets import random


@pytest.mark.parametrize(
    "shapes", [((7, 9), (9, 8)), ((3, 1, 7, 9), (2, 9, 8)), ((9,), (2, 9, 8)), ((9,), (9,))]
)
@pytest.mark.parametrize("method", ["auto", "blas"])
def test_matmul(device, shapes, method):
    a, b = (random(shape, seed=seed) for seed, shape in enumerate(shapes))
    result = syclten.matmul(chunked(a, 4, device), chunked(b, 5, device), method=method)
    assert_computes(result, a @ b, device)


@pytest.mark.parametrize("method", ["tiled", "blas"])
@pytest.mark.parametrize("axes", [0, ([2, 0], [0, 1])])
def test_tensordot_beside_a_numpy_array(device, axes, method):
    a, b = random((6, 7, 8)), random((8, 6, 5), seed=1)
    result = syclten.tensordot(chunked(a, 4, device), b, axes, method=method)
    assert_computes(result, np.tensordot(a, b, axes), device)


def test_a_contraction_that_does_not_commute_goes_in_the_order_of_its_pairs(device):
    a, b = maps((6, 7)), maps((7, 6))[::-1]
    options = {"add": then, "multiply": "bitwise_or", "identity": UNCHANGED}
    with dask.config.set({"array.chunk-size": "128B"}):
        result = syclten.contract(chunked(a, 3, device), b, [(1, 0), (0, 1)], **options)
    assert_computes(result, functools.reduce(then, (a.T | b).ravel()), device)
