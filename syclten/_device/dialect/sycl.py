"""numba-dpex's own kernel API, compiled to SPIR-V."""

import os
from collections.abc import Callable, Sequence
from typing import Any

from syclten._device.dialect.dpex_shims import numba_dpex

# isort: split
from llvmlite import ir
from numba.core import cgutils, errors, imputils, types
from numba.core.datamodel import default_manager, models
from numba.core.typing import templates
from numba.core.typing.typeof import typeof_impl
from numba_dpex.core.descriptor import dpex_kernel_target
from numba_dpex.core.types.kernel_api.index_space_ids import NdItemType
from numba_dpex.core.types.kernel_api.local_accessor import LocalAccessorType
from numba_dpex.core.utils import itanium_mangler
from numba_dpex.kernel_api import group_barrier
from numba_dpex.kernel_api_impl.spirv.target import LLVM_SPIRV_ARGS

from syclten._device.dialect.kept_words import emit_keep, emit_recall
from syclten._device.dialect.plain_memory import (
    emit_atomic_load,
    emit_atomic_store,
    emit_await_copies,
    emit_copy,
    emit_prefetch,
)
from syclten._device.dialect.spirv_repairs import FLOAT64, instructions, repaired

__all__ = [
    "GLOBAL_MEMORY",
    "HAS_FLOAT64",
    "LOCAL_MEMORY",
    "MASKED_LOADS",
    "MASKED_STORES",
    "VECTORISES_LOOPS",
    "VECTOR_INTRINSICS",
    "WIDEST_ACCESS",
    "cgutils",
    "compile_kernel",
    "device_func",
    "emit_atomic_load",
    "emit_atomic_store",
    "emit_await_copies",
    "emit_copy",
    "emit_keep",
    "emit_math",
    "emit_prefetch",
    "emit_recall",
    "errors",
    "first_byte",
    "group_barrier",
    "imputils",
    "kernel",
    "models",
    "register_model",
    "target_context",
    "templates",
    "typeof_impl",
    "types",
]

GLOBAL_SPACE = 1
HAS_FLOAT64 = os.environ["_SYCLTEN_TARGET"] != "spir64-single"
MASKED_LOADS = MASKED_STORES = tuple[int, ...]()
VECTORISES_LOOPS = False  # its driver does, with what SPIR-V could not express
VECTOR_INTRINSICS = True
WIDEST_ACCESS = 8  # in bytes; local accessors promise no better alignment
TRANSLATOR_OPTIONS = [
    "--spirv-ext=+SPV_INTEL_arbitrary_precision_integers",
    "--spirv-allow-unknown-intrinsics=llvm.prefetch",
]


def kernel(function: Callable[..., None]) -> Any:
    # Under Python's error model a zero divisor silently ends the work-item.
    return numba_dpex.kernel(function, error_model="numpy")


def device_func(function: Callable[..., Any]) -> Any:
    return numba_dpex.device_func(error_model="numpy")(function)


def target_context() -> Any:
    return dpex_kernel_target.target_context


def register_model(numba_type: type, model: type) -> None:
    default_manager.register(numba_type, model)
    target_context().data_model_manager.register(numba_type, model)


class SingleModel(models.PrimitiveModel):
    """Holds Python's floats in 32 bits, so that even `int(a) / 2` needs no float64."""

    def __init__(self, manager: Any, numba_type: types.Float) -> None:
        super().__init__(manager, numba_type, ir.FloatType())


if not HAS_FLOAT64:
    register_model(types.Float, SingleModel)
    itanium_mangler.N2C[types.float64] = "float"  # in the names of the driver's functions


class GlobalMemory(types.Type):
    """A USM allocation and a distance in bytes, which on a CPU may reach NumPy's memory."""


class GlobalMemoryModel(models.StructModel):
    def __init__(self, manager: Any, numba_type: GlobalMemory) -> None:
        base = types.CPointer(types.uint8, addrspace=GLOBAL_SPACE)
        super().__init__(manager, numba_type, [("base", base), ("offset", types.int64)])


register_model(GlobalMemory, GlobalMemoryModel)
GLOBAL_MEMORY = GlobalMemory("global memory")
LOCAL_MEMORY = LocalAccessorType(1, types.uint64)


def first_byte(builder: ir.IRBuilder, memory_type: Any, memory: ir.Value) -> ir.Value:
    if memory_type == LOCAL_MEMORY:
        return builder.extract_value(memory, 2)  # after the size and the item size
    return builder.gep(builder.extract_value(memory, 0), [builder.extract_value(memory, 1)])


def emit_math(builder: ir.IRBuilder, name: str, operands: Sequence[ir.Value]) -> ir.Value:
    """One of OpenCL's extended instructions, which the translator knows by a C++ name."""
    kind, name = operands[0].type, f"__spirv_ocl_{name}"
    letter = "f" if getattr(kind, "element", kind) == ir.FloatType() else "d"
    parameters = letter * len(operands)
    if isinstance(kind, ir.VectorType):
        parameters = f"Dv{kind.count}_{letter}" + "S_" * (len(operands) - 1)
    signature, mangled = ir.FunctionType(kind, [kind] * len(operands)), f"_Z{len(name)}{name}"
    function = cgutils.get_or_insert_function(builder.module, signature, mangled + parameters)
    function.calling_convention = "spir_func"
    return builder.call(function, operands)


def compile_kernel(
    function: Any, argument_types: Sequence[Any], items: int, resident: int
) -> tuple[str, bytes]:
    """The entry point's name and the SPIR-V."""
    signature = types.void(NdItemType(1), *argument_types)
    target_context().extra_compile_options[LLVM_SPIRV_ARGS] = TRANSLATOR_OPTIONS
    module = function.get_compile_result(signature).kernel_device_ir_module
    if not HAS_FLOAT64 and FLOAT64 in instructions(module.kernel_bitcode):
        raise TypeError(f"{function.__name__} needs float64, which this device lacks")
    return module.kernel_name, repaired(module.kernel_bitcode)
