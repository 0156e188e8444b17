"""The machine code that the CPU's OpenCL driver makes of a kernel is cached too."""

import numpy as np
import pytest

import syclten
from tests.targets import assert_matches, random

pytest.importorskip("dpnp")

from syclten._call import repeats
from syclten._compiler import cache
from syclten._runtimes.sycl import engine, programs


@pytest.fixture(params=["cpu", "gpu"])
def rebuild(sycl, request, tmp_path, monkeypatch):
    """Runs a kernel as a new process would, and says whether the driver had to compile it."""
    host, weights = random((40, 70)), random((1, 5), seed=1)
    x, compiled, from_spirv = sycl.put(host), [], programs._from_spirv
    shared = engine.COMPILER.binary

    def spirv(launch):
        with monkeypatch.context() as usual:
            usual.setattr(cache, "directory", lambda folder=folder: folder)
            return shared(launch)

    def run():
        compiled.clear()
        repeats.replays.clear()
        fresh = engine.SyclEngine(x.sycl_queue, request.param)
        monkeypatch.setattr(engine, "_engine", lambda queue, forced: fresh)
        expected = np.array([np.correlate(row, weights[0]) for row in host])
        assert_matches(syclten.correlate(x, weights), expected)
        return bool(compiled)

    folder = cache.directory()
    monkeypatch.setenv("SYCLTEN_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(engine.COMPILER, "binary", spirv)
    monkeypatch.setattr(programs, "_from_spirv", lambda *a: compiled.append(a) or from_spirv(*a))
    assert run()
    return run


def test_the_driver_compiles_a_kernel_once(rebuild):
    assert not rebuild()


def test_damaged_machine_code_never_reaches_the_driver(rebuild, tmp_path, monkeypatch):
    (entry,) = tmp_path.iterdir()
    stored = entry.read_bytes()
    entry.write_bytes(stored[:-4000] + bytes(2000) + stored[-2000:])
    with monkeypatch.context() as patched:
        patched.delattr(programs, "_from_machine_code")
        assert rebuild()
    assert not rebuild()


def test_machine_code_that_the_driver_refuses_is_replaced(rebuild, tmp_path):
    (entry,) = tmp_path.iterdir()
    cache.write(entry.name, cache.read(entry.name)._replace(code=b""))
    assert rebuild()
    assert not rebuild()


def test_another_processor_has_its_own_machine_code(rebuild, monkeypatch):
    monkeypatch.setattr(programs, "__cpu_features__", {"SSE2": True})
    assert rebuild()
