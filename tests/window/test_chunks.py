"""Convolutions and SciPy's filters on Dask arrays, against references on whole arrays."""

import functools

import dask.array as da
import numpy as np
import pytest
import scipy.ndimage
import scipy.signal
from hypothesis import given
from hypothesis import strategies as st

import syclten
from syclten import ndimage, signal
from tests.correlate.reference import reference
from tests.dask_arrays import FEW, assert_computes, chunked, chunks_of
from tests.targets import random, to_host

BOUNDARIES = ["constant", "edge", "reflect", "symmetric", "wrap"]
MODES = ["full", "same", "valid"]


@pytest.mark.parametrize("boundary", BOUNDARIES)
@FEW
@given(data=st.data())
def test_convolutions_with_any_chunks(device, boundary, data):
    name = data.draw(st.sampled_from(["convolve", "correlate"]))
    mode, axes = data.draw(st.sampled_from(MODES)), data.draw(st.sampled_from([(0,), (1,), (1, 0)]))
    taps, stride, dilation = (
        data.draw(st.tuples(*[st.integers(1, most)] * len(axes))) for most in (4, 5, 2)
    )
    fill = data.draw(st.sampled_from([0, 3])) if boundary == "constant" else 0
    a, v = random((23, 14)), random(taps, seed=1)
    options = {"axes": axes, "boundary": boundary, "fill_value": fill}
    options |= {"stride": stride, "dilation": dilation}
    x = chunked(a, data.draw(chunks_of(a.shape)), device)
    result = getattr(syclten, name)(x, v, mode, **options)
    assert_computes(result, reference(name, a, v, mode, **options), device)


@pytest.mark.parametrize("boundary", BOUNDARIES)
@pytest.mark.parametrize("taps", [9, 40, 130])
def test_chunks_smaller_than_the_halo(device, boundary, taps):
    a, v = random(60), random(taps, seed=1)
    for mode in MODES if taps < 60 or boundary == "constant" else ["full"]:
        result = syclten.convolve(chunked(a, 2, device), v, mode, boundary=boundary)
        assert_computes(result, reference("convolve", a, v, mode, boundary=boundary), device)


def test_a_filter_keeps_the_chunks_and_reads_only_neighbours(device):
    x, read = chunked(random((40, 12)), ((5, 9, 6, 12, 8), (7, 5)), device), []

    def note(block, block_id=None):
        read.append(block_id[0])
        return block

    result = syclten.convolve(x.map_blocks(note, meta=x._meta), random((5, 3)), "same")
    assert (result.chunks, read) == (x.chunks, [])
    result[20:32].compute()
    assert set(read) == {2, 3, 4}


def test_terms_past_the_edge_are_still_left_out(device):
    a, v = np.arange(1, 13, dtype="f4"), np.array([np.inf, 1, 2], "f4")
    assert_computes(syclten.convolve(chunked(a, 4, device), v), np.convolve(a, v), device)


def test_a_filter_may_be_on_the_device_or_one_chunk(device):
    a, v = random(30), random(4, seed=1)
    for x, weights in [
        (chunked(a, 7, device), device.put(v)),
        (chunked(a, 7), device.put(v)),
        (chunked(a, 7, device), chunked(v, -1, device)),
        (a, chunked(v, -1, device)),
    ]:
        assert_computes(syclten.convolve(x, weights), np.convolve(a, v), device)


def test_operands_that_are_not_chunked_are_read_at_the_call(device):
    a, v = random(30), random(4, seed=1)
    expected, result = np.convolve(a, v), syclten.convolve(chunked(a, 7, device), v)
    v[:] = 0
    assert_computes(result, expected, device)


def test_each_block_takes_the_method(device):
    a, v = random(90), random(6, seed=1)
    through_fft = functools.partial(syclten.convolve, v=v, method="fft")
    assert_computes(through_fft(chunked(a, 30, device)), np.convolve(a, v), device)
    a[45] = np.nan
    spoilt = np.isnan(to_host(through_fft(chunked(a, 30, device)).compute()))
    assert spoilt.sum() > len(v)
    assert not spoilt[:30].any()
    automatic = syclten.convolve(chunked(a, 30, device), v, method="auto")
    assert_computes(automatic, np.convolve(a, v), device)


# SciPy's spellings


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("convolve", {}),
        ("correlate", {}),
        ("convolve2d", {"boundary": "wrap"}),
        ("correlate2d", {"boundary": "symm"}),
        ("correlate2d", {"fillvalue": 2}),
        ("fftconvolve", {}),
    ],
)
def test_signal(device, name, options, mode):
    a, v = random((21, 16)), random((4, 3), seed=1)
    result = getattr(signal, name)(chunked(a, ((9, 2, 10), (8, 8)), device), v, mode, **options)
    assert_computes(result, getattr(scipy.signal, name)(a, v, mode, **options), device)


def test_signal_with_a_filter_for_each_row(device):
    a, v = random((5, 40)), random((5, 6), seed=1)
    result = signal.oaconvolve(chunked(a, ((2, 3), (20, 20)), device), v, "same", axes=1)
    assert_computes(result, scipy.signal.oaconvolve(a, v, "same", axes=1), device)


FILTERS = {
    "convolve": {"weights": random((4, 3), "f8"), "origin": (1, -1)},
    "correlate": {"weights": random((3, 4), "f8"), "origin": (-1, 1)},
    "convolve1d": {"weights": random(4, "f8"), "axis": 0, "origin": -2},
    "correlate1d": {"weights": random(5, "f8"), "origin": 2},
    "gaussian_filter": {"sigma": (1.2, 0.6)},
    "gaussian_filter1d": {"sigma": 1, "order": 1},
    "uniform_filter": {"size": (4, 3)},
    "uniform_filter1d": {"size": 4, "origin": 1},
    "minimum_filter": {"footprint": [[1, 0, 1], [0, 0, 1]]},
    "minimum_filter1d": {"size": 3, "axis": 0},
    "maximum_filter": {"size": (2, 5)},
    "maximum_filter1d": {"size": 4},
    "sobel": {"axis": 0},
    "prewitt": {},
    "laplace": {},
    "gaussian_laplace": {"sigma": 0.8},
    "gaussian_gradient_magnitude": {"sigma": 0.8},
}


@pytest.mark.parametrize("name", FILTERS)
def test_ndimage(device, name):
    a = random((22, 15))
    x = chunked(a, ((7, 1, 6, 8), (6, 9)), device)
    for mode in ["reflect", "constant", "nearest", "mirror", "wrap"]:
        options = {**FILTERS[name], "mode": mode, "cval": 1.5}
        expected = getattr(scipy.ndimage, name)(a, **options)
        assert_computes(getattr(ndimage, name)(x, **options), expected, device)


@pytest.mark.parametrize("mode", ["constant", "wrap", ("wrap", "mirror"), ("nearest", "wrap")])
@FEW
@given(chunks=chunks_of((22, 15)))
def test_ndimage_rounds_integers_after_each_pass(device, mode, chunks):
    a = random((22, 15), "u1")
    expected = scipy.ndimage.gaussian_filter(a, 0.8, mode=mode, cval=200)
    result = ndimage.gaussian_filter(chunked(a, chunks, device), 0.8, mode=mode, cval=200)
    assert_computes(result, expected, device)


def test_ndimage_on_blocks_large_enough_for_the_tuned_kernels(device, order):
    a = np.asarray(random((90, 130, 140)), order=order)
    x = da.from_array(device.put(a, order), (45, 70, 70), asarray=False)
    assert_computes(ndimage.gaussian_filter(x, 1), scipy.ndimage.gaussian_filter(a, 1), device)


@pytest.mark.parametrize("other", ["reflect", "constant"])
def test_ndimage_wraps_an_axis_for_one_derivative_only(device, other):
    a, options = random((22, 15)), {"sigma": 0.8, "mode": ("wrap", other), "cval": 2}
    result = ndimage.gaussian_laplace(chunked(a, (7, 5), device), **options)
    assert_computes(result, scipy.ndimage.gaussian_laplace(a, **options), device)
