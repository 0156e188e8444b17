"""Machine code for this processor and for others, and how it is loaded."""

import gc
import json
import math
import os
import pickle
import re
import weakref
from collections import deque

import numpy as np
import pytest
import scipy.ndimage

import syclten
from syclten import lazy, ndimage
from syclten._arrays import placement
from syclten._call import repeats
from syclten._compiler.process import Compiler
from syclten._core.errors import CompileError
from syclten._ops.tuning import cpu_lanes
from syclten._runtimes.native import engine
from syclten._runtimes.native.discovery import LEVELS, processor
from tests.correlate.reference import reference
from tests.native.processors import PROCESSORS, planning_for
from tests.targets import assert_matches, random, run_python, succeeds

pytestmark = pytest.mark.usefixtures("native")


def wide(*values):
    return pytest.param(*values, marks=pytest.mark.wide)


def test_the_native_device_is_the_last_and_holds_numpy_arrays():
    device, host = syclten.devices()[-1], random(5)
    copy = device.asarray(host)
    assert (device.backend, device.kind, type(copy)) == ("native", "cpu", np.ndarray)
    assert not np.shares_memory(copy, host)
    assert_matches(copy, host, tolerance=0)


def test_a_call_imports_no_compiler_and_no_other_runtime():
    script = """
        import sys, numpy, syclten
        print("llvmlite" in sys.modules)
        syclten.cumsum(numpy.ones(9, "f4"))
        print(*{"numba", "dpctl", "dpnp", "scipy", "llvmlite"} & set(sys.modules))
    """
    assert succeeds(script=script).split() == ["False", "llvmlite"]


@pytest.mark.parametrize(
    ("name", "lanes", "registers"), [("avx512", 64, 32), ("avx2", 32, 16), ("neon", 16, 32)]
)
def test_a_packet_of_bytes_fills_a_register(name, lanes, registers):
    hardware = engine.describe_processor(PROCESSORS[name])
    assert (cpu_lanes(hardware, np.dtype("u1")), hardware.vector_registers) == (lanes, registers)


def test_each_feature_is_part_of_a_kernels_key(launches):
    syclten.cumsum(random(9))
    ours, here = engine.COMPILER, processor()
    others = [here, here._replace(features=here.features + ",+sha"), *PROCESSORS.values()]
    compilers = [Compiler("native", cpu.target, ours.toolchain, ours.why_absent) for cpu in others]
    keys = [compiler.key(launches[0].spec) for compiler in compilers]
    assert keys[0] == ours.key(launches[0].spec)
    assert len(set(keys)) == len(set(others))


@pytest.mark.skipif(not processor().has(*LEVELS["sse4"]), reason="needs x86-64")
def test_narrower_features_may_be_asked_for():
    script = """
        import numpy as np, syclten
        x = np.linspace(-5, 5, 9999, dtype="f4")
        np.testing.assert_allclose(np.exp(syclten.lazy(x)).eval(), np.exp(x), 3e-7)
        a, v = abs(x), x[-9:]
        np.testing.assert_allclose(syclten.correlate(a, v), np.correlate(a, v), 1e-6)
        print(syclten.devices()[-1].name)
    """
    assert "128-bit" in succeeds(script=script, SYCLTEN_CPU_FEATURES="sse4")


@pytest.mark.parametrize(
    "level", ["mmx", *(name for name, needs in LEVELS.items() if not processor().has(*needs))]
)
def test_features_that_the_processor_lacks_are_refused(level):
    failed = run_python(script="import syclten; syclten.sum([1])", SYCLTEN_CPU_FEATURES=level)
    assert failed.stderr.splitlines()[-1].startswith("ValueError: SYCLTEN_CPU_FEATURES is")


@pytest.mark.parametrize(
    ("name", "dtype"), [("avx512", "u1"), wide("avx512", "f4"), wide("neon", "i2")]
)
def test_another_processors_packets_give_the_right_values(monkeypatch, name, dtype):
    monkeypatch.setattr(placement, "_native_placement", planning_for(PROCESSORS[name]))
    x, v, line = random((61, 351), dtype), random((3, 6), dtype), random(3001, dtype)
    volume = random((21, 23, 337), dtype)
    padding = ((12, 1), (3, 80))
    for ours, theirs in [
        (syclten.correlate(line, line[:7]), np.correlate(line, line[:7])),
        (syclten.correlate(x, v, "same"), reference("correlate", x, v, "same")),
        (syclten.cumsum(x, 0, dtype), x.cumsum(0, dtype)),
        (syclten.cumsum(x, 1, dtype), x.cumsum(1, dtype)),
        (syclten.max(x, 1), x.max(1)),
        (syclten.max(x[:, :21], 0), x[:, :21].max(0)),
        (ndimage.maximum_filter(x[:, :27], 3), scipy.ndimage.maximum_filter(x[:, :27], 3)),
        (syclten.matmul(x[:, :61], x), x[:, :61] @ x),
        (lazy(x)[:, ::-1].pad(padding, "reflect").eval(), np.pad(x[:, ::-1], padding, "reflect")),
        (ndimage.maximum_filter(x, 5), scipy.ndimage.maximum_filter(x, 5)),
        (ndimage.maximum_filter(volume, 3), scipy.ndimage.maximum_filter(volume, 3)),
        (ndimage.gaussian_filter1d(x, 1), scipy.ndimage.gaussian_filter1d(x, 1)),
    ]:
        assert_matches(ours, theirs)


@pytest.mark.skipif(os.name != "posix", reason="needs mprotect")
@pytest.mark.parametrize(
    ("runtime", "dtype", "schedule"),
    [
        ("native", "f4", ""),
        ("native", "f4", "cpu"),
        ("native", "u1", "cpu"),
        ("avx512", "u1", "cpu"),
        wide("neon", "i2", "cpu"),
        wide("native", "f2", "cpu"),
        wide("native", "c8", "cpu"),
    ],
)
def test_nothing_is_read_or_written_outside_an_array(runtime, dtype, schedule):
    printed = succeeds("-m", "tests.fenced", runtime, dtype, SYCLTEN_SCHEDULE=schedule)
    assert printed == "all stayed inside\n"


@pytest.mark.wide
@pytest.mark.parametrize(("name", "register"), [("avx512", "%zmm"), ("neon", ".4s")])
def test_register_blocks_do_not_spill(monkeypatch, tmp_path, name, register):
    planned, native_placement = [], planning_for(PROCESSORS[name])
    native_placement(False).engine.load = lambda launch: planned.append(launch) or (lambda *_: None)
    monkeypatch.setattr(placement, "_native_placement", native_placement)
    x = random((1000, 1000))
    syclten.correlate(x, x[:7, :7])
    syclten.matmul(x, x, method="tiled")
    ndimage.gaussian_filter(x, 2)
    (tmp_path / "launches").write_bytes(pickle.dumps(planned))
    dialect = {"_SYCLTEN_DIALECT": "native", "_SYCLTEN_TARGET": PROCESSORS[name].target}
    listings = json.loads(succeeds("-m", "tests.native.assembly", tmp_path / "launches", **dialect))
    assert len(listings) == 3
    for listing in listings:
        blocks = re.split(r"\n\.LBB|\n\t(?:j\w+|b\.\w+|[ct]bn?z)\t", listing)
        # A division or a sum of lanes comes once, after the loop over the taps.
        of_taps = [block for block in blocks if not re.search("vmulp|fmul|vextract|faddp", block)]
        hot = [block for block in of_taps if len(re.findall("vfmadd|fmla", block)) >= 6]
        assert hot
        assert all(register in block for block in hot)
        on_the_stack = r"(?m)^(?=.*(?:zmm|\tq\d)).*(?:\(%rsp\)|\[sp).*"
        assert not re.findall(on_the_stack, "\n".join(hot))


def test_a_kernel_is_unloaded_once_no_plan_holds_it(monkeypatch, launches):
    monkeypatch.setattr(engine, "_loaded", weakref.WeakValueDictionary())
    monkeypatch.setattr(engine, "_recent", deque(maxlen=1))
    x = random(9)
    for _ in range(2):
        for name in ("cumsum", "sum", "max"):
            assert_matches(getattr(syclten, name)(x), getattr(np, name)(x))
            repeats.replays.clear()
            gc.collect()
            assert list(engine._loaded) == [launches[-1].spec]


def test_a_helper_that_only_numba_has_is_a_clear_error():
    with pytest.raises(CompileError, match="not available in a kernel"):
        lazy(random(9)).map(lambda x: math.gamma(float(int(x)))).eval()
