"""Calls on Dask arrays under the threaded scheduler, against NumPy and SciPy on whole arrays."""

import functools
import inspect
import pickle

import dask
import dask.array as da
import numpy as np
import pytest
import scipy.ndimage
import scipy.signal
from hypothesis import given, settings
from hypothesis import strategies as st

import syclten
from syclten import ndimage, signal
from tests.convolution_reference import reference
from tests.dask_arrays import assert_computes, chunked, chunks_of, cuts
from tests.targets import assert_matches, random, run_python, to_host

BOUNDARIES = ["constant", "edge", "reflect", "symmetric", "wrap"]
MODES = ["full", "same", "valid"]
FEW = settings(max_examples=12)


def then(earlier, later):
    """Composes the maps x -> m*x + c, packed as two halves of an integer. It does not commute."""
    factor = (earlier >> 16) * (later >> 16)
    offset = (later >> 16) * (earlier & 0xFFFF) + (later & 0xFFFF)
    return (factor & 0xFFFF) << 16 | offset & 0xFFFF


UNCHANGED = 1 << 16


def maps(shape):
    """Odd factors never multiply to zero, so every element shows in a total."""
    return random(shape, "u4").astype("i8") | UNCHANGED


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


# Convolution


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
    result.blocks[3].compute()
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


@pytest.mark.parametrize("name", ndimage.__all__)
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


# Scans


@pytest.mark.parametrize(("reverse", "segmented"), [(True, False), (False, True), (True, True)])
@FEW
@given(data=st.data())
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
        assert_computes(result, np.cumulative_sum(a[part], axis=1, include_initial=True), device)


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


def test_empty_arrays(device):
    a = np.zeros((0, 6), "i8")
    x = chunked(a, (-1, 4), device)
    assert_computes(syclten.sum(x, 0), a.sum(0), device)
    assert_computes(syclten.sum(x, 1), a.sum(1), device)
    assert_computes(syclten.cumsum(x, 1), a.cumsum(1), device)
    assert_computes(syclten.convolve(x, [1, 2]), np.zeros((0, 7), "i8"), device)
    assert_computes(syclten.matmul(x.T, x), a.T @ a, device)


# Contraction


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


# The rules for all


def test_numpy_chunks(sycl):
    a, v = random((22, 15)), random((3, 4), seed=1)
    x = chunked(a, (7, 6))
    assert_computes(
        syclten.convolve(x, v, boundary="wrap"), reference("convolve", a, v, boundary="wrap")
    )
    assert_computes(syclten.matmul(x, x.T), a @ a.T)
    whole = random(37, "i8")
    assert_computes(syclten.cumsum(chunked(whole, 8)), whole.cumsum())
    assert type(syclten.sum(chunked(whole, 8)).compute()) is np.int64


def test_building_a_graph_reads_and_launches_nothing(device, launches):
    def unreadable(block):
        raise AssertionError("a chunk was computed")

    x = chunked(random((12, 12)), 5, device)
    x = x.map_blocks(unreadable, meta=x._meta)
    for result in [
        syclten.convolve(x, [[1, 2]], boundary="wrap"),
        ndimage.sobel(x),
        syclten.cumsum(x),
        syclten.mean(x),
        syclten.matmul(x, x),
    ]:
        assert not launches
        with pytest.raises(AssertionError, match="was computed"):
            result.compute()


def test_results_of_different_calls_have_different_names(device):
    x = chunked(random(12), 5, device)

    def results():
        return [
            *(
                syclten.convolve(x, v)
                for v in ([1, 2], [2, 1], device.put([1, 3]), device.put([3, 1]))
            ),
            *(syclten.scan(x, lambda a, b, k=k: a + b + k, identity=-k) for k in (0, 1)),
            *(ndimage.gaussian_filter(x, sigma) for sigma in (1, 1.01)),
        ]

    names = [result.name for result in results()]
    assert len(set(names)) == len(names)
    assert names == [result.name for result in results()]


@pytest.mark.parametrize(
    "call",
    [
        lambda x: syclten.convolve(x, np.ones((2, 2, 2))),
        lambda x: syclten.convolve(x, np.ones(9), "same", boundary="wrap"),
        lambda x: syclten.convolve(x, [1], method="winograd"),
        lambda x: syclten.scan(x, axis=2),
        lambda x: syclten.scan(x, "bitwise_or"),
        lambda x: syclten.scan(x, segments=[1, 0]),
        lambda x: syclten.min(x[:0]),
        lambda x: syclten.matmul(x, x),
        lambda x: syclten.contract(x, x, [(0, 0)], add="minimum", method="blas"),
        lambda x: signal.convolve(x, [1, 2]),
        lambda x: ndimage.uniform_filter(x, 3, origin=2),
    ],
)
def test_bad_arguments_raise_as_they_do_for_whole_arrays(device, call):
    a = random((4, 6))
    with pytest.raises((TypeError, ValueError)) as eager:
        call(device.put(a))
    with pytest.raises(eager.type) as on_chunks:
        call(chunked(a, 2, device))
    assert str(on_chunks.value) == str(eager.value)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: syclten.cumsum(x, out=np.empty(8, "f4")), TypeError, "out cannot be"),
        (lambda x: syclten.cumsum(np.ones(8), out=x), TypeError, "out cannot be"),
        (lambda x: ndimage.sobel(x, output=np.empty(8, "f4")), TypeError, "output cannot be"),
        (lambda x: ndimage.sobel(x, output=x), TypeError, "output must be"),
        (lambda x: ndimage.convolve(x, x), TypeError, "weights cannot be a Dask"),
        (lambda x: syclten.lazy(x), TypeError, "map_blocks"),
        (lambda x: syclten.extract_patches(x, (2,)), TypeError, "map_blocks"),
        (lambda x: syclten.matmul(syclten.lazy(np.ones(8)), x), TypeError, "LazyTensor"),
        (lambda x: signal.convolve(x, syclten.lazy(np.ones(2))), TypeError, "LazyTensor"),
        (lambda x: syclten.scan(x, reverse=x.any()), TypeError, "reverse cannot be"),
        (lambda x: syclten.sum(x[x > 0]), ValueError, "compute_chunk_sizes"),
        (lambda x: syclten.convolve([1, 2], x), ValueError, "large operand first"),
        (lambda x: syclten.sum(da.ma.masked_less(x, 0)), TypeError, "masked"),
        (lambda x: syclten.sum(x.astype(object)), TypeError, "dtype object"),
    ],
)
def test_what_chunks_do_not_support_is_refused(sycl, call, error, message):
    def forbidden(*arguments, **options):
        raise AssertionError("the array was gathered")

    with dask.config.set(scheduler=forbidden), pytest.raises(error, match=message):
        call(chunked(random(8), 3))


@pytest.mark.no_device
def test_functions_keep_their_identity():
    assert pickle.loads(pickle.dumps(syclten.cumsum)) is syclten.cumsum
    assert list(inspect.signature(syclten.cumsum).parameters) == ["a", "axis", "dtype", "out"]


def test_a_call_without_dask_arrays_does_not_import_dask():
    script = """
        import sys, syclten, syclten.ndimage, syclten.signal
        x = syclten.devices()[0].asarray([1.0, 2.0]).astype("f4")
        syclten.convolve(x, x), syclten.signal.convolve(x, x)
        print("dask" in sys.modules)
    """
    assert run_python(script=script).stdout == "False\n"


def test_a_dpnp_array_pickles_with_its_place(sycl):
    x = sycl.xp.asarray(random((4, 6)), usm_type="shared", sycl_queue=sycl.put([0]).sycl_queue)
    syclten.dask_setup(None)
    restored = pickle.loads(pickle.dumps(x[1:, ::-2]))
    assert (restored.usm_type, restored.sycl_queue) == ("shared", x.sycl_queue)
    assert_matches(restored, random((4, 6))[1:, ::-2])
    assert dask.sizeof.sizeof(x) == 96
