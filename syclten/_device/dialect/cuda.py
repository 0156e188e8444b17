"""Stand-ins for numba-dpex's kernel API, compiled to PTX by numba-cuda."""

import functools
import os
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from llvmlite import ir

# numba-cuda 0.30 refers to an alias that NumPy 2.5 dropped.
vars(np).setdefault("row_stack", np.vstack)

from numba import cuda  # noqa: E402
from numba.cuda import cgutils, extending, types  # noqa: E402
from numba.cuda.core import errors, imputils  # noqa: E402
from numba.cuda.cudadrv import nvvm  # noqa: E402
from numba.cuda.datamodel import models  # noqa: E402
from numba.cuda.descriptor import cuda_target  # noqa: E402
from numba.cuda.typing import templates  # noqa: E402
from numba.cuda.typing.typeof import typeof_impl  # noqa: E402

from syclten._device.dialect.shortcuts import take_shortcuts  # noqa: E402
from syclten._device.dialect.twins import share_between_twins  # noqa: E402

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

CAPABILITY = divmod(int(os.environ["_SYCLTEN_TARGET"].removeprefix("sm_")), 10)
HAS_ASYNC_COPY = CAPABILITY >= (8, 0)
RELAXED = "relaxed.gpu" if CAPABILITY >= (7, 0) else "volatile"
GLOBAL_SPACE, SHARED_SPACE = 1, 3
HAS_FLOAT64 = True
MASKED_LOADS = MASKED_STORES = tuple[int, ...]()
VECTORISES_LOOPS = False
VECTOR_INTRINSICS = False
WIDEST_ACCESS = 16  # in bytes
VOID, BYTE, WORD = ir.VoidType(), ir.IntType(8), ir.IntType(64)

take_shortcuts(cuda.core)
share_between_twins(cuda.dispatcher.CUDADispatcher)

# Device functions compile for the current device, and this process never opens one.
cuda.dispatcher.get_current_device = lambda: type("Device", (), {"compute_capability": CAPABILITY})

# A product is rounded before it is added, as in NumPy, unless a kernel asks for `fma`.
nvvm.compile_ir = functools.partial(nvvm.compile_ir, fma=False)


def kernel(function: Callable[..., None]) -> Any:
    return function


def device_func(function: Callable[..., Any]) -> Any:
    return cuda.jit(function, device=True, forceinline=True)


def target_context() -> Any:
    return cuda_target.target_context


def register_model(numba_type: type, model: type) -> None:
    extending.register_model(numba_type)(model)


class ItemType(types.Type):
    """A work-item, and its group too. It holds nothing, as CUDA keeps ids in special registers."""


class ItemModel(models.StructModel):
    def __init__(self, manager: Any, numba_type: ItemType) -> None:
        super().__init__(manager, numba_type, [])


class MemoryType(types.Type):
    """An address: in global memory, or from the start of the block's shared memory."""


class MemoryModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: MemoryType) -> None:
        super().__init__(manager, numba_type, ir.IntType(64))


register_model(ItemType, ItemModel)
register_model(MemoryType, MemoryModel)
ITEM = ItemType("item")
GLOBAL_MEMORY, LOCAL_MEMORY = MemoryType("global memory"), MemoryType("local memory")


@extending.overload_method(ItemType, "get_group")
def _get_group(item):  # type: ignore[no-untyped-def]
    return lambda item: item


@extending.overload_method(ItemType, "get_local_id")
def _get_local_id(item, axis):  # type: ignore[no-untyped-def]
    return lambda item, axis: np.int64(np.uint32(cuda.threadIdx.x))


@extending.overload_method(ItemType, "get_group_id")
def _get_group_id(group, axis):  # type: ignore[no-untyped-def]
    return lambda group, axis: np.int64(np.uint32(cuda.blockIdx.x))


@device_func
def group_barrier(group: Any) -> None:
    cuda.syncthreads()


def first_byte(builder: ir.IRBuilder, memory_type: Any, memory: ir.Value) -> ir.Value:
    if memory_type == GLOBAL_MEMORY:
        return builder.inttoptr(memory, BYTE.as_pointer(GLOBAL_SPACE))
    shared = builder.module.globals.get("shared_memory")
    if shared is None:
        shared = ir.GlobalVariable(
            builder.module, ir.ArrayType(BYTE, 0), "shared_memory", SHARED_SPACE
        )
        shared.linkage, shared.align = "external", 16
    return builder.gep(shared, [memory.type(0), memory])


def emit_math(builder: ir.IRBuilder, name: str, operands: Sequence[ir.Value]) -> ir.Value:
    """Call one of libdevice's functions."""
    kind = operands[0].type
    signature = ir.FunctionType(kind, [kind] * len(operands))
    suffix = "f" * (kind == ir.FloatType())
    function = cgutils.get_or_insert_function(builder.module, signature, f"__nv_{name}{suffix}")
    return builder.call(function, operands)


def emit_prefetch(builder: ir.IRBuilder, pointer: ir.Value) -> None:
    _assembly(builder, "prefetch.global.L2 [$0];", "l", [builder.ptrtoint(pointer, WORD)])


def emit_copy(builder: ir.IRBuilder, target: ir.Value, source: ir.Value, nbytes: int) -> bool:
    """Start a copy from global to local memory, if the device can."""
    if not HAS_ASYNC_COPY or nbytes not in (4, 8, 16):
        return False
    addresses = builder.ptrtoint(target, ir.IntType(32)), builder.ptrtoint(source, ir.IntType(64))
    level = "cg" if nbytes == 16 else "ca"
    _assembly(builder, f"cp.async.{level}.shared.global [$0], [$1], {nbytes};", "r,l", addresses)
    return True


def emit_await_copies(builder: ir.IRBuilder) -> None:
    if HAS_ASYNC_COPY:
        _assembly(builder, "cp.async.wait_all;", "~{memory}", ())


def emit_atomic_load(builder: ir.IRBuilder, word: ir.Value) -> ir.Value:
    """Relaxed, of 32 or 64 bits of global memory."""
    address, kind = builder.ptrtoint(word, WORD), word.type.pointee
    instruction = f"ld.{RELAXED}.global.u{kind.width} $0, [$1];"
    return _assembly(builder, instruction, "=l,l" if kind == WORD else "=r,l", [address], kind)


def emit_atomic_store(builder: ir.IRBuilder, word: ir.Value, value: ir.Value) -> None:
    address = builder.ptrtoint(word, WORD)
    _assembly(builder, f"st.{RELAXED}.global.u64 [$0], $1;", "l,l", [address, value])


def emit_keep(builder: ir.IRBuilder, place: int, word: ir.Value) -> None:
    """In a register with a name, which inlined device functions can see."""
    _assembly(builder, f".reg .b64 kept_{place}; mov.b64 kept_{place}, $0;", "l", [word])


def emit_recall(builder: ir.IRBuilder, place: int) -> ir.Value:
    return _assembly(builder, f"mov.b64 $0, kept_{place};", "=l", [], WORD)


def _assembly(
    builder: ir.IRBuilder,
    text: str,
    constraints: str,
    values: Sequence[Any],
    result: ir.Type = VOID,
) -> ir.Value:
    signature = ir.FunctionType(result, [value.type for value in values])
    return builder.asm(signature, text, constraints, values, side_effect=True)


def compile_kernel(
    function: Any, argument_types: Sequence[Any], items: int, resident: int
) -> tuple[str, bytes]:
    """The entry point's name and the PTX."""
    signature = types.void(ITEM, *argument_types)
    ptx, _ = cuda.compile_ptx(function, signature, cc=CAPABILITY, launch_bounds=(items, resident))
    # A driver refuses PTX that a later toolkit stamped, though it uses nothing newer than 12.0.
    if CAPABILITY <= (9, 0):
        ptx = re.sub(r"^\.version .*", ".version 8.0", ptx, count=1, flags=re.MULTILINE)
    mangled = re.findall(r"\.entry (\w+)", ptx)[0]
    return function.__name__, ptx.replace(mangled, function.__name__).encode()
