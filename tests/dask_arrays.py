"""Dask arrays for tests, and the check that every result on them must pass."""

import itertools

import dask.array as da
import numpy as np
from dask.core import flatten
from hypothesis import settings
from hypothesis import strategies as st

import syclten
from tests.targets import assert_matches, random

FEW = settings(max_examples=12)


def chunked(array, chunks, device=None):
    """With chunks on `device`, or NumPy's."""
    if device is None:
        return da.from_array(np.asarray(array), chunks)
    if device.device.backend == "sycl" and hasattr(da.Array, "expr"):
        syclten.dask_setup(None)  # an expression is named by its pickle
    return da.from_array(device.put(array), chunks, asarray=False)


def cuts(length):
    """Any chunks of an axis: ragged, of one element, and now and then empty."""
    edges = st.lists(st.integers(0, length), min_size=1, max_size=3).map(sorted)
    return edges.map(lambda inner: tuple(np.diff([0, *inner, length]).tolist()))


def chunks_of(shape):
    return st.tuples(*map(cuts, shape))


def assert_computes(result, expected, device=None, tolerance=None):
    """What it promises before it is computed must hold for each block, and for the whole."""
    expected = np.asarray(expected)
    kind = np.ndarray if device is None else device.xp.ndarray
    assert isinstance(result, da.Array)
    assert (result.shape, result.dtype) == (expected.shape, expected.dtype)
    assert isinstance(result._meta, kind)
    stored = result.persist()
    graph = stored.dask
    blocks = [graph[key] for key in flatten(stored.__dask_keys__())]
    for block, shape in zip(blocks, itertools.product(*result.chunks), strict=True):
        assert isinstance(block, kind if shape or kind is not np.ndarray else (kind, np.generic))
        assert (block.shape, block.dtype) == (shape, expected.dtype)
    assert_matches(stored.compute(), expected, tolerance)


def then(earlier, later):
    """Composes the maps x -> m*x + c, packed as two halves of an integer. It does not commute."""
    factor = (earlier >> 16) * (later >> 16)
    offset = (later >> 16) * (earlier & 0xFFFF) + (later & 0xFFFF)
    return (factor & 0xFFFF) << 16 | offset & 0xFFFF


UNCHANGED = 1 << 16


def maps(shape):
    """Odd factors never multiply to zero, so every element shows in a total."""
    return random(shape, "u4").astype("i8") | UNCHANGED
