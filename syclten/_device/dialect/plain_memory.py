"""Prefetches, copies and atomics for the dialects that have only LLVM's own instructions."""

from llvmlite import ir
from numba.core import cgutils


def emit_prefetch(builder: ir.IRBuilder, pointer: ir.Value) -> None:
    """Not OpenCL's, of which the CPU driver makes a call that costs what it saves."""
    space = pointer.type.addrspace
    byte = builder.bitcast(pointer, ir.IntType(8).as_pointer(space))
    arguments = [byte, *map(ir.IntType(32), (0, 2, 1))]  # to read, into the L2 cache, data
    signature = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
    name = f"llvm.prefetch.p{space}i8"
    builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def emit_copy(builder: ir.IRBuilder, target: ir.Value, source: ir.Value, nbytes: int) -> bool:
    """Whether a copy from global to local memory has started in the background. None can."""
    return False


def emit_await_copies(builder: ir.IRBuilder) -> None:
    """There are none to wait for: see `emit_copy`."""


def emit_atomic_load(builder: ir.IRBuilder, word: ir.Value) -> ir.Value:
    """Relaxed, of 32 or 64 bits of global memory."""
    return builder.load_atomic(word, "monotonic", word.type.pointee.width // 8)


def emit_atomic_store(builder: ir.IRBuilder, word: ir.Value, value: ir.Value) -> None:
    builder.store_atomic(value, word, "monotonic", 8)
