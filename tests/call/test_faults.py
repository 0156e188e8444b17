"""Misuse and misfortune end in the right answer or a clear error.

What could crash or hang runs in a process of its own.
"""

import gc
import subprocess
import sys

import numpy as np
import pytest

import syclten
from tests.targets import assert_matches, random, succeeds


def test_eight_threads_make_the_first_calls():
    script = """
        import threading
        from concurrent.futures import ThreadPoolExecutor
        import numpy as np, syclten

        start = threading.Barrier(8)

        def work(n):
            x = np.arange(5000, dtype="f4") % (n + 2)
            start.wait()
            device = syclten.devices()[0]
            given = x if n % 2 and device.kind == "cpu" else device.asarray(x)
            totals = [syclten.cumsum(syclten.convolve(given, x[:3]))[-1] for _ in range(20)]
            return all(float(total) == x.sum() * x[:3].sum() for total in totals)

        print(list(ThreadPoolExecutor(8).map(work, range(8))).count(True))
    """
    assert succeeds(script=script) == "8\n"


def test_threads_may_race_to_each_part_of_dpnp(sycl):
    script = """
        import builtins, faulthandler, threading, time
        from concurrent.futures import ThreadPoolExecutor
        import numpy as np, syclten, dpnp

        def slow_import(name, *arguments, quick_import=builtins.__import__, **options):
            if name == "dpctl.memory":  # which each extension module asks for at its first call
                time.sleep(0.1)
            return quick_import(name, *arguments, **options)

        builtins.__import__ = slow_import
        faulthandler.dump_traceback_later(100, exit=True)
        x, together = dpnp.asarray(np.ones(8, "f4")), threading.Barrier(2)
        steps = [
            lambda: syclten.matmul(x, x, method="blas"),
            lambda: syclten.convolve(x, x, method="fft")[7],
            lambda: x.sum(),  # as Dask's tasks call dpnp between ours
            lambda: dpnp.sort(x)[0],
        ]

        def work(step):
            together.wait()
            return round(float(step()))

        with ThreadPoolExecutor(2) as pool:
            for step in steps:
                print(*pool.map(work, [step, step]))
    """
    assert succeeds(script=script).split() == ["8"] * 6 + ["1"] * 2


def test_an_fft_may_run_beside_products_of_borrowed_memory(sycl):
    script = """
        import faulthandler, threading
        import syclten, dpnp

        faulthandler.dump_traceback_later(100, exit=True)
        x, done = dpnp.ones(300, dtype="i4"), threading.Event()
        borrowed = dpnp.from_dlpack(dpnp.ones((20, 20), dtype="f4"))

        def multiply():
            while not done.is_set():
                products = [syclten.matmul(borrowed, borrowed, method="blas") for _ in range(10)]
                products[-1].asnumpy()

        total = int(syclten.convolve(x, x, method="fft")[299])
        for _ in range(2):
            threading.Thread(target=multiply).start()
        total += sum(int(syclten.convolve(x, x, method="fft")[299]) for _ in range(99))
        done.set()
        print(total)
    """
    assert succeeds(script=script) == "30000\n"


WORKERS = """
import multiprocessing
import numpy as np, syclten

def work(n):
    return float(syclten.sum(syclten.devices()[0].asarray(np.ones(n, "f4"))))

if __name__ == "__main__":
    syclten.devices()[0].asarray([1]).sum()
    with multiprocessing.get_context("spawn").Pool(3) as pool:
        print(*pool.map(work, [40, 50, 60], chunksize=1))
"""


def test_spawned_workers_fill_one_cache(tmp_path):
    (tmp_path / "workers.py").write_text(WORKERS)
    cache = tmp_path / "cache"
    assert succeeds(tmp_path / "workers.py", SYCLTEN_CACHE_DIR=str(cache)) == "40.0 50.0 60.0\n"
    assert {len(entry.name) for entry in cache.iterdir()} == {64}  # and no draft is left


def test_inputs_may_be_deleted_while_a_kernel_is_in_flight(device):
    x, v = random(400_000), random(300, seed=1)
    results = []
    for _ in range(4):
        results.append(syclten.cumsum(syclten.correlate(device.put(x), v.copy()), dtype="f8"))
        gc.collect(0)
        litter = [device.xp.full(len(x), np.nan, dtype="f4"), np.full(len(v), np.nan, "f4")]
        del litter
    for result in results:
        assert_matches(result, np.correlate(x, v).cumsum(dtype="f8"), tolerance=1e-5)


@pytest.mark.wide
def test_a_hundred_thousand_calls_take_no_more_memory():
    script = """
        import numpy as np, syclten

        x = syclten.devices()[0].asarray(np.ones(8, "f4"))

        def megabytes_after(calls):
            for i in range(calls // 4):
                syclten.correlate(x, x[:2]), syclten.cumsum(x), syclten.sum(x)
                last = (syclten.lazy(x) * i).eval()
            float(last[0])
            return int(open("/proc/self/statm").read().split()[1]) * 4096 / 1e6

        before = megabytes_after(10_000)
        print(megabytes_after(100_000) - before)
    """
    assert float(succeeds(script=script)) < 8


def test_absurd_requests_are_refused_within_a_memory_cap(sycl):
    script = """
        import resource
        import numpy as np, syclten.ndimage, dpnp

        x, lazy = dpnp.ones((4, 4), dtype="f4"), syclten.lazy
        syclten.convolve(x, x)
        pages = int(open("/proc/self/statm").read().split()[0])
        resource.setrlimit(resource.RLIMIT_AS, [4096 * pages + 2**30] * 2)
        for given in (x, x.asnumpy()):
            for request in [
                lambda: syclten.convolve(given, given, dilation=10**5),
                lambda: syclten.convolve(given, given, dilation=2**50),
                lambda: syclten.convolve(given, given, dilation=2**70),
                lambda: syclten.extract_patches(given, (2, 2), padding=10**6),
                lambda: syclten.extract_patches(given, (2**30, 2**30), padding=2**40),
                lambda: syclten.fold_patches(given[None], (2**40, 2**40), stride=2**50),
                lambda: syclten.ndimage.gaussian_filter(given, 1e9),
                lambda: lazy(given).pad(10**6).eval(),
                lambda: lazy(given).pad(2**40, "wrap").sum().eval(),
                lambda: lazy(given).pad(2**40).extract_patches((2, 2))[:5].eval(),
            ]:
                try:
                    request()
                except (MemoryError, ValueError):
                    print("refused")
            print(float(syclten.convolve(given, given)[3, 3]))
    """
    assert succeeds(script=script).split() == (["refused"] * 10 + ["16.0"]) * 2


@pytest.mark.parametrize("schedule", ["", "cpu", "gpu"])
@pytest.mark.wide
def test_nothing_is_read_or_written_outside_an_array(sycl, schedule):
    printed = succeeds("-m", "tests.fenced", "sycl", "f4", SYCLTEN_SCHEDULE=schedule)
    assert printed == "all stayed inside\n"


def test_a_finaliser_may_call_in_the_middle_of_a_launch(sycl):
    from syclten._runtimes.sycl.ordering import exclusively

    x = sycl.put(random(50))
    with exclusively():
        assert_matches(syclten.cumsum(x), random(50).cumsum())


def test_a_closed_pipe_gives_no_traceback():
    command = [sys.executable, "-m", "syclten", "info"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        child.stdout.close()
        assert b"BrokenPipe" not in child.stderr.read()
