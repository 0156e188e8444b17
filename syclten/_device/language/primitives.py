"""Turns a Python function that emits LLVM into something that kernels can call.

An emitter takes the builder and then its arguments, unpacked:

    packet      a Vector              index            a list of i64 values
    int, bool   an LLVM value         PacketType(...)  itself
    tuple       a tuple of these      memory           a pointer to its first byte
    float       a Weak vector

It returns a Vector, a list, a tuple, an LLVM value or None. The result's type is found by running
the emitter in a scratch function, so typing and code generation cannot disagree.
"""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

from llvmlite import ir

from syclten._device.dialect import (
    GLOBAL_MEMORY,
    LOCAL_MEMORY,
    cgutils,
    errors,
    first_byte,
    imputils,
    target_context,
    templates,
    types,
)
from syclten._device.language.types import IndexType, PacketType
from syclten._device.language.vectors import I1, I32, I64, Vector, on_device

Emitter = Callable[..., Any]


class Typed(NamedTuple):
    """An argument or a result of any other numba type."""

    type: Any
    value: ir.Value


class Weak(Vector):
    """A Python number, which takes the dtype of whatever packet it meets."""


def primitive(emit: Emitter) -> Any:
    """Make `emit` a new function of the kernel language."""
    implements(emit, types.VarArg(types.Any))(emit)
    return emit


def implements(function: Any, *classes: Any) -> Callable[[Emitter], Emitter]:
    """Give an existing function or operator a meaning for arguments of these numba classes."""

    def register(emit: Emitter) -> Emitter:
        class Template(templates.AbstractTemplate):
            key = function
            prefer_literal = True

            def generic(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
                if keywords or not _match(arguments, classes):
                    return None
                try:
                    return templates.signature(_result_type(emit, tuple(arguments)), *arguments)
                except (TypeError, ValueError) as error:
                    raise errors.TypingError(str(error)) from error  # numba then adds the line

        templates.infer_global(function, types.Function(Template))
        _lower_as(function, emit, *classes)
        return emit

    return register


def method(owner: Any, emit: Emitter) -> Any:
    """The template of a method without arguments, for the objects of a numba class."""

    class Template(templates.AbstractTemplate):
        key = emit

        def generic(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
            if arguments or keywords:
                return None
            return templates.signature(_result_type(emit, (self.this,)), recvr=self.this)

    _lower_as(emit, emit, owner)
    return Template


def _lower_as(function: Any, emit: Emitter, *classes: Any) -> None:
    @imputils.lower_builtin(function, *classes)
    def lower(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        return _call(emit, builder, signature.args, values).value


def _remember_signatures(resolve: Callable[..., Any]) -> Callable[..., Any]:
    """numba tries every overload again at each `+`, and makes a class for each call it types."""
    known: dict[Any, Any] = {}

    def get_call_type(function: Any, context: Any, arguments: Any, keywords: Any) -> Any:
        key = function, context, tuple(arguments), tuple(dict(keywords).items())
        if key not in known:
            known[key] = resolve(function, context, arguments, keywords)
        return known[key]

    return get_call_type


for _kind in (types.Function, types.Dispatcher):
    _kind.get_call_type = _remember_signatures(_kind.get_call_type)


def _match(arguments: tuple[Any, ...], classes: tuple[Any, ...]) -> bool:
    if isinstance(classes[0], types.VarArg):
        return True
    return len(arguments) == len(classes) and all(map(isinstance, arguments, classes))


@functools.cache
def _result_type(emit: Emitter, arguments: tuple[Any, ...]) -> Any:
    layouts = [target_context().get_value_type(argument) for argument in arguments]
    scratch = ir.Function(ir.Module(), ir.FunctionType(ir.VoidType(), layouts), "scratch")
    return _call(emit, ir.IRBuilder(scratch.append_basic_block()), arguments, scratch.args).type


def _call(emit: Emitter, builder: ir.IRBuilder, arguments: Any, values: Any) -> Typed:
    unpacked = (unpack(builder, *pair) for pair in zip(arguments, values, strict=True))
    return pack(builder, emit(builder, *unpacked))


def unpack(builder: ir.IRBuilder, kind: Any, value: ir.Value) -> Any:
    if isinstance(kind, PacketType):
        return Vector.unpack(builder, kind.element, kind.lanes, value)
    if isinstance(kind, IndexType):
        return cgutils.unpack_tuple(builder, value, kind.rank)
    if isinstance(kind, types.BaseTuple):
        members = cgutils.unpack_tuple(builder, value, len(kind))
        return tuple(unpack(builder, *pair) for pair in zip(kind, members, strict=True))
    if isinstance(kind, types.TypeRef):
        return kind.instance_type
    if isinstance(kind, types.BooleanLiteral):
        return I1(int(kind.literal_value))
    if isinstance(kind, types.IntegerLiteral):
        return I64(kind.literal_value)
    if isinstance(kind, types.Integer):
        return (builder.sext if kind.signed else builder.zext)(value, I64)
    if isinstance(kind, types.Boolean):
        return value
    if isinstance(kind, types.Float | types.Complex):
        return Weak.unpack(builder, on_device(kind.name), 1, value)
    if kind in (GLOBAL_MEMORY, LOCAL_MEMORY):
        return first_byte(builder, kind, value)
    return Typed(kind, value)


def pack(builder: ir.IRBuilder, result: Any) -> Typed:
    if result is None:
        return Typed(types.none, target_context().get_dummy_value())
    if isinstance(result, Typed):
        return result
    if isinstance(result, Vector):
        return Typed(PacketType(result.dtype, result.lanes), result.pack())
    if isinstance(result, list):
        return Typed(IndexType(len(result)), cgutils.make_anonymous_struct(builder, result))
    if isinstance(result, tuple):
        members = [pack(builder, member) for member in result]
        kind = types.BaseTuple.from_types([member.type for member in members])
        return Typed(kind, target_context().make_tuple(builder, kind, [m.value for m in members]))
    return Typed({I1: types.boolean, I32: types.int32, I64: types.int64}[result.type], result)
