"""The native threads. What could hang, or needs a fresh pool, has a process of its own."""

import ctypes
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import syclten
from syclten._core.launches import Launch
from syclten._core.native_layout import ARGUMENTS, NEXT_GROUP, THREADS
from syclten._runtimes.native import engine, threads
from tests.targets import random, succeeds

pytestmark = pytest.mark.usefixtures("native")

UNSET = {"SYCLTEN_NUM_THREADS": "", "OMP_NUM_THREADS": ""}
PRELUDE = """
        import os, signal, threading, time
        import numpy as np, psutil, syclten
        from threadpoolctl import threadpool_limits

        image, taps = np.ones((1000, 1000), "f4"), np.ones((9, 9), "f4")

        def works():
            return (syclten.correlate(image, taps) == 81).all()

        def workers():
            return psutil.Process().num_threads() - threading.active_count()
"""


def printed(script, **environment):
    return succeeds(
        script=PRELUDE + script, OPENBLAS_NUM_THREADS="1", **UNSET | environment
    ).split()


@pytest.fixture
def fresh_count(monkeypatch, tmp_path):
    """As in a new process that may use eight CPUs, with `tmp_path` for its control group."""
    monkeypatch.setattr(threads, "_count", 0)
    monkeypatch.setattr(threads, "CONTROL_GROUP", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: range(8), raising=False)
    for name in UNSET:
        monkeypatch.delenv(name, raising=False)


@pytest.mark.parametrize(
    ("ours", "openmp", "expected"),
    [("", "", 8), ("3", "5", 3), ("", "5", 5), ("", "4,2", 4), ("", "many", 8), ("12", "", 12)],
)
def test_the_count_follows_the_environment(fresh_count, monkeypatch, ours, openmp, expected):
    monkeypatch.setenv("SYCLTEN_NUM_THREADS", ours)
    monkeypatch.setenv("OMP_NUM_THREADS", openmp)
    assert threads.thread_count() == expected


@pytest.mark.parametrize("value", ["0", "-2", "two", "1.5"])
def test_a_bad_count_is_refused_before_anything_is_written(value):
    script = """
        out = np.zeros(4, "f4")
        try:
            syclten.cumsum(image[0, :4], out=out)
        except ValueError as error:
            print(out.any(), error)
    """
    assert printed(script, SYCLTEN_NUM_THREADS=value)[:2] == ["False", "SYCLTEN_NUM_THREADS"]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"cpu.max": "250000 100000\n"}, 3),
        ({"cpu.max": "5000 100000\n"}, 1),
        ({"cpu.max": "max 100000\n"}, 8),
        ({"cpu.max": "6400000 100000\n"}, 8),
        ({"cpu/cpu.cfs_quota_us": "200000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 2),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 8),
    ],
)
def test_the_count_keeps_to_a_containers_quota(fresh_count, tmp_path, files, expected):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert threads.thread_count() == expected


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs CPU affinity")
def test_a_process_on_one_cpu_starts_no_worker():
    script = """
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        print(works(), workers())
    """
    assert printed(script) == ["True", "0"]


def test_threadpoolctl_sees_the_pool():
    with threadpool_limits(3, "syclten"):
        (ours,) = (pool for pool in threadpool_info() if pool["user_api"] == "syclten")
    assert ours["num_threads"] == 3


def test_workers_start_only_for_large_work_and_within_the_limit():
    script = """
        for _ in range(3):
            syclten.correlate(image[:20, :40].copy(), taps[:3, :3]), syclten.cumsum(image[0])
        print(workers())
        for limit in (1, 2, None):
            with threadpool_limits(limit, "syclten"):
                print(works(), workers())
    """
    assert printed(script, SYCLTEN_NUM_THREADS="4") == ["0", "True", "0", "True", "1", "True", "3"]


def test_workers_take_part_unless_limited_and_then_sleep():
    script = """
        def worked_during(action):
            time.sleep(0.5)
            before = time.process_time() - time.thread_time()
            action()
            return time.process_time() - time.thread_time() - before > 0.005

        def calls():
            return [works() for _ in range(100)]

        works()
        print(worked_during(calls), worked_during(lambda: time.sleep(0.3)))
        with threadpool_limits(1):
            print(worked_during(calls))
    """
    assert printed(script, SYCLTEN_NUM_THREADS="2") == ["True", "False", "False"]


def rounded_in_many_places():
    line, image = random(3_000_001), random((701, 903))
    square = random((1000, 1000))
    return [
        syclten.sum(line),
        syclten.cumsum(line),
        syclten.sum(image, 0),
        syclten.correlate(image, image[:9, :9]),
        syclten.convolve(line[:500_000], line[:3000], method="fft"),
        syclten.matmul(image, image.T),
        syclten.matmul(square, square, method="tiled"),
        syclten.matmul(line, line),
        syclten.matmul(line[:2_400_000].reshape(24, -1), line[:2_400_000].reshape(-1, 24)),
    ]


@pytest.mark.parametrize("count", [2, 3, 7])
def test_results_have_the_same_bits_at_any_count(launches, count):
    """`launches` makes each call plan anew."""
    with threadpool_limits(1):
        alone = rounded_in_many_places()
    with threadpool_limits(count):
        shared = rounded_in_many_places()
    assert [x.tobytes() for x in shared] == [x.tobytes() for x in alone]
    assert launches


def test_many_threads_call_at_once():
    images, start = [random((300 + 40 * n, 400), seed=n) for n in range(8)], threading.Barrier(8)
    taps = random((9, 9))

    def work(image):
        start.wait()
        return {syclten.correlate(image, taps).tobytes() for _ in range(60)}

    with threadpool_limits(4), ThreadPoolExecutor(8) as pool:
        results = list(pool.map(work, images))
    assert results == [{syclten.correlate(image, taps).tobytes()} for image in images]


def test_python_runs_while_a_kernel_does():
    """A scan of one long line by one work-group, whose middle only another thread can witness."""
    x, out, done = np.ones(2**15, "f4"), np.zeros(2**15, "f4"), threading.Event()
    syclten.cumsum(x, out=out)

    def scan():
        while not done.is_set():
            out[0] = out[-1] = 0
            syclten.cumsum(x, out=out)

    with ThreadPoolExecutor(1) as pool:
        pool.submit(scan)
        seen = any(out[:: len(out) - 1].tolist() == [1, 0] for _ in range(30_000_000))
        done.set()
    assert seen


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_has_a_pool_of_its_own():
    script = """
        def busy():
            while not done.is_set():
                works()

        works()
        done, statuses = threading.Event(), set()
        threading.Thread(target=busy).start()
        for _ in range(10):
            child = os.fork()
            if not child:
                signal.alarm(100)
                os._exit(0 if works() and works() and workers() == 2 else 1)
            statuses.add(os.waitpid(child, 0)[1])
        done.set()
        print(*statuses, works())
    """
    assert printed(script, SYCLTEN_NUM_THREADS="3") == ["0", "True"]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_fork_may_come_in_the_middle_of_a_first_call():
    script = """
        import logging, sys

        class Dawdler:
            def find_spec(self, name, *_):
                if name.endswith("native.loader") and not is_importing.is_set():
                    is_importing.set()
                    time.sleep(0.5)
                    logging.getLogger("as SciPy's import does")

        is_importing = threading.Event()
        sys.unraisablehook = lambda fault: print(fault.exc_type)
        sys.meta_path.insert(0, Dawdler())
        threading.Thread(target=works).start()
        assert is_importing.wait(100)
        child = os.fork()
        if not child:
            signal.alarm(100)
            os._exit(0 if works() else 1)
        print(os.waitpid(child, 0)[1])
    """
    assert printed(script) == ["0"]


# Each would take hours, so a test that ends at all was interrupted.
ENDLESS = {
    "correlate": "syclten.correlate(ones(2**26), ones(2**21), method='direct')",
    "sum": "syclten.sum(np.broadcast_to(image[0], (2**36, 1000)))",
    "matmul": "syclten.matmul(ones(2000, 2**28), ones(2**28, 2000))",
}


@pytest.mark.parametrize("count", ["1", "3"])
@pytest.mark.parametrize("call", ENDLESS.values(), ids=ENDLESS)
def test_ctrl_c_stops_a_long_call_and_the_next_works(call, count):
    script = f"""
        from syclten._runtimes.native.pool import POOL

        def ones(*shape):
            return np.broadcast_to(np.float32(1), shape)

        def provide(*arguments, provide=POOL.provide):
            POOL.provide = provide
            threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
            provide(*arguments)

        signal.signal(signal.SIGINT, signal.default_int_handler)
        POOL.provide = provide  # which tells that the kernels are loaded
        try:
            {call}
        except KeyboardInterrupt:
            print(works())
    """
    assert printed(script, SYCLTEN_NUM_THREADS=count) == ["True"]


def test_a_system_with_no_thread_to_spare_leaves_the_work_to_the_caller():
    script = """
        from syclten._runtimes.native import pool

        pool._start_thread = lambda function, argument: -1
        print(works(), works(), workers())
    """
    assert printed(script, SYCLTEN_NUM_THREADS="4") == ["True", "True", "0"]


def test_a_call_works_as_python_exits():
    script = """
        import atexit

        works()
        atexit.register(lambda: print(works()))
    """
    assert printed(script, SYCLTEN_NUM_THREADS="4") == ["True"]


def test_a_light_last_group_does_not_make_a_launch_seem_small(monkeypatch):
    clock, shared_by = [0.0], []

    def run_job(address, local_memory, pool):
        job = (ctypes.c_int64 * ARGUMENTS).from_address(address)
        shared_by.append(job[THREADS])
        clock[0] += 1e-3 if job[NEXT_GROUP] < 2 else 1e-6
        return 1

    monkeypatch.setattr(engine, "perf_counter", lambda: clock[0])
    monkeypatch.setattr(engine.POOL, "provide", lambda threads, kernel: None)
    loaded = engine._LoadedLaunch(SimpleNamespace(launch=run_job), Launch(None, 3, 1, ()))
    with threadpool_limits(2, "syclten"):
        for _ in range(2):
            loaded.run(None, [random(10**6)], [0], ())
    assert shared_by == [2, 1, 2]
