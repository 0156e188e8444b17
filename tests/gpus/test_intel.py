"""What can be checked of Intel's GPUs without one: the plans, and what their compiler says."""

from unittest import mock

import pytest

import syclten
from syclten._ops.lines.specs import ChainedScanSpec
from syclten._ops.window.fitting import local_bytes
from tests.gpus import intel
from tests.gpus.planning import launches_of
from tests.gpus.samples import FLOAT64, LINE, ONE_OF_EACH_FAMILY, SAMPLES
from tests.targets import assert_matches, random

pytest.importorskip("dpnp")

from syclten._runtimes.sycl import engine, gpu_builds, programs

CASES = [
    pytest.param(name, gpu, marks=() if name in ONE_OF_EACH_FAMILY else pytest.mark.wide)
    for name in SAMPLES
    for gpu in intel.GPUS
    if name not in FLOAT64 or intel.gpu(gpu).has_aspect_fp64
]


def builds(name, device):
    """What the device's driver would be given for each of a sample's kernels."""
    hardware = engine.describe_device(device, None)
    launches = {launch.spec: launch for launch in launches_of(hardware, *SAMPLES[name])}
    assert launches
    compiler = engine.compiler_for(hardware)
    return [gpu_builds.build_for(device, compiler.binary(one).code) for one in launches.values()]


@pytest.mark.offline
@pytest.mark.parametrize(("name", "gpu"), CASES)
def test_kernels_build_and_keep_to_their_registers(name, gpu):
    for build in builds(name, intel.gpu(gpu)):
        assert not intel.faults(build.code)
        report = intel.report(intel.machine_code(build, gpu))
        assert report["grf_count"] == 128
        assert (report.get("spill_size", 0), report.get("private_size", 0)) == (0, 0)


@pytest.mark.offline
@pytest.mark.parametrize(("name", "gpu"), [case for case in CASES if case.values[1] == "tgllp"])
def test_kernels_build_with_the_driver_of_debian_12(name, gpu):
    for build in builds(name, intel.gpu(gpu, "opencl")):
        assert intel.machine_code(build, gpu, "ocloc-2022")


@pytest.mark.offline
@pytest.mark.parametrize("backend", ["opencl", "level_zero"])
def test_the_compiler_heeds_each_option(backend):
    """It ignores one that it does not know. Exact division and long offsets take more code."""
    (build,) = builds("formula", intel.gpu("tgllp", backend))
    division, offsets = build.options.split()
    both, *alone = (
        len(intel.machine_code(build._replace(options=options), "tgllp"))
        for options in (build.options, division, offsets)
    )
    assert both > max(alone) + 1000


@pytest.mark.offline
def test_the_validator_finds_a_fault():
    (build,) = builds("formula", intel.gpu("tgllp"))
    assert "OpFunctionEnd" in intel.faults(build.code[:-4])


def test_a_gpus_build_reaches_the_driver_and_runs(sycl, monkeypatch):
    """The CPU's driver takes it, but for the option that only a GPU's knows."""
    x, gpu, create = (
        sycl.put(random((40, 70))),
        intel.gpu("pvc", "opencl"),
        programs._create_program,
    )
    spy = mock.Mock(
        side_effect=lambda queue, code, options: create(queue, code, options.split()[0])
    )
    fresh = engine.SyclEngine(x.sycl_queue, "gpu")
    monkeypatch.setattr(engine, "_engine", lambda queue, forced: fresh)
    monkeypatch.setattr(programs, "build", programs._from_spirv)
    monkeypatch.setattr(programs, "build_for", lambda _, code: gpu_builds.build_for(gpu, code))
    monkeypatch.setattr(programs, "_create_program", spy)
    assert_matches(syclten.sum(x, 1), random((40, 70)).sum(1))
    assert spy.call_args.args[2] == gpu_builds.OPTIONS["opencl"]
    assert {kernel.compile_sub_group_size for kernel in fresh._kernels.values()} == {16}


@pytest.mark.parametrize("dtype", ["i4", "f4", "i8", "c16"])
@pytest.mark.parametrize("scan", [syclten.cumsum, lambda x: syclten.linear_recurrence(x, x)])
def test_the_chained_scan_keeps_within_32_kb(scan, dtype):
    hardware = engine.describe_device(intel.gpu("pvc"), None)
    launches = launches_of(hardware, scan, LINE, dtype)
    chained = [launch for launch in launches if isinstance(launch.spec, ChainedScanSpec)]
    assert max(local_bytes(launch.arguments) for launch in chained) <= 32 << 10
