"""How a native kernel receives its arguments, and how threads share its groups."""

from collections.abc import Sequence
from typing import Any

from llvmlite import ir
from numba import extending
from numba.core import cgutils, types
from numba.core.datamodel import models

from syclten._core.native_layout import ARGUMENTS, NEXT_GROUP, STOP_GROUP, THREADS
from syclten._device.dialect.native_pool import (
    BYTES,
    WORD,
    WORK_TYPE,
    define_launch,
    define_serve,
    forever,
    word_at,
)

# A thread takes this part of its fair share of the groups that are left. Long runs keep threads
# off each other's pages, and the short ones at the end let them finish together.
TAKES_PER_SHARE = 3


class ItemType(types.Type):
    """A work-item, and its group too. It holds the group's number."""


class MemoryType(types.Type):
    """A pointer to bytes."""


@extending.register_model(ItemType)
class ItemModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: ItemType) -> None:
        super().__init__(manager, numba_type, WORD)


@extending.register_model(MemoryType)
class MemoryModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: MemoryType) -> None:
        super().__init__(manager, numba_type, BYTES)


ITEM = ItemType("item")
GLOBAL_MEMORY, LOCAL_MEMORY = MemoryType("global memory"), MemoryType("local memory")


def entry_module(context: Any, body: Any, argument_types: Sequence[Any]) -> ir.Module:
    """`launch` and `serve`, around the function that numba describes as `body`."""
    module = context.create_module("entry points")
    run_group = _define_group(context, module, body, argument_types)
    define_launch(module, _define_work(module, run_group))
    define_serve(module)
    return module


def _leaves(context: Any, argument_types: Sequence[Any]) -> list[Any]:
    """The types of a launch's flattened arguments."""
    leaves = []
    for kind in argument_types:
        if isinstance(kind, types.BaseTuple):
            leaves += _leaves(context, kind)
        else:  # an index has a word for each axis
            leaves += [kind] * len(context.get_arg_packer([kind]).argument_types)
    return leaves


def _define_group(
    context: Any, module: ir.Module, body: Any, argument_types: Sequence[Any]
) -> ir.Function:
    """`group(number, *leaves)`, which tells LLVM that no two local accessors overlap.

    Global pointers get no such promise: the same kernel serves a scan in place.
    """
    signature = (ITEM, *argument_types)
    packer = context.get_arg_packer(signature)
    function = ir.Function(module, ir.FunctionType(ir.VoidType(), packer.argument_types), "group")
    # Inlined, its invariants would be hoisted out of the loop over groups, only to be spilled.
    function.attributes.add("noinline")
    for parameter, kind in zip(function.args, _leaves(context, signature), strict=True):
        if kind == LOCAL_MEMORY:
            parameter.add_attribute("noalias")
    builder = ir.IRBuilder(function.append_basic_block())
    callee, arguments = context.declare_function(module, body), function.args
    context.call_conv.call_function(
        builder, callee, types.void, signature, packer.from_arguments(builder, arguments)
    )
    builder.ret_void()
    return function


def _define_work(module: ir.Module, run_group: ir.Function) -> ir.Function:
    """`work(job, local_memory)` runs groups until none is left, and returns how many it took."""
    function = ir.Function(module, WORK_TYPE, "work")
    function.attributes.add("noinline")
    builder, (job, local_memory) = ir.IRBuilder(function.append_basic_block()), function.args

    arguments = []
    for position, parameter in enumerate(run_group.args[1:], ARGUMENTS):
        word = builder.load(word_at(builder, job, position))
        if "noalias" in parameter.attributes:
            word = builder.add(local_memory, word)
        arguments.append(builder.inttoptr(word, BYTES) if parameter.type == BYTES else word)

    next_group, taken = word_at(builder, job, NEXT_GROUP), cgutils.alloca_once(builder, WORD)
    stop, threads = (builder.load(word_at(builder, job, at)) for at in (STOP_GROUP, THREADS))
    with forever(builder):
        left = builder.sub(stop, builder.load_atomic(next_group, "monotonic", 8))
        with builder.if_then(builder.icmp_signed("<=", left, WORD(0))):
            builder.ret(builder.load(taken))
        count = builder.add(
            builder.udiv(left, builder.mul(threads, WORD(TAKES_PER_SHARE))), WORD(1)
        )
        first = builder.atomic_rmw("add", next_group, count, "monotonic")
        end = builder.add(first, count)
        end = builder.select(builder.icmp_signed("<", end, stop), end, stop)
        with cgutils.for_range_slice(builder, first, end, WORD(1)) as (group, _):
            builder.call(run_group, [group, *arguments])
            builder.store(builder.add(builder.load(taken), WORD(1)), taken)
    return function
