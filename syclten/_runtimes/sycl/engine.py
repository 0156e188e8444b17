"""Loads SPIR-V kernels on a SYCL device and launches them in dpnp's order."""

import functools
from array import array
from collections.abc import Sequence
from typing import Any

import dpctl
import dpctl.memory
import numpy as np

from syclten._compiler.process import Compiler
from syclten._core.buffers import Array
from syclten._core.errors import DeviceError
from syclten._core.hardware import Family, Hardware
from syclten._core.launches import Launch, Local, Pointer, Spec, Word, flatten
from syclten._core.views import ceil_div
from syclten._runtimes.protocol import Runnable, Submitter, forced_family
from syclten._runtimes.sycl import programs
from syclten._runtimes.sycl.discovery import FORKED_WHILE_RUNNING
from syclten._runtimes.sycl.ordering import in_order
from syclten._runtimes.sycl.startup import start_ordering
from syclten._runtimes.sycl.toolchain import toolchain, why_no_compiler

COMPILER = Compiler("sycl", "spir64", toolchain(), why_no_compiler)
SINGLE_COMPILER = Compiler("sycl", "spir64-single", toolchain(), why_no_compiler)
"""For a device without float64."""

# The least that Intel's GPUs offer. A CPU keeps to them when it stands in for one.
GPU_ITEMS, GPU_LOCAL_BYTES = 256, 64 * 1024


class SyclEngine:
    def __init__(self, queue: dpctl.SyclQueue, forced: Family | None) -> None:
        device = queue.sycl_device
        self.hardware = describe_device(device, forced)
        self.compiler = compiler_for(self.hardware)
        self.reaches_host = bool(device.is_cpu and device.has_aspect_usm_system_allocations)
        self._queue = queue
        self._kernels: dict[Spec, Any] = {}
        # A kernel takes USM pointers only, so NumPy's memory is given as a distance from this one.
        self._anchor = dpctl.memory.MemoryUSMDevice(8, queue=queue)

    def load(self, launch: Launch) -> Runnable:
        kernel = self._kernel(launch)
        handles, integers, pointers, gaps = _template(launch)
        global_size, local_size = [launch.groups * launch.items], [launch.items]

        def run(
            submitter: Submitter,
            arrays: Sequence[Array],
            addresses: Sequence[int],
            words: Sequence[int],
        ) -> None:
            arguments, block = handles.copy(), integers[:]
            for pointer, handle_at, offset_at in pointers:
                slot = pointer.slot_number
                is_numpys = isinstance(arrays[slot], np.ndarray)
                memory = self._anchor if is_numpys else arrays[slot].get_array().usm_data
                arguments[handle_at] = memory
                block[offset_at] = addresses[slot] + pointer.offset - memory._pointer
            for word, at in gaps:
                block[at] = words[word.position]
            arguments.append(dpctl.RawKernelArg(block.tobytes()))
            queue = submitter.queue or self._queue
            submit = queue.submit_async
            in_order(
                queue,
                lambda earlier: submit(kernel, arguments, global_size, local_size, earlier),
                keep_alive=(kernel, arguments, arrays),
            )

        return run

    def _kernel(self, launch: Launch) -> Any:
        if launch.spec not in self._kernels:
            self._kernels[launch.spec] = programs.build(self._queue, self.compiler.binary(launch))
        return self._kernels[launch.spec]


def engine_for(queue: dpctl.SyclQueue) -> SyclEngine:
    if FORKED_WHILE_RUNNING:
        raise DeviceError(
            "SYCL does not survive fork(), and this process was forked after using it; "
            "start workers with multiprocessing's 'spawn' or 'forkserver' method"
        )
    return _engine(queue, forced_family())


@functools.lru_cache(maxsize=256)
def _engine(queue: dpctl.SyclQueue, forced: Family | None) -> SyclEngine:
    return _engine_of(queue.sycl_context, queue.sycl_device, forced)


@functools.cache
def _engine_of(context: Any, device: Any, forced: Family | None) -> SyclEngine:
    queue = dpctl.SyclQueue(context, device)
    start_ordering(queue)
    return SyclEngine(queue, forced)


def compiler_for(hardware: Hardware) -> Compiler:
    return COMPILER if hardware.has_float64 else SINGLE_COMPILER


def describe_device(device: dpctl.SyclDevice, forced: Family | None) -> Hardware:
    family: Family = forced or ("cpu" if device.is_cpu else "gpu")
    items, local_bytes = device.max_work_group_size, device.local_mem_size
    if family == "gpu" and device.is_cpu:
        items, local_bytes = min(items, GPU_ITEMS), min(local_bytes, GPU_LOCAL_BYTES)
    return Hardware(
        family,
        is_cpu=device.is_cpu,
        compute_units=device.max_compute_units,
        max_items=items,
        local_bytes=local_bytes,
        vector_bytes=max(16, 4 * device.native_vector_width_float),
        has_atomic64=device.has_aspect_atomic64,
        has_float64=device.has_aspect_fp64,
        has_tuned_blas="Intel" in device.name,
        forced=forced is not None,
        vector_registers=32 if device.native_vector_width_float >= 16 else 16,
        is_intel_gpu=family == "gpu",
    )


def _template(
    launch: Launch,
) -> tuple[list[Any], "array[int]", list[tuple[Pointer, int, int]], list[tuple[Word, int]]]:
    """The entry point's memory handles and integers, and their gaps for pointers and words."""
    handles: list[Any] = []
    integers, pointers, gaps = array("q"), [], []
    for leaf in flatten(launch.arguments):
        if isinstance(leaf, Pointer):
            pointers.append((leaf, len(handles), len(integers)))
            handles.append(None)
            integers.append(0)
        elif isinstance(leaf, Word):
            gaps.append((leaf, len(integers)))
            integers.append(0)
        elif isinstance(leaf, Local):
            words = max(1, ceil_div(leaf.nbytes, 8))
            handles.append(dpctl.LocalAccessor("u8", (words,)))
            integers.extend([words, 8, words, 8])  # numba-dpex's size, item size, shape and stride
        else:
            integers.append(leaf)
    return handles, integers, pointers, gaps
