"""Loads PTX kernels on an NVIDIA GPU and launches them on the current stream."""

import functools
from collections.abc import Sequence
from typing import Any

import cupy
from cupy.cuda import driver

from syclten._compiler.process import Compiler
from syclten._core.buffers import Array
from syclten._core.errors import CompileError
from syclten._core.hardware import Hardware
from syclten._core.launches import Launch, Spec
from syclten._runtimes.arguments import argument_block
from syclten._runtimes.cuda.discovery import toolchain, why_no_compiler_for
from syclten._runtimes.protocol import Runnable, Submitter

SHARED_ALIGNMENT = 16
END, BUFFER_POINTER, BUFFER_SIZE = range(3)  # the keys of cuLaunchKernel's `extra`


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
            unit_items=limits["MaxThreadsPerMultiProcessor"],
            unit_groups=limits["MaxBlocksPerMultiprocessor"],
        )
        self.compiler = _compiler(int(self._device.compute_capability))
        self._context = 0
        self._kernels: dict[Spec, Any] = {}

    def load(self, launch: Launch) -> Runnable:
        kernel, index, context = self._kernel(launch), self._device.id, self._context
        template, pointers, gaps, shared_bytes = argument_block(launch, SHARED_ALIGNMENT)
        shape = launch.groups, 1, 1, launch.items, 1, 1, shared_bytes
        nbytes = 8 * len(template)
        template.extend([nbytes, BUFFER_POINTER, 0, BUFFER_SIZE, 0, END])

        def run(
            submitter: Submitter,
            arrays: Sequence[Array],
            addresses: Sequence[int],
            words: Sequence[int],
        ) -> None:
            # The driver takes the arguments as one block. CuPy would convert them one by one.
            block = template[:]
            for at, slot in pointers:
                block[at] += addresses[slot]
            for at, position in gaps:
                block[at] = words[position]
            start = block.buffer_info()[0]
            block[-4], block[-2] = start, start + nbytes
            stream, previous = cupy.cuda.get_current_stream(index).ptr, driver.ctxGetCurrent()
            if previous != context:
                driver.ctxSetCurrent(context)
            try:
                driver.launchKernel(kernel.ptr, *shape, stream, 0, start + nbytes + 8)
            finally:
                if previous != context:
                    driver.ctxSetCurrent(previous)

        return run

    def _kernel(self, launch: Launch) -> Any:
        if launch.spec not in self._kernels:
            binary = self.compiler.binary(launch)
            with cupy.cuda.Device(self._device.id):
                module = cupy.cuda.Module()
                try:
                    module.load(binary.code)
                except driver.CUDADriverError as error:
                    raise CompileError(f"the CUDA driver rejected a kernel: {error}") from error
                kernel, self._context = module.get_function(binary.entry), driver.ctxGetCurrent()
                most = driver.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
                driver.funcSetAttribute(kernel.ptr, most, self.hardware.local_bytes)
            self._kernels[launch.spec] = kernel
        return self._kernels[launch.spec]


@functools.cache
def _compiler(capability: int) -> Compiler:
    why_absent = functools.partial(why_no_compiler_for, capability)
    return Compiler("cuda", f"sm_{capability}", toolchain(), why_absent)
