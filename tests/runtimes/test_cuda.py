"""What is particular to CUDA: streams, the memory pool, and life without the other back end."""

import numpy as np
import pytest
import scipy.ndimage

import syclten
from tests.targets import assert_matches, random, run_python

if not any(device.backend == "cuda" for device in syclten.devices()):
    pytest.skip("there is no NVIDIA GPU", allow_module_level=True)

import cupy


def test_launches_go_to_the_current_stream():
    x, v = cupy.zeros(20_000_000, "f4"), np.ones(5, "f4")
    out = syclten.correlate(x, v)
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True):
        peaks = []
        for _ in range(20):
            x += 1
            peaks.append(syclten.correlate(x, v, out=out)[-1] + out[0])
        assert [float(peak) for peak in peaks] == [10 * n for n in range(1, 21)]


def test_a_call_can_be_captured_so_it_never_waits():
    x, v = cupy.asarray(random(100_000)), cupy.asarray(random(9, seed=1))
    out = syclten.convolve(x, v)
    out[...] = 0
    with cupy.cuda.Stream() as stream:
        stream.begin_capture()
        syclten.convolve(x, v, out=out)
        graph = stream.end_capture()
        assert not out.any()
        graph.launch()
        assert_matches(out, np.convolve(x.get(), v.get()))


@pytest.mark.parametrize(("name", "taps"), [("correlate1d", 9), ("convolve", (9, 9))])
def test_so_can_a_filter_that_would_rather_read_its_weights(name, taps):
    x, weights = cupy.asarray(random((300, 400))), cupy.ones(taps, "f4")
    out = getattr(syclten.ndimage, name)(x, weights)
    with cupy.cuda.Stream() as stream:
        stream.begin_capture()
        getattr(syclten.ndimage, name)(x, weights, output=out)
        graph = stream.end_capture()
        weights[0] = 3
        graph.launch()
        assert_matches(out, getattr(scipy.ndimage, name)(x.get(), weights.get()))


def test_results_come_from_the_current_pool():
    x, pool = cupy.ones(1000), cupy.cuda.MemoryPool()
    with cupy.cuda.using_allocator(pool.malloc):
        result = syclten.convolve(x, x[:3])
    assert pool.used_bytes() >= result.nbytes


def test_a_misaligned_array_is_refused():
    memory = cupy.zeros(100, "u1").data
    with pytest.raises(ValueError, match="not aligned"):
        syclten.convolve(cupy.ndarray(10, "f4", memory + 1), [1.0])


def test_neither_dpnp_nor_numba_enters_the_users_process():
    script = """
        import sys, cupy, syclten
        print(syclten.convolve(cupy.arange(3), [1, 1]), {"dpnp", "numba"} & set(sys.modules))
    """
    assert run_python(script=script).stdout == "[0 1 3 2] set()\n"
