"""Has a device's driver build a kernel, and caches the machine code of the CPU's driver.

A GPU's driver keeps its own cache. The CPU's would spend a second on the same SPIR-V in every
process, and dpctl builds from nothing else. So OpenCL and the SYCL runtime are called directly.
"""

import ctypes
import functools
import hashlib
import os
from collections.abc import Callable
from ctypes import byref, c_bool, c_char, c_char_p, c_int, c_size_t, c_void_p
from typing import Any

import dpctl
import dpctl.program
from numpy._core._multiarray_umath import __cpu_features__

from syclten._compiler import cache
from syclten._compiler.cache import Binary
from syclten._core.errors import CompileError
from syclten._runtimes.sycl.gpu_builds import build_for

CL_KERNEL_PROGRAM, CL_PROGRAM_BINARY_SIZES, CL_PROGRAM_BINARIES = 0x1194, 0x1165, 0x1166
SYCL_EXECUTABLE, SYCL_OPENCL = 2, 1  # of sycl::bundle_state and sycl::backend

_GET_NATIVE = "_ZNK4sycl3_V1{}9getNativeEv"
_MAKE_BUNDLE = (
    "_ZN4sycl3_V16detail18make_kernel_bundleEmRKNS0_7contextEbNS0_12bundle_stateENS0_7backendE"
)


def build(queue: dpctl.SyclQueue, spirv: Binary) -> Any:
    """The kernel, ready to be submitted to any queue of this one's context and device."""
    device = queue.sycl_device
    if not (device.is_cpu and device.backend.name == "opencl" and _is_alone(queue)):
        return _from_spirv(queue, spirv)
    name = cache.key(hashlib.sha256(spirv.code).hexdigest(), _identity(device))
    built = cache.read(name)
    kernel = _from_machine_code(queue, built) if built else None
    if kernel is None:
        kernel = _from_spirv(queue, spirv)
        cache.write(name, Binary(spirv.entry, _machine_code(kernel)))
    return kernel


def _is_alone(queue: dpctl.SyclQueue) -> bool:
    """In a context of several devices, a program has a binary for each."""
    return bool(queue.sycl_context.device_count == 1)


def _identity(device: dpctl.SyclDevice) -> str:
    """All that the driver's output depends on. Unlike virtual machines can share one name."""
    settings = sorted(item for item in os.environ.items() if item[0].startswith("CL_CONFIG_"))
    return repr((device.name, device.driver_version, __cpu_features__, settings))


def _from_spirv(queue: dpctl.SyclQueue, spirv: Binary) -> Any:
    code, options = build_for(queue.sycl_device, spirv.code)
    try:
        program = _create_program(queue, code, options)
    except Exception as error:
        device = queue.sycl_device.name
        raise CompileError(f"the driver of {device} rejected a kernel: {error}") from error
    return program.get_sycl_kernel(spirv.entry)


def _machine_code(kernel: Any) -> bytes:
    program, size = c_void_p(), c_size_t()
    _query(_opencl().clGetKernelInfo, _native("6kernel", kernel), CL_KERNEL_PROGRAM, program)
    _query(_opencl().clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES, size)
    code = ctypes.create_string_buffer(size.value)
    _query(_opencl().clGetProgramInfo, program, CL_PROGRAM_BINARIES, ctypes.cast(code, c_void_p))
    return code.raw


def _from_machine_code(queue: dpctl.SyclQueue, built: Binary) -> Any:
    """None if the driver will not have it."""
    context, device = _native("7context", queue.sycl_context), _native("6device", queue.sycl_device)
    size, code = c_size_t(len(built.code)), c_char_p(built.code)
    create = _opencl().clCreateProgramWithBinary
    create.restype = c_void_p
    program = c_void_p(create(context, 1, byref(device), byref(size), byref(code), None, None))
    if not program or _opencl().clBuildProgram(program, 1, byref(device), b"", None, None):
        return None
    bundle = (c_void_p * 2)()  # a shared_ptr, which C++ returns through a first argument
    owner, keep_ownership = c_void_p(queue.sycl_context.addressof_ref()), c_bool(False)
    kind = c_char(SYCL_EXECUTABLE), c_char(SYCL_OPENCL)
    _sycl()[_MAKE_BUNDLE](bundle, program, owner, keep_ownership, *kind)
    return _wrap_bundle()(bundle).get_sycl_kernel(built.entry)


def _query(function: Callable[..., int], handle: c_void_p, what: int, answer: Any) -> None:
    """A failure leaves the answer empty, and an empty binary is refused when it is loaded."""
    function(handle, c_int(what), c_size_t(ctypes.sizeof(answer)), byref(answer), None)


def _native(mangled_class: str, wrapper: Any) -> c_void_p:
    """The OpenCL handle within one of dpctl's objects."""
    get = _sycl()[_GET_NATIVE.format(mangled_class)]
    get.restype = c_void_p
    return c_void_p(get(c_void_p(wrapper.addressof_ref())))


@functools.cache
def _opencl() -> ctypes.CDLL:
    """The loader through which SYCL has found the device."""
    return ctypes.CDLL("libOpenCL.so.1")


@functools.cache
def _sycl() -> ctypes.CDLL:
    """A library's symbols include those of what it links, which here is the SYCL runtime."""
    return ctypes.CDLL(dpctl.program._program.__file__)


@functools.cache
def _wrap_bundle() -> Callable[[Any], Any]:
    """`SyclProgram_Make` of dpctl's C API."""
    capsule = dpctl.program._program.__pyx_capi__["SyclProgram_Make"]
    name_of = ctypes.PYFUNCTYPE(c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
    address_of = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, c_char_p)(
        ("PyCapsule_GetPointer", ctypes.pythonapi)
    )
    return ctypes.PYFUNCTYPE(ctypes.py_object, c_void_p)(address_of(capsule, name_of(capsule)))


_create_program = getattr(dpctl.program, "create_kernel_bundle_from_spirv", None) or (
    dpctl.program.create_program_from_spirv
)
