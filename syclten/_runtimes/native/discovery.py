"""Describes this processor, and what compiles for it."""

import functools
import os
import platform
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np

from syclten._compiler.packages import installed_version
from syclten._compiler.process import Toolchain
from syclten._core.buffers import Array
from syclten._core.forks import importing
from syclten._runtimes.protocol import Device

COMPILER_PACKAGES = ("numba", "llvmlite")

_SSE4 = ("sse3", "ssse3", "sse4.1", "sse4.2", "popcnt")
_AVX2 = (*_SSE4, "avx", "avx2", "fma", "f16c", "bmi", "bmi2")
_AVX512 = (*_AVX2, "avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl")
LEVELS = {"sse4": _SSE4, "avx2": _AVX2, "avx512": _AVX512}
"""What SYCLTEN_CPU_FEATURES may name."""


class Processor(NamedTuple):
    """In LLVM's names."""

    triple: str
    name: str
    features: str

    @property
    def target(self) -> str:
        """As the compiler takes it. It is part of each kernel's key in the cache."""
        return " ".join(self)

    def has(self, *features: str) -> bool:
        return {f"+{feature}" for feature in features} <= set(self.features.split(","))

    @property
    def vector_bytes(self) -> int:
        return 64 if self.has(*_AVX512) else 32 if self.has("avx2") else 16

    @property
    def vector_registers(self) -> int:
        return 16 if self.triple.startswith("x86_64") and not self.has(*_AVX512) else 32

    def at_level(self, level: str) -> "Processor":
        features = ",".join(f"+{feature}" for feature in LEVELS[level])
        # The level's name tunes for today's processors, and its features are among these.
        return self._replace(
            name="x86-64-v3" if level != "sse4" else "x86-64-v2", features=features
        )


@functools.cache
def processor() -> Processor:
    with importing:
        from llvmlite import binding

    try:
        features = ",".join(sorted(binding.get_host_cpu_features().flatten().split(",")))
    except RuntimeError:  # LLVM cannot list them on macOS for Arm, where the name implies them
        features = ""
    host = Processor(binding.get_process_triple(), binding.get_host_cpu_name(), features)
    level = os.environ.get("SYCLTEN_CPU_FEATURES")
    if not level:
        return host
    offered = [name for name, needed in LEVELS.items() if host.has(*needed)]
    if level not in offered:
        raise ValueError(f"SYCLTEN_CPU_FEATURES is {level!r}, but this processor offers {offered}")
    return host.at_level(level)


def has_apples_blas() -> bool:
    """Whether NumPy multiplies with Accelerate, which reaches a matrix unit that we cannot."""
    libraries = np.show_config("dicts").get("Build Dependencies", {})
    return bool(libraries.get("blas", {}).get("name") == "accelerate")


def devices() -> list[Device]:
    if why_no_device():
        return []
    cpu = processor()
    name = f"{platform.machine()} ({cpu.name}, {8 * cpu.vector_bytes}-bit vectors)"
    return [Device(name, "native", "cpu", None, _asarray)]


def why_no_device() -> str | None:
    """The cause and the cure, or None if kernels can be loaded."""
    return None if find_spec("llvmlite") else "llvmlite is not installed; run: pip install numba"


def toolchain() -> Toolchain:
    return Toolchain({name: installed_version(name) for name in COMPILER_PACKAGES})


def why_no_compiler() -> str | None:
    """The cause and the cure, or None if it is installed."""
    return None if installed_version("numba") else "numba is not installed; run: pip install numba"


def _asarray(handle: None, host_array: Any) -> Array:
    return np.array(host_array)
