"""Computed subscripts of tuples, and loops over them. numba's own crash the CPU driver."""

import operator
from typing import Any

from llvmlite import ir

from syclten._device.dialect import cgutils, imputils, types


def _member(builder: ir.IRBuilder, whole: ir.Value, count: int, position: ir.Value) -> ir.Value:
    """A kernel cannot raise, so a position past either end gives the last."""
    *members, picked = cgutils.unpack_tuple(builder, whole, count)
    for at, member in enumerate(members):
        ways = (builder.icmp_signed("==", position, position.type(n)) for n in (at, at - count))
        picked = builder.select(builder.or_(*ways), member, picked)
    return picked


@imputils.lower_builtin(operator.getitem, types.UniTuple, types.intp)
@imputils.lower_builtin(operator.getitem, types.UniTuple, types.uintp)
def _subscript(context: Any, builder: ir.IRBuilder, signature: Any, given: Any) -> ir.Value:
    return _member(builder, given[0], len(signature.args[0]), given[1])


@imputils.lower_builtin("iternext", types.UniTupleIter)
@imputils.iternext_impl(imputils.RefType.UNTRACKED)
def _advance(context: Any, builder: ir.IRBuilder, signature: Any, given: Any, result: Any) -> None:
    iterator = context.make_helper(builder, signature.args[0], value=given[0])
    position, count = builder.load(iterator.index), len(signature.args[0].container)
    result.set_valid(builder.icmp_signed("<", position, position.type(count)))
    result.yield_(_member(builder, iterator.tuple, count, position))
    builder.store(builder.add(position, position.type(1)), iterator.index)
