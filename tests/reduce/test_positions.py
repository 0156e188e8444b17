"""`argmax` and `argmin`."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import syclten
from tests.dask_arrays import FEW, assert_computes, chunked, chunks_of
from tests.scan.test_scans import LENGTHS, SHAPES
from tests.targets import DTYPES, assert_matches, random


def with_ties(shape, seed=0):
    return np.random.default_rng(seed).integers(0, 40, shape).astype("f4")


@pytest.mark.sanitize
@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_the_first_of_equal_maxima_along_every_axis(tuned, order, shape):
    x = with_ties(shape)
    for turn, axis in enumerate([None, *range(x.ndim)]):
        options = {"axis": axis, "keepdims": bool(turn % 2)}
        tuned.check(partial(syclten.argmax, tuned.put(x, order), **options), x.argmax(**options))


def test_a_maximum_at_every_kind_of_place(tuned):
    for length in LENGTHS:
        for at in {0, length // 2, max(0, length - 9), length - 1}:
            x = np.zeros(length, "f4")
            x[at:] = 1
            assert_matches(syclten.argmax(tuned.put(x)), np.int64(at))


@pytest.mark.parametrize("name", ["argmin", "argmax"])
def test_the_first_nan_wins_and_an_infinity_counts(device, name):
    x = with_ties((6, 5000))
    x[0, [700, 4999]] = x[1, [0, 1]] = x[2, 4999] = np.nan
    x[3], x[4], x[5, 3000:3002] = -np.inf, np.inf, (np.inf, -np.inf)
    device.check(partial(getattr(syclten, name), device.put(x), 1), getattr(np, name)(x, 1))


@pytest.mark.parametrize(
    "dtype",
    [pytest.param(t, marks=[] if t.char in "BF" else pytest.mark.wide) for t in DTYPES],
    ids=str,
)
def test_every_dtype(device, dtype):
    x = random((4, 700), dtype)
    x[1] = x.min()  # so that no element beats the identity
    if dtype.kind == "c":
        x[2].real, x[3, 50] = 1, complex(0, np.nan)
    device.check(partial(syclten.argmax, device.put(x), 1), x.argmax(1))


def test_positions_follow_the_index_and_not_the_memory(device):
    x = with_ties((9, 300))
    for view in (lambda a: a[::-1, ::-1], lambda a: a[1:, 3:200], lambda a: a.T):
        assert_matches(syclten.argmax(view(device.put(x))), view(x).argmax())
    wide = device.xp.broadcast_to(device.put(x[:, :1]), x.shape)
    assert_matches(syclten.argmax(wide), x[:, 0].argmax() * 300)


def test_lazily(device):
    x = with_ties((40, 300))
    tensor = abs(syclten.lazy(device.put(x)) - 7).argmin(axis=1)[::3] + 1
    assert tensor.explain().startswith("1 launch, 0 temporaries")
    assert_matches(tensor.eval(), abs(x - 7).argmin(axis=1)[::3] + 1)
    patches = syclten.lazy(device.put(x)).extract_patches((2, 2), stride=2)
    pooled = x.reshape(20, 2, 150, 2).transpose(0, 2, 1, 3).reshape(-1, 2, 2)
    assert_matches(patches.argmax(axis=0).eval(), pooled.argmax(axis=0))


@FEW
@given(chunks=chunks_of((23, 17)), axis=st.sampled_from([None, 0, 1]), keepdims=st.booleans())
def test_on_chunks(device, chunks, axis, keepdims):
    x = with_ties((23, 17))
    result = syclten.argmax(chunked(x, chunks, device), axis, keepdims=keepdims)
    assert_computes(result, x.argmax(axis, keepdims=keepdims), device)


def test_a_narrower_out_and_a_scalar(device):
    x = with_ties((4, 700))
    out = device.put(np.zeros(4, "i2"))
    assert_matches(syclten.argmax(device.put(x), 1, out), x.argmax(1).astype("i2"))
    assert_matches(syclten.argmax(device.put(np.float32(3))), np.int64(0))


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"axis": (0, 1)}, TypeError, "axis must be an int"),
        ({"axis": 2}, np.exceptions.AxisError, "axis 2"),
        ({"axis": 1}, ValueError, "empty axis"),
        ({}, ValueError, "empty axis"),
        ({"axis": 0, "out": np.zeros(0, "f4")}, TypeError, "out must hold integers"),
    ],
)
def test_bad_arguments(device, options, error, message):
    with pytest.raises(error, match=message):
        syclten.argmax(device.put(np.zeros((3, 0), "f4")), **options)
