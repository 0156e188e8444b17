"""`any` and `all`, and the keywords `where` and `initial`."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import syclten
from tests.dask_arrays import FEW, UNCHANGED, assert_computes, chunked, chunks_of, maps, then
from tests.targets import assert_matches, random


@pytest.mark.parametrize("dtype", ["?", "f4", pytest.param("c8", marks=pytest.mark.wide)])
def test_any_and_all(device, dtype):
    x = np.zeros((5, 700), dtype)
    x[1, 699] = x[2] = x[3, 1:] = {"?": True, "f4": np.nan, "c8": 0.5j}[dtype]
    for name in ("any", "all"):
        device.check(partial(getattr(syclten, name), device.put(x), 1), getattr(np, name)(x, 1))


def test_any_and_all_of_nothing_and_of_other_bytes(device):
    bytes_ = np.full((5, 700), 2, "u1")
    assert_matches(syclten.all(device.put(bytes_).view(bool), 1), np.ones(5, bool))
    nothing = device.put(np.zeros((5, 0), bool))
    assert_matches(syclten.all(nothing, 1), np.ones(5, bool))
    assert_matches(syclten.any(nothing, 1), np.zeros(5, bool))


@pytest.mark.sanitize
@pytest.mark.parametrize("axis", [0, 1])
def test_a_masked_sum_from_an_initial_value(tuned, axis):
    x, mask = random((37, 1300)), random((37, 1300), "?", seed=1)
    x[~mask] = np.nan
    call = partial(syclten.sum, tuned.put(x), axis, initial=5, where=tuned.put(mask))
    tuned.check(call, x.sum(axis, initial=5, where=mask))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("max", {"initial": 1.9}),
        ("mean", {}),
        pytest.param("min", {"initial": -0.9}, marks=pytest.mark.wide),
        pytest.param("prod", {"initial": 2}, marks=pytest.mark.wide),
        pytest.param("all", {}, marks=pytest.mark.wide),
        pytest.param("any", {}, marks=pytest.mark.wide),
    ],
)
def test_a_mask_broadcasts(device, name, options):
    x, mask = random((4, 70)), random(70, "?", seed=1)
    x[1, ~mask], x[2, mask] = np.inf, np.inf
    call = partial(getattr(syclten, name), device.put(x), 1, where=mask.tolist(), **options)
    device.check(call, getattr(np, name)(x, 1, where=mask, **options))


def test_initial_fills_an_empty_axis_and_is_cast_as_numpy_casts(device):
    empty = device.put(np.zeros((3, 0), "i8"))
    device.check(partial(syclten.max, empty, 1, initial=2.5), np.full(3, 2))


def test_initial_comes_first_under_a_function(device):
    x, mask, first = maps(300), random(300, "?", seed=1), 3 << 16 | 5
    expected = np.frompyfunc(then, 2, 1).reduce(x[mask], initial=first)
    options = {"identity": UNCHANGED, "initial": first}
    result = syclten.reduce(device.put(x), then, where=device.put(mask), **options)
    assert_matches(result, np.int64(expected))


def test_lazily(device):
    x = random((40, 300))
    tensor = syclten.lazy(device.put(x))
    positive = tensor.sum(axis=1, where=tensor > 0, initial=1)
    assert positive.explain().startswith("1 launch, 0 temporaries")
    assert_matches(positive.eval(), x.sum(axis=1, where=x > 0, initial=1))
    assert_matches((tensor > 1.99).any(axis=1).eval(), (x > 1.99).any(axis=1))


@FEW
@given(chunks=chunks_of((23, 17)), of_mask=chunks_of((17,)), axis=st.sampled_from([None, 1]))
def test_on_chunks_initial_counts_once(device, chunks, of_mask, axis):
    x, mask = random((23, 17)), np.arange(17) % 3 > 0
    blocks, where = chunked(x, chunks, device), chunked(mask, of_mask, device)
    result = syclten.sum(blocks, axis, initial=100, where=where)
    assert_computes(result, x.sum(axis, initial=100, where=mask), device)


def test_a_masked_mean_and_any_on_chunks(device):
    x, mask = random((23, 17)), np.arange(17) % 3 > 0
    blocks = chunked(x, (9, 6), device)
    assert_computes(syclten.mean(blocks, 1, where=mask), x.mean(1, where=mask), device)
    assert_computes(syclten.any(chunked(x > 1.9, (9, 6), device), 1), (x > 1.9).any(1), device)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: syclten.max(x, where=[True] * 3), ValueError, "give initial="),
        (lambda x: syclten.sum(x, where=x), TypeError, "where must be booleans"),
        (lambda x: syclten.sum(x, where=[[True] * 3] * 2), ValueError, "where has shape"),
        (lambda x: syclten.max(x, initial=-1), OverflowError, "initial=-1"),
        (lambda x: syclten.sum(x, initial=[1]), TypeError, "initial must be a number"),
    ],
)
def test_bad_arguments(device, call, error, message):
    with pytest.raises(error, match=message):
        call(device.put(np.ones(3, "u1")))
