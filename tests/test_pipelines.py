"""The three whole pipelines, unchanged on every kind of array, against SciPy."""

import functools
import importlib

import pytest

from benchmarks.pipelines import MODULES
from tests.dask_arrays import assert_computes, chunked
from tests.targets import assert_matches

pytestmark = [pytest.mark.wide, pytest.mark.parametrize("name", MODULES)]


@functools.cache
def case(name):
    example = importlib.import_module(f"examples.{name}")
    arrays, theirs = example.data(0.2), importlib.import_module(f"scipy.{MODULES[name]}")
    return example.pipeline, arrays, example.pipeline(*arrays, theirs)


def test_on_a_device(device, name):
    pipeline, arrays, expected = case(name)
    for result, wanted in zip(pipeline(*map(device.put, arrays)), expected, strict=True):
        assert isinstance(result, device.xp.ndarray)
        assert_matches(result, wanted, 1e-5)


def test_on_chunks(native, name):
    pipeline, arrays, expected = case(name)
    results = pipeline(*(chunked(x, (-1, x.shape[1] // 2 + 1, *x.shape[2:])) for x in arrays))
    for result, wanted in zip(results, expected, strict=True):
        assert_computes(result, wanted, tolerance=1e-5)
