"""The rules for every call on Dask arrays, under the threaded scheduler."""

import inspect
import pickle

import dask
import numpy as np
import pytest

import syclten
from syclten import ndimage, signal
from tests.correlate.reference import reference
from tests.dask_arrays import assert_computes, chunked
from tests.targets import assert_matches, random, run_python


def test_empty_arrays(device):
    a = np.zeros((0, 6), "i8")
    x = chunked(a, (-1, 4), device)
    assert_computes(syclten.sum(x, 0), a.sum(0), device)
    assert_computes(syclten.sum(x, 1), a.sum(1), device)
    assert_computes(syclten.cumsum(x, 1), a.cumsum(1), device)
    assert_computes(syclten.convolve(x, [1, 2]), np.zeros((0, 7), "i8"), device)
    assert_computes(syclten.matmul(x.T, x), a.T @ a, device)


def test_numpy_chunks(native):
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
        (lambda x: ndimage.sobel(x, output=x), TypeError, "output cannot be"),
        (lambda x: ndimage.convolve(x, x), TypeError, "weights cannot be a Dask"),
        (lambda x: syclten.lazy(x), TypeError, "map_blocks"),
        (lambda x: syclten.extract_patches(x, (2,)), TypeError, "map_blocks"),
        (lambda x: syclten.matmul(syclten.lazy(np.ones(8)), x), TypeError, "LazyTensor"),
        (lambda x: signal.convolve(x, syclten.lazy(np.ones(2))), TypeError, "LazyTensor"),
        (lambda x: syclten.scan(x, reverse=x.any()), TypeError, "reverse cannot be"),
        (
            lambda x: syclten.sum(x.map_blocks(np.unique, chunks=[(np.nan,) * 3], meta=x._meta)),
            ValueError,
            "compute_chunk_sizes",
        ),
        (lambda x: syclten.convolve([1, 2], x), ValueError, "large operand first"),
        (lambda x: syclten.sum(x.map_blocks(np.ma.masked_less, 0)), TypeError, "masked"),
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
