"""What can be checked of NVIDIA's older cards without one: the plans, and what ptxas says."""

import functools
import importlib.metadata
import subprocess

import pytest

from syclten._commands import info
from syclten._compiler.packages import installed_version
from syclten._compiler.process import Compiler
from syclten._core.hardware import Hardware
from syclten._ops.window.fitting import local_bytes
from syclten._runtimes.cuda import discovery
from syclten._runtimes.protocol import Device
from tests.gpus.planning import launches_of
from tests.gpus.samples import ONE_OF_EACH_FAMILY, SAMPLES


def card(units, kilobytes, items, groups):
    limits = {"unit_items": items, "unit_groups": groups}
    return Hardware("gpu", False, units, 1024, kilobytes << 10, 16, True, True, **limits)


CARDS = {
    "sm_70": card(80, 96, 2048, 32),  # V100
    "sm_75": card(40, 64, 1024, 16),  # T4
    "sm_86": card(82, 99, 1536, 16),  # RTX 3090
    "sm_89": card(128, 99, 1536, 24),  # RTX 4090
}


@functools.cache
def compiler(target):
    return Compiler("cuda", target, discovery.toolchain(), discovery.why_no_compiler)


def test_launches_keep_to_the_smallest_cards_limits():
    hardware = CARDS["sm_75"]
    for name, sample in SAMPLES.items():
        for spec, _, items, arguments in launches_of(hardware, *sample):
            assert spec.resident <= hardware.unit_groups, name
            assert spec.resident * items <= hardware.unit_items, name
            assert local_bytes(arguments) <= hardware.local_bytes, name


@pytest.mark.offline
@pytest.mark.skipif(not installed_version("nvidia-cuda-nvcc-cu12"), reason="needs the cuda12 extra")
@pytest.mark.parametrize("target", CARDS)
@pytest.mark.parametrize(
    "name",
    [pytest.param(n, marks=() if n in ONE_OF_EACH_FAMILY else pytest.mark.wide) for n in SAMPLES],
)
def test_kernels_assemble_without_a_warning(name, target, tmp_path):
    """ptxas warns of launch bounds that a card cannot meet."""
    files = importlib.metadata.files("nvidia-cuda-nvcc-cu12")
    ptxas = next(file.locate() for file in files if file.name == "ptxas")
    launches = {launch.spec: launch for launch in launches_of(CARDS[target], *SAMPLES[name])}
    assert launches
    for launch in launches.values():
        (tmp_path / "kernel.ptx").write_bytes(compiler(target).binary(launch).code)
        command = [ptxas, "--warning-as-error", "--gpu-name", target, "kernel.ptx"]
        finished = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert finished.returncode == 0, finished.stderr


@pytest.mark.parametrize(
    ("capability", "nvvm", "works"),
    [(70, "nvidia-nvvm", False), (70, "nvidia-cuda-nvcc-cu12", True), (75, "nvidia-nvvm", True)],
)
def test_info_says_that_a_v100_needs_cuda_12(monkeypatch, capsys, capability, nvvm, works):
    monkeypatch.setattr(discovery, "installed_version", {"numba-cuda": "0.30", nvvm: "1"}.get)
    monkeypatch.setattr(discovery, "capability_of", lambda device: capability)
    monkeypatch.setattr(info, "devices", lambda: [Device("card", "cuda", "gpu", 0, None)])
    assert info.run() == (0 if works else 1)
    expected = "runs CuPy arrays" if works else "cuda12 extra in place of cuda13"
    assert expected in capsys.readouterr().out
