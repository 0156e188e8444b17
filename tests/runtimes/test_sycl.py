"""What is particular to SYCL: queues, ordering, and devices that are not at hand."""

import math
import os
import struct
import sys
import time
import types
import weakref
from unittest import mock

import numpy as np
import pytest

import syclten
from syclten._core.launches import Local, flatten
from syclten._core.numbers import keeping_numbers
from syclten._ops.window.specs import IN_TEAMS
from tests.correlate.reference import reference
from tests.targets import assert_matches, random, run_python

dpctl, dpnp = pytest.importorskip("dpctl"), pytest.importorskip("dpnp")

from syclten._runtimes.sycl import engine  # noqa: E402

OP_CAPABILITY, FLOAT64 = 17, 10


@pytest.mark.parametrize("usm_type", ["device", "shared", "host"])
def test_results_keep_the_queue_and_usm_type(sycl, usm_type):
    queue = dpctl.SyclQueue("cpu")
    a = dpnp.asarray(random(50), usm_type=usm_type, sycl_queue=queue)
    result = syclten.convolve(a, random(3))
    assert (result.sycl_queue, result.usm_type) == (queue, usm_type)
    assert_matches(result, np.convolve(random(50), random(3)))


def test_two_queues_raise_dpnps_own_error(sycl):
    a, v = (dpnp.ones(3, sycl_queue=dpctl.SyclQueue("cpu")) for _ in range(2))
    with pytest.raises(Exception, match="queue") as theirs:
        dpnp.convolve(a, v)
    with pytest.raises(theirs.type):
        syclten.convolve(a, v)


@pytest.mark.parametrize("size", [(4_000_000, 5), (300_000, 300_000)], ids=["many", "one group"])
def test_launches_join_dpnps_order(sycl, size):
    x, v = dpnp.zeros(size[0], dtype="f4"), dpnp.ones(size[1], dtype="f4")
    out = syclten.correlate(x, v)
    peaks = []
    for _ in range(20):
        x += 1
        syclten.correlate(x, v, out=out)
        peaks.append(out[-1] + out[0])
    assert [float(peak) for peak in peaks] == [2 * size[1] * n for n in range(1, 21)]


def capabilities(code):
    words, at = struct.unpack(f"{len(code) // 4}I", code), 5
    while words[at] & 0xFFFF == OP_CAPABILITY:
        yield words[at + 1]
        at += 2


@pytest.mark.parametrize("schedule", ["", "cpu", "gpu"])
@pytest.mark.parametrize(("dtype", "uses_float64"), [("f4", False), ("c8", False), ("f8", True)])
def test_only_float64_kernels_need_float64(
    sycl, launches, monkeypatch, schedule, dtype, uses_float64
):
    monkeypatch.setenv("SYCLTEN_SCHEDULE", schedule)
    syclten.convolve(sycl.put(random((29, 150), dtype)), sycl.put(random((3, 6), dtype)))
    assert launches
    for launch in launches:
        assert (FLOAT64 in capabilities(engine.COMPILER.binary(launch).code)) == uses_float64


@pytest.mark.parametrize(
    ("shape", "taps"), [((9000,), (2000,)), ((90, 300), (80, 70)), ((40, 40, 40), (15, 15, 15))]
)
def test_the_gpu_schedule_suits_a_small_gpu(sycl, launches, monkeypatch, shape, taps):
    monkeypatch.setenv("SYCLTEN_SCHEDULE", "gpu")
    syclten.correlate(sycl.put(random(shape)), random(taps))
    (launch,) = launches
    local = [leaf.nbytes for leaf in flatten(launch.arguments) if isinstance(leaf, Local)]
    assert launch.spec.factory != IN_TEAMS
    assert 32 <= launch.items <= 256
    assert 4096 <= sum(local) <= 64 * 1024


@pytest.fixture
def modest(sycl, monkeypatch):
    """The CPU stands in for a small GPU, with neither float64 nor the host's memory."""
    queue = sycl.put([0]).sycl_queue
    hardware = engine.describe_device(queue.sycl_device, "gpu")
    hardware = hardware._replace(has_float64=False, max_items=64, local_bytes=16384)
    with mock.patch.object(engine, "describe_device", return_value=hardware):
        small = engine.SyclEngine(queue, "gpu")
    small.reaches_host = False
    monkeypatch.setattr(engine, "_engine", lambda queue, forced: small)
    return small


def test_a_gpu_with_neither_float64_nor_the_hosts_memory(sycl, modest, launches):
    a = sycl.put(random((40, 70)))
    v = random((5, 3), "f8", seed=1).T
    assert_matches(syclten.convolve(a, v), reference("convolve", random((40, 70)), v.astype("f4")))
    assert 1 < max(launch.items for launch in launches) <= 64


THIRD = np.float64(1 / 3)


def halves(a, b):
    return int((a + b) / 2) + math.sqrt(a) + (a if a > b else b * 0.25) + np.exp(-a)


def captures_float64(a, b):
    return a * THIRD + np.float64(b) + abs(np.complex128(a) * 1j) + max(a, 50.5)


def computes_with_pythons_numbers(a, b):
    total, n = 0.0, int(a)
    for i in range(1, n):
        total += 1 / i + math.log(i) * 0.5**i
    return total + n / 8 + math.sqrt(n) + n**0.5 + (n + 0.5) % 3 + round(n / 7) + (n * 1j).imag + b


@pytest.mark.parametrize("function", [halves, captures_float64, computes_with_pythons_numbers])
def test_a_users_function_computes_in_float32_on_a_device_without_float64(
    sycl, modest, launches, function
):
    a = np.arange(1, 100, dtype="i4")
    mapped = syclten.lazy(sycl.put(a)).map(function, sycl.put(a[::-1]), dtype="f4")
    assert_matches(mapped.eval(), np.float32(list(map(function, a, a[::-1]))))
    (launch,) = launches
    assert FLOAT64 not in capabilities(modest.compiler.binary(keeping_numbers(launch, False)).code)


def test_a_float64_array_never_reaches_the_driver_of_a_device_without_it(sycl, launches):
    syclten.lazy(sycl.put(random(9, "f8")))[::-1].eval()
    with pytest.raises(RuntimeError, match="needs float64, which this device lacks"):
        engine.SINGLE_COMPILER.binary(launches[0])


def test_dpnps_fft_does_not_hang_behind_our_launches():
    script = """
        import faulthandler, syclten, dpnp
        faulthandler.dump_traceback_later(100, exit=True)
        a = dpnp.ones(40, dtype="f4")
        for _ in range(100):
            dpnp.fft.fft([syclten.convolve(a, a[:8]) for _ in range(10)][-1])
    """
    assert run_python(script=script).returncode == 0


def test_dpnp_is_given_no_borrowed_memory(sycl, monkeypatch):
    concatenate = pytest.importorskip("syclten._dask.dpnp_chunks")._concatenate
    given, matmul, join = [], dpnp.matmul, dpnp.concatenate

    def noting(arrays):
        given.extend(x.get_array().usm_data for x in arrays if x is not None)
        return arrays

    monkeypatch.setattr(dpnp, "matmul", lambda a, b, out: matmul(*noting([a, b, out])))
    monkeypatch.setattr(dpnp, "concatenate", lambda arrays, axis: join(noting(arrays), axis=axis))
    host = random((5, 5))
    a, out = (dpnp.from_dlpack(sycl.put(host)) for _ in range(2))
    assert syclten.matmul(a, a.T, out=out, method="blas") is out
    assert_matches(out, host @ host.T)
    assert_matches(concatenate([a, a.T]), np.concatenate([host, host.T]))
    assert [memory.reference_obj for memory in given] == [None] * 4


def test_an_input_is_let_go_once_its_kernel_has_run(sycl, monkeypatch):
    monkeypatch.setenv("SYCLTEN_SCHEDULE", "gpu")
    x = random(50)
    alive = weakref.ref(x)
    syclten.cumsum(x)
    del x
    deadline = time.monotonic() + 60
    while alive() is not None and time.monotonic() < deadline:
        time.sleep(0.01)
    assert alive() is None


def test_an_unknown_schedule_is_an_error(sycl, monkeypatch):
    monkeypatch.setenv("SYCLTEN_SCHEDULE", "fast")
    with pytest.raises(ValueError, match="SYCLTEN_SCHEDULE"):
        syclten.convolve([1], [1])


def test_the_cpu_device_is_found_even_if_dpnp_is_imported_first():
    script = """
        import sys, dpnp, syclten
        print(syclten.convolve(dpnp.arange(3), [1, 1]))
        print("numba" in sys.modules, "numba_dpex" in sys.modules)
    """
    assert run_python(script=script).stdout.splitlines() == ["[0 1 3 2]", "False False"]


def test_the_users_own_drivers_are_kept():
    script = "import os, syclten; print(os.environ['OCL_ICD_FILENAMES'])"
    mine, ours = run_python(script=script, OCL_ICD_FILENAMES="libmine.so").stdout.strip().split(":")
    assert mine == "libmine.so"
    assert os.path.exists(ours)


def test_no_device_is_a_clear_error():
    hidden = {"ONEAPI_DEVICE_SELECTOR": "level_zero:gpu", "SYCLTEN_SCHEDULE": "gpu"}
    failed = run_python(script="import syclten; syclten.convolve([1], [1])", **hidden)
    assert "unset that variable" in failed.stderr.splitlines()[-1]
    assert "unset that variable" in run_python("-m", "syclten", "info", **hidden).stdout


def test_dpnp_and_cupy_arrays_do_not_mix(sycl, monkeypatch):
    stand_in = types.SimpleNamespace(ndarray=type("ndarray", (), {}))
    monkeypatch.setitem(sys.modules, "cupy", stand_in)
    with pytest.raises(TypeError, match="cannot be mixed"):
        syclten.convolve(dpnp.ones(3), stand_in.ndarray())


def test_a_child_forked_after_dpnp_ran_gets_an_error_and_does_not_hang():
    script = """
        import os, syclten, dpnp
        x = dpnp.ones(100_000)
        float(x.sum())
        if os.fork() == 0:
            try:
                syclten.convolve(x, [1])
            except RuntimeError as error:
                print(error, flush=True)
            os._exit(0)
        os.wait()
    """
    assert "spawn" in run_python(script=script).stdout


@pytest.mark.parametrize("schedule", ["cpu", "gpu"])
@pytest.mark.filterwarnings("ignore:op is not associative")
def test_python_floats_bring_no_float64_into_a_users_function(
    sycl, launches, monkeypatch, schedule
):
    monkeypatch.setenv("SYCLTEN_SCHEDULE", schedule)
    x = sycl.put(random(99))
    syclten.scan(x, lambda a, b: math.sqrt(a * 2.5) + (0.5 if a > b else 1.5), identity=0)
    syclten.mean(x)
    for launch in launches:
        assert FLOAT64 not in capabilities(engine.COMPILER.binary(launch).code)


@pytest.mark.parametrize("dtype", ["i4", "i8"])
def test_cases_that_share_a_branch(sycl, dtype):
    """They become a switch with repeated edges, in a module that `tests.gpus.validate` checks."""

    def choice(a):
        if a in (1, 5, 9, 200):
            return a
        return 1000 // (a - 1) if a == 3 else 77 // (a + 1) + 1000 // (a + 2)

    x = np.arange(300, dtype=dtype)
    result = syclten.lazy(sycl.put(x)).map(choice).eval()
    assert_matches(result, np.array([choice(a) for a in x], dtype))
