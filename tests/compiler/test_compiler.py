"""The compiler's process, and what it says while it works."""

import dataclasses
import io
import logging
import math
import os
import sys
import threading
import time

import pytest

import syclten
from syclten._arrays.placement import place
from syclten._compiler import cache, child, notice, process
from syclten._core.errors import CompileError
from tests.targets import ROOT, random, run_python


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SYCLTEN_CACHE_DIR", str(tmp_path))
    return tmp_path


@pytest.fixture
def job(device, launches, request):
    """A device's compiler and a launch for it, with an empty cache."""
    a = device.put(random(5))
    syclten.correlate(a, random(2))
    request.getfixturevalue("folder")
    return place({"a": a}).engine.compiler, launches[0]


def test_a_cached_kernel_needs_no_compiler(job):
    service, launch = job
    binary = service.binary(launch)
    service.stop()
    assert service.binary(launch) == binary
    assert service._child is None


def test_a_killed_compiler_is_replaced(job, folder):
    service, launch = job
    service.binary(launch)
    next(folder.iterdir()).unlink()
    killed = service._child.process
    killed.kill()
    assert service.binary(launch).code
    assert service._child.process.pid != killed.pid


def test_a_compiler_is_retired_once_it_has_grown(job, folder, monkeypatch):
    service, launch = job
    service.stop()
    service.binary(launch)
    next(folder.iterdir()).unlink()
    grown = service._child.process
    monkeypatch.setattr(process, "KERNELS_PER_CHILD", 2)
    assert service.binary(launch).code
    assert service._child is None
    assert grown.returncode is not None


def test_a_compiler_killed_as_it_works_is_replaced(job):
    service, launch = job
    service.stop()
    killed = []

    def kill():
        while not service._child:
            time.sleep(0.01)
        killed.append(service._child.process)
        time.sleep(0.1)  # it has the request, and takes longer than this to start
        killed[0].kill()

    threading.Thread(target=kill).start()
    assert service.binary(launch).code
    assert killed[0].returncode not in (None, 0)


def test_a_damaged_kernel_is_compiled_again(job, folder):
    service, launch = job
    binary, (entry,) = service.binary(launch), folder.iterdir()
    entry.write_bytes(entry.read_bytes()[:-100])
    assert len(service.binary(launch).code) > len(binary.code) - 100
    assert cache.read(entry.name)


def test_a_cache_that_takes_no_entries_fails_no_call(job, folder):
    service, launch = job
    blocked = folder / service.key(launch.spec)
    blocked.mkdir()
    assert service.binary(launch).code
    assert list(folder.iterdir()) == [blocked]


def test_a_compilation_has_a_time_limit(job, monkeypatch):
    service, launch = job
    monkeypatch.setattr(child, "TIME_LIMIT_SECONDS", 0.01)
    with pytest.raises(CompileError, match=r"took over 0\.01 s"):
        service.binary(launch)
    assert service._child is None


def test_a_compiler_that_keeps_dying_is_reported(job, monkeypatch):
    service, launch = job
    service.stop()
    monkeypatch.setattr(child, "_START", "raise SystemExit('no space left')")
    with pytest.raises(CompileError, match=r"(?s)died twice.*no space left"):
        service.binary(launch)


def test_a_compile_error_is_short_and_names_the_line(job):
    service, launch = job
    wrong_rank = dataclasses.replace(launch.spec.operands, rank=5)
    broken = launch._replace(spec=dataclasses.replace(launch.spec, operands=wrong_rank))
    with pytest.raises(CompileError, match=r'File ".*\.py", line \d+') as caught:
        service.binary(broken)
    assert len(str(caught.value).splitlines()) < 20
    assert service.binary(launch).code


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system does not fork")
def test_a_child_forked_during_a_compilation_compiles_for_itself(tmp_path):
    script = """
        import os, threading, time
        import numpy as np, syclten
        from syclten._arrays.placement import place

        x = np.arange(4)
        compiler = place({"x": x}).engine.compiler
        parents = threading.Thread(target=lambda: print("parent", syclten.cumsum(x)))
        parents.start()
        while compiler._child is None:
            time.sleep(0.01)
        if os.fork() == 0:
            print("child", syclten.sum(x), flush=True)
            raise SystemExit  # and so runs the exit handlers, which must spare the parent's
        first = compiler._child
        os.wait(), parents.join()
        assert compiler._child is first and first.process.poll() is None
    """
    finished = run_python(script=script, SYCLTEN_CACHE_DIR=str(tmp_path), SYCLTEN_SCHEDULE="")
    assert finished.returncode == 0, finished.stderr
    assert sorted(finished.stdout.splitlines()) == ["child 6", "parent [0 1 3 6]"]


WITHOUT_UNIX = """
import os, pathlib, select, signal, subprocess, sys
for name in "fork register_at_fork geteuid getegid killpg setsid sched_getaffinity".split():
    vars(os).pop(name, None)
vars(select).pop("poll", None), vars(signal).pop("SIGPIPE", None)
sys.modules.update(fcntl=None, resource=None)
"""


def test_neither_process_needs_what_only_a_unix_has(tmp_path):
    script = f"""
        exec({WITHOUT_UNIX!r})
        import syclten.__main__
        from syclten._compiler import child
        child._START = {WITHOUT_UNIX!r} + child._START
        print(syclten.cumsum([1, 2]))
    """
    finished = run_python(script=script, SYCLTEN_CACHE_DIR=str(tmp_path), SYCLTEN_SCHEDULE="")
    assert (finished.stdout, finished.stderr) == ("[1 3]\n", "")
    assert len(cache.entries(tmp_path)) == 1
    assert not [
        path for path in ROOT.glob("syclten/**/*.py") if "/proc/" in path.read_text("utf-8")
    ]


def test_a_warm_cache_spares_the_slow_imports(native):
    script = """
        import sys, numpy
        before = set(sys.modules)
        import syclten
        syclten.ndimage.gaussian_filter(numpy.ones((9, 9), "f4"), 1)
        slow = {"importlib.metadata", "numba", "scipy", "syclten._compiler.child"}
        print(slow & set(sys.modules) - before)
    """
    run_python(script=script)
    assert run_python(script=script).stdout == "set()\n"


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("stream", "quiet", "lines"), [(Terminal, "", 1), (Terminal, "1", 0), (io.StringIO, "", 0)]
)
def test_one_line_tells_a_terminal_of_a_wait(
    job, folder, monkeypatch, caplog, stream, quiet, lines
):
    service, launch = job
    monkeypatch.setattr(notice, "_last_ended", -math.inf)
    monkeypatch.setattr(notice, "SAME_WAIT_SECONDS", 1000)
    monkeypatch.setattr(sys, "stderr", stream())
    monkeypatch.setenv("SYCLTEN_QUIET", quiet)
    monkeypatch.setattr(service, "_ask", lambda launch: cache.Binary("entry", b"code"))
    with caplog.at_level(logging.INFO, "syclten"):
        service.binary(launch)
        cache.shrink(folder, 0)
        service.binary(launch)
        service.binary(launch)  # from the cache
    assert sys.stderr.getvalue() == f"{notice.NOTICE}\n" * lines
    assert [message.split()[:3] for message in caplog.messages] == [
        ["compiling", "the", service.dialect]
    ] * 2
