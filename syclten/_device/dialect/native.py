"""The kernel API on plain numba, compiled to machine code for a CPU.

A group is one work-item, as in every CPU schedule, so a barrier has nothing to wait for.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numba
from llvmlite import ir
from numba import extending
from numba.core import cgutils, errors, imputils, types
from numba.core.datamodel import models
from numba.core.dispatcher import Dispatcher
from numba.core.registry import cpu_target
from numba.core.typing import templates
from numba.core.typing.typeof import typeof_impl

from syclten._device.dialect.kept_words import emit_keep, emit_recall
from syclten._device.dialect.native_codegen import FEATURES, defer_code_generation, machine_code
from syclten._device.dialect.native_entry import (
    GLOBAL_MEMORY,
    ITEM,
    LOCAL_MEMORY,
    ItemType,
    entry_module,
)
from syclten._device.dialect.native_math import emit_math
from syclten._device.dialect.plain_memory import (
    emit_atomic_load,
    emit_atomic_store,
    emit_await_copies,
    emit_copy,
    emit_prefetch,
)
from syclten._device.dialect.shortcuts import take_shortcuts
from syclten._device.dialect.twins import share_between_twins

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

HAS_FLOAT64 = True
# The sizes of element that one instruction moves under a mask. AMD's stores are slow in AVX2.
MASKED_STORES = (1, 2, 4, 8) if "+avx512bw" in FEATURES.split(",") else ()
MASKED_LOADS = MASKED_STORES or ((4, 8) if "+avx2" in FEATURES.split(",") else ())
VECTORISES_LOOPS = True
VECTOR_INTRINSICS = True
WIDEST_ACCESS = 8  # in bytes; a CPU gains nothing by being told of a better alignment

take_shortcuts(numba.core)
share_between_twins(Dispatcher)
defer_code_generation()


def device_func(function: Callable[..., Any]) -> Any:
    bare = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
    return numba.njit(error_model="numpy", forceinline=True, **bare)(function)


kernel = device_func


def target_context() -> Any:
    return cpu_target.target_context


def register_model(numba_type: type, model: type) -> None:
    extending.register_model(numba_type)(model)


@extending.intrinsic
def _group_number(typing, item):  # type: ignore[no-untyped-def]
    return types.int64(item), lambda context, builder, signature, values: values[0]


@extending.overload_method(ItemType, "get_group")
def _get_group(item):  # type: ignore[no-untyped-def]
    return lambda item: item


@extending.overload_method(ItemType, "get_local_id")
def _get_local_id(item, axis):  # type: ignore[no-untyped-def]
    return lambda item, axis: 0


@extending.overload_method(ItemType, "get_group_id")
def _get_group_id(group, axis):  # type: ignore[no-untyped-def]
    return lambda group, axis: _group_number(group)


@device_func
def group_barrier(group: Any) -> None:
    pass


def first_byte(builder: ir.IRBuilder, memory_type: Any, memory: ir.Value) -> ir.Value:
    return memory


def compile_kernel(
    function: Any, argument_types: Sequence[Any], items: int, resident: int
) -> tuple[str, bytes]:
    """The entry point's name and an object file."""
    if items != 1:
        raise ValueError(f"a native group is one work-item, not {items}")
    signature = (ITEM, *argument_types)
    function.compile(signature)
    compiled = function.overloads[signature]
    entry = entry_module(target_context(), compiled.fndesc, argument_types)
    return "launch", machine_code(entry, compiled.library)
