"""Loads PTX kernels on an NVIDIA GPU and launches them on the current stream."""

import functools
from collections.abc import Sequence
from typing import Any

import cupy
import numpy as np

from syclten._backends.compiler import Compiler
from syclten._backends.cuda.discovery import COMPILER_PACKAGES, why_no_compiler
from syclten._backends.protocol import Buffer, Runnable
from syclten._core.errors import CompileError
from syclten._core.hardware import Hardware
from syclten._core.launches import Launch, Local, Pointer, Spec, Word, flatten

SHARED_ALIGNMENT = 16


class CudaEngine:
    def __init__(self, index: int, forced: bool) -> None:
        self._device = cupy.cuda.Device(index)
        limits = self._device.attributes
        self.hardware = Hardware(
            "gpu",
            is_cpu=False,
            compute_units=limits["MultiProcessorCount"],
            max_items=limits["MaxThreadsPerBlock"],
            local_bytes=limits["MaxSharedMemoryPerBlockOptin"],
            vector_bytes=16,
            has_float64=True,
            has_tuned_blas=True,
            forced=forced,
        )
        self.compiler = _compiler(f"sm_{self._device.compute_capability}")
        self._kernels: dict[Spec, Any] = {}

    def load(self, launch: Launch) -> Runnable:
        kernel, grid, block = self._kernel(launch), (launch.groups,), (launch.items,)
        template, gaps, shared_bytes = _template(launch)
        index = self._device.id

        def run(placement: Any, buffers: Sequence[Buffer], words: Sequence[int]) -> None:
            arguments = template.copy()
            for at, leaf in gaps:
                if isinstance(leaf, Pointer):
                    arguments[at] = buffers[leaf.slot].address + leaf.offset
                else:
                    arguments[at] = np.int64(words[leaf.position])
            with cupy.cuda.Device(index):
                kernel(grid, block, tuple(arguments), shared_bytes)

        return run

    def _kernel(self, launch: Launch) -> Any:
        if launch.spec not in self._kernels:
            binary, driver = self.compiler.binary(launch), cupy.cuda.driver
            with cupy.cuda.Device(self._device.id):
                module = cupy.cuda.Module()
                try:
                    module.load(binary.code)
                except driver.CUDADriverError as error:
                    raise CompileError(f"the CUDA driver rejected a kernel: {error}") from error
                kernel = module.get_function(binary.entry)
                most = driver.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
                driver.funcSetAttribute(kernel.ptr, most, self.hardware.local_bytes)
            self._kernels[launch.spec] = kernel
        return self._kernels[launch.spec]


def _template(launch: Launch) -> tuple[list[Any], list[tuple[int, Pointer | Word]], int]:
    """The arguments, the gaps that a call fills, and the bytes that local accessors share."""
    template: list[Any] = []
    gaps, shared_bytes = [], 0
    for leaf in flatten(launch.arguments):
        if isinstance(leaf, Pointer | Word):
            gaps.append((len(template), leaf))
            template.append(None)
        elif isinstance(leaf, Local):
            template.append(np.int64(shared_bytes))
            shared_bytes += leaf.nbytes + -leaf.nbytes % SHARED_ALIGNMENT
        else:
            template.append(np.int64(leaf))
    return template, gaps, shared_bytes


@functools.cache
def _compiler(target: str) -> Compiler:
    return Compiler("cuda", target, COMPILER_PACKAGES, why_no_compiler)
