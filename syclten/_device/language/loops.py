"""Ranges that tell the compiler whether to unroll.

A register block stays in registers only if every loop over it is unrolled. Other loops are kept
rolled, because the drivers' own unrolling multiplies the time to compile for no gain.
"""

from typing import Any

from llvmlite import ir

from syclten._device.dialect import (
    VECTORISES_LOOPS,
    cgutils,
    imputils,
    models,
    register_model,
    types,
)
from syclten._device.language.primitives import Typed, primitive
from syclten._device.language.vectors import I1, I32, I64

BATCH = 4


class LoopType(types.SimpleIteratorType):
    def __init__(self, hint: str) -> None:
        self.hint = hint
        super().__init__(f"loop({hint})", types.int64)


class LoopModel(models.PrimitiveModel):
    def __init__(self, manager: Any, loop: LoopType) -> None:
        layout = ir.LiteralStructType([I64.as_pointer(), I64, I64])  # counter, stop, step
        super().__init__(manager, loop, layout)


register_model(LoopType, LoopModel)

_preheaders: list[ir.Block] = []


def _loop(builder: ir.IRBuilder, hint: str, start: ir.Value, *stop_and_step: ir.Value) -> Typed:
    counter = cgutils.alloca_once_value(builder, start)
    return Typed(LoopType(hint), cgutils.make_anonymous_struct(builder, [counter, *stop_and_step]))


@primitive
def unrolled(builder: ir.IRBuilder, count: ir.Value) -> Typed:
    """`range(count)`, fully unrolled, for a count that is known at compile time.

    A `break` must not compare the counter with a bound: LLVM would take that for the count.
    """
    return _loop(builder, "full", I64(0), count, I64(1))


@primitive
def batched(builder: ir.IRBuilder, count: ir.Value) -> Typed:
    """`range(count)`, a few turns at a time, so that their loads are in flight together."""
    return _loop(builder, "count", I64(0), count, I64(1))


@primitive
def in_lanes(builder: ir.IRBuilder, count: ir.Constant) -> Typed:
    """`range(count)`, whose turns run as one packet if they can, with masks for their branches."""
    return _loop(
        builder, f"lanes {count.constant}" if VECTORISES_LOOPS else "full", I64(0), count, I64(1)
    )


@primitive
def rolled(builder: ir.IRBuilder, *bounds: ir.Value) -> Typed:
    """`range(*bounds)` with a positive step, never unrolled."""
    start, stop, *step = (I64(0), *bounds) if len(bounds) == 1 else bounds
    return _loop(builder, "disable", start, stop, *(step or [I64(1)]))


@imputils.lower_builtin("getiter", LoopType)
def _iterator(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
    _preheaders.append(builder.block)
    return values[0]


@imputils.lower_builtin("iternext", LoopType)
@imputils.iternext_impl(imputils.RefType.UNTRACKED)
def _advance(context: Any, builder: ir.IRBuilder, signature: Any, values: Any, result: Any) -> None:
    # LLVM reads hints from a loop's back edge. numba has yet to emit it, and will aim it where
    # the way in leads. So that block becomes the latch, and a new header takes over its code.
    way_in = _preheaders.pop().terminator
    latch, header = way_in.operands[0], builder.append_basic_block("loop")
    header.instructions, header.terminator = latch.instructions, latch.terminator
    latch.instructions, latch.terminator = [], None
    way_in.replace_usage(latch, header)
    if builder.block is latch:
        builder.position_at_end(header)

    counter, stop, step = cgutils.unpack_tuple(builder, values[0], 3)
    current = builder.load(counter)
    result.set_valid(builder.icmp_signed("<", current, stop))
    result.yield_(current)

    with builder.goto_block(latch):
        builder.store(builder.add(current, step, flags=["nsw"]), counter)
        hint = _hint(builder.module, signature.args[0].hint)
        builder.branch(header).set_metadata("llvm.loop", hint)


def _hint(module: ir.Module, hint: str) -> ir.MDValue:
    wishes = [[f"llvm.loop.unroll.{hint}", *[I32(BATCH)] * (hint == "count")]]
    if lanes := hint.partition("lanes ")[2]:
        wishes = [
            ["llvm.loop.unroll.disable"],
            ["llvm.loop.vectorize.enable", I1(1)],
            ["llvm.loop.vectorize.width", I32(int(lanes))],
        ]
    node = ir.MDValue(module, [], name=str(len(module.metadata)))
    node.operands = (node, *map(module.add_metadata, wishes))  # a loop's node must refer to itself
    return node
