"""Intel's GPUs, and the tools that `.ci/fetch-intel-tools` brings to check kernels for them."""

import re
import subprocess
import tempfile
from pathlib import Path
from types import SimpleNamespace

from tests.targets import ROOT

TOOLS = ROOT / ".intel-tools"


def gpu(name, backend="level_zero"):
    """What syclten asks of dpctl's device, for one of `GPUS`."""
    units, narrowest, has_float64, local_kilobytes = GPUS[name]
    return SimpleNamespace(
        name=f"Intel {name}",
        backend=SimpleNamespace(name=backend),
        is_cpu=False,
        is_gpu=True,
        max_compute_units=units,
        max_work_group_size=512,
        local_mem_size=local_kilobytes << 10,
        native_vector_width_float=1,
        sub_group_sizes=[size for size in (8, 16, 32) if size >= narrowest],
        has_aspect_atomic64=True,
        has_aspect_fp64=has_float64,
    )


# By the compiler's name for it: execution units, the narrowest sub-group, float64, and local KB.
GPUS = {
    "tgllp": (96, 8, False, 64),  # Iris Xe, integrated
    "dg2": (512, 8, False, 64),  # Arc A770
    "bmg": (160, 16, True, 128),  # Arc B580
    "pvc": (1024, 16, True, 128),  # Data Center GPU Max
}


def faults(module):
    """What makes it invalid, or an empty string."""
    finished = subprocess.run([TOOLS / "spirv-val", "-"], input=module, capture_output=True)
    return (finished.stderr.decode() or "spirv-val failed") if finished.returncode else ""


def machine_code(build, name, compiler="ocloc"):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "kernel.spv").write_bytes(build.code)
        command = [TOOLS / compiler, "compile", "-spirv_input", "-file", "kernel.spv"]
        command += ["-device", name, "-options", build.options]
        finished = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        assert finished.returncode == 0, finished.stdout + finished.stderr
        (binary,) = Path(folder).glob("*.bin")
        return binary.read_bytes()


def report(binary):
    """The numbers in the current compiler's account of a kernel. Those that are 0 are left out."""
    return {key.decode(): int(n) for key, n in re.findall(rb"(\w+): +(\d+)\n", binary)}
