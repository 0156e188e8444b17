"""Scans and reductions on Dask arrays, against NumPy and serial loops."""

import functools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import syclten
from tests.dask_arrays import FEW, UNCHANGED, assert_computes, chunked, chunks_of, cuts, maps, then
from tests.targets import random


def serial_scan(x, op, identity, axis, exclusive=False, reverse=False, segments=False):
    lines = np.moveaxis(x, axis, 0)
    starts = np.moveaxis(np.broadcast_to(segments, x.shape), axis, 0)
    result, total = np.empty_like(lines), np.full_like(lines[0], identity)
    for i in range(len(lines))[:: -1 if reverse else 1]:
        before = total if reverse else np.where(starts[i], identity, total)
        total = op(lines[i], before) if reverse else op(before, lines[i])
        result[i] = before if exclusive else total
        total = np.where(starts[i], identity, total) if reverse else total
    return np.moveaxis(result, 0, axis)


# Scans


@pytest.mark.parametrize(("reverse", "segmented"), [(True, False), (False, True), (True, True)])
@FEW
@given(data=st.data())
@pytest.mark.wide
def test_scans_that_do_not_commute(device, reverse, segmented, data):
    a, exclusive = maps((3, 37)), data.draw(st.booleans())
    starts = random(data.draw(st.sampled_from([(3, 37), (37,)])), "?", data.draw(st.integers(0, 9)))
    options = {"exclusive": exclusive, "reverse": reverse}
    segments = chunked(starts, data.draw(chunks_of(starts.shape)), device) if segmented else None
    x = chunked(a, data.draw(chunks_of(a.shape)), device)
    result = syclten.scan(x, then, identity=UNCHANGED, segments=segments, **options)
    expected = serial_scan(a, then, UNCHANGED, 1, segments=starts & segmented, **options)
    assert_computes(result, expected, device)


@FEW
@given(chunks=cuts(37), exclusive=st.booleans(), reverse=st.booleans())
def test_sums_that_wrap(device, chunks, exclusive, reverse):
    a, options = random(37, "i8"), {"exclusive": exclusive, "reverse": reverse}
    result = syclten.scan(chunked(a, (chunks,), device), **options)
    assert_computes(result, serial_scan(a[:, None], np.add, 0, 0, **options)[:, 0], device)


def test_blocks_so_long_that_kernels_cut_them_again(target):
    a = random(900_000, "i8")
    assert_computes(syclten.cumsum(chunked(a, 300_000, target)), np.cumsum(a), target)


def test_numpy_spellings_of_scans(device):
    a = random((6, 7), "i8")
    x = chunked(a, (4, 3), device)
    assert_computes(syclten.cumsum(x), np.cumsum(a), device)
    for part in (np.s_[:], np.s_[:, :0]):
        result = syclten.cumulative_sum(x[part], axis=1, include_initial=True)
        assert_computes(result, np.insert(a[part].cumsum(1), 0, 0, axis=1), device)


def test_float16_is_carried_and_totalled_in_float32(device):
    a = np.r_[2048, np.ones(63)].astype("f2")  # past 2048, adding 1 in float16 changes nothing
    x = chunked(a, 1, device)
    assert_computes(syclten.cumsum(x), np.cumsum(a, dtype="f4").astype("f2"), device, tolerance=0)
    assert_computes(syclten.sum(x), np.float16(2111), device, tolerance=0)


@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize("chunks", [(3, 5), (2, -1)])
def test_linear_recurrence(device, reverse, chunks):
    a, b, initial = random(17, "i8") | 1, random((4, 17), "i8", 1), random(4, "i8", 2)
    expected, y = np.empty_like(b), initial
    for i in range(17)[:: -1 if reverse else 1]:
        y = expected[:, i] = a[i] * y + b[:, i]
    result = syclten.linear_recurrence(
        a, chunked(b, chunks, device), initial=chunked(initial, 1, device), reverse=reverse
    )
    assert_computes(result, expected, device)


def test_python_numbers_do_not_widen_a_recurrence(device):
    assert syclten.linear_recurrence(0.5, chunked(random(40), 9, device), initial=4).dtype == "f4"


# Reductions


@FEW
@given(
    chunks=chunks_of((9, 11)),
    axis=st.sampled_from([None, 0, -1, (0, 1)]),
    keepdims=st.booleans(),
)
def test_reductions(device, chunks, axis, keepdims):
    a = random((9, 11), "i8")
    result = syclten.sum(chunked(a, chunks, device), axis, keepdims=keepdims)
    assert_computes(result, a.sum(axis, keepdims=keepdims), device)


def test_extremes(device):
    a = random(50)
    a[37] = np.nan
    assert_computes(syclten.max(chunked(a[:37], 8, device)), a[:37].max(), device)
    assert_computes(syclten.max(chunked(a, 8, device)), a.max(), device)


def test_a_mean_weighs_ragged_chunks(device):
    a = random(50)
    assert_computes(syclten.mean(chunked(a, ((1, 45, 4),), device)), a.mean(), device)


@pytest.mark.parametrize("chunks", [(2, 3), (1, 1), (-1, 4)])
def test_a_reduction_that_does_not_commute_goes_in_c_order(device, chunks):
    a = maps((5, 19))
    result = syclten.reduce(chunked(a, chunks, device), then, identity=UNCHANGED)
    assert_computes(result, functools.reduce(then, a.ravel()), device)
