"""The compiler's process and the kernel cache."""

import dataclasses
import errno
import os
import signal
import threading
import time

import pytest

import syclten
from syclten._arrays.placement import place
from syclten._compiler import cache
from syclten._compiler import process as compiler
from syclten._core.errors import CompileError
from tests.targets import random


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
    killed = service._child
    killed.send_signal(signal.SIGKILL)
    assert service.binary(launch).code
    assert service._child.pid != killed.pid


def test_a_compiler_is_retired_once_it_has_grown(job, folder, monkeypatch):
    service, launch = job
    service.stop()
    service.binary(launch)
    next(folder.iterdir()).unlink()
    grown = service._child
    size = compiler._resident_bytes(grown.pid)
    assert size > 50e6
    monkeypatch.setattr(compiler, "_resident_bytes", lambda pid: size + 2**30)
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
        killed.append(service._child)
        time.sleep(0.3)  # it has the request, and takes a second to start
        killed[0].kill()

    threading.Thread(target=kill).start()
    assert service.binary(launch).code
    assert killed[0].returncode == -signal.SIGKILL


def test_a_damaged_kernel_is_compiled_again(job, folder):
    service, launch = job
    binary, (entry,) = service.binary(launch), folder.iterdir()
    entry.write_bytes(entry.read_bytes()[:-100])
    assert len(service.binary(launch).code) > len(binary.code) - 100
    assert cache.read(entry.name)


@pytest.mark.parametrize("code", [errno.EROFS, errno.ENOSPC], ids=errno.errorcode.get)
def test_a_cache_that_takes_no_entries_fails_no_call(job, folder, monkeypatch, code):
    def refuse(*arguments, **options):
        raise OSError(code, os.strerror(code))

    # The superuser can write anywhere, so the failures are staged.
    where = (cache.tempfile, "NamedTemporaryFile") if code == errno.EROFS else (cache.os, "replace")
    monkeypatch.setattr(*where, refuse)
    service, launch = job
    assert service.binary(launch).code
    assert not list(folder.iterdir())


def test_a_compiler_that_keeps_dying_is_reported(job, monkeypatch):
    service, launch = job
    service.stop()
    monkeypatch.setattr(compiler, "_START", "raise SystemExit('no space left')")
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


BINARY = cache.Binary("entry", bytes(range(256)))


@pytest.mark.no_device
@pytest.mark.parametrize(
    "damage", [lambda b: b[:-1], lambda b: b"", lambda b: b[:99] + b"?" + b[100:]]
)
def test_a_damaged_entry_is_a_miss(folder, damage):
    cache.write("name", BINARY)
    assert cache.read("name") == BINARY
    assert [entry.name for entry in folder.iterdir()] == ["name"]
    (folder / "name").write_bytes(damage((folder / "name").read_bytes()))
    assert cache.read("name") is None


@pytest.mark.no_device
def test_a_folder_that_others_can_write_to_is_not_trusted(folder):
    cache.write("name", BINARY)
    folder.chmod(0o777)
    with pytest.warns(RuntimeWarning, match="other users can write"):
        assert cache.read("name") is None


@pytest.mark.no_device
def test_a_folder_that_cannot_be_made_only_warns(folder, monkeypatch):
    (folder / "file").touch()
    monkeypatch.setenv("SYCLTEN_CACHE_DIR", str(folder / "file" / "cache"))
    with pytest.warns(RuntimeWarning, match="cannot be created"):
        cache.write("name", BINARY)
