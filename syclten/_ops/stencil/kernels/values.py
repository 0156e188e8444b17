"""What `generic_filter`'s function is given: a short vector of known length, as NumPy's is used.

Its operations are emitted for each value in turn, so that all of it can stay in registers.
"""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from llvmlite import ir

from syclten._core.operators import ELEMENTWISE
from syclten._core.views import Shape
from syclten._device.dialect import cgutils, imputils, models, register_model, templates, types
from syclten._device.language import PacketType, clip
from syclten._device.language.arithmetic import (
    OPERATORS,
    STAND_INS,
    apply_ufunc,
    as_vector,
    choose,
    stand_in,
)
from syclten._device.language.primitives import Typed, implements, primitive
from syclten._device.language.vectors import I32, I64, Vector, value_type
from syclten._ops.stencil.kernels.windows import value_at


class Footprint(types.Type):
    """Carries offsets to a primitive."""

    def __init__(self, offsets: tuple[Shape, ...]) -> None:
        self.offsets = offsets
        super().__init__(f"footprint{hash(offsets)}")

    @property
    def key(self) -> Any:
        return self.offsets


class ValuesType(types.IterableType):
    """Those of the window itself are `stored`, so that a computed subscript is just a load."""

    mutable = True  # so that `-=`, which would change an array's every alias, is refused

    def __init__(self, packet: PacketType, count: int, stored: bool) -> None:
        self.packet, self.count, self.stored = packet, count, stored
        super().__init__(f"{'stored_' * stored}values({count}, {packet})")

    @property
    def layout(self) -> ir.ArrayType:
        return ir.ArrayType(value_type(self.packet.element, self.packet.lanes), self.count)

    @property
    def iterator_type(self) -> "IteratorType":
        return IteratorType(ValuesType(self.packet, self.count, stored=True))


class IteratorType(types.SimpleIteratorType):
    def __init__(self, values: ValuesType) -> None:
        self.values = values
        super().__init__(f"iterator({values})", values.packet)


class ValuesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, values: ValuesType) -> None:
        layout = values.layout.as_pointer() if values.stored else values.layout
        super().__init__(manager, values, layout)


class IteratorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, iterator: IteratorType) -> None:
        members = [iterator.values.layout.as_pointer(), I64.as_pointer()]
        super().__init__(manager, iterator, ir.LiteralStructType(members))


register_model(ValuesType, ValuesModel)
register_model(IteratorType, IteratorModel)


def as_values(builder: ir.IRBuilder, vectors: Sequence[Vector]) -> Typed:
    kind = ValuesType(PacketType(vectors[0].dtype, vectors[0].lanes), len(vectors), stored=False)
    return Typed(kind, cgutils.pack_array(builder, [vector.pack() for vector in vectors]))


def vectors_of(builder: ir.IRBuilder, values: Typed) -> list[Vector]:
    packet, count = values.type.packet, values.type.count
    if values.type.stored:
        each = [builder.load(_place(builder, values.value, I64(i))) for i in range(count)]
    else:
        each = cgutils.unpack_tuple(builder, values.value, count)
    return [Vector.unpack(builder, packet.element, packet.lanes, value) for value in each]


def _place(builder: ir.IRBuilder, array: ir.Value, position: ir.Value) -> ir.Value:
    return builder.gep(array, [I32(0), position])


def _stored(builder: ir.IRBuilder, values: Typed) -> Typed:
    kind = values.type
    if kind.stored:
        return values
    with builder.goto_entry_block():
        array = builder.alloca(kind.layout)
    for position, vector in enumerate(vectors_of(builder, values)):
        builder.store(vector.pack(), _place(builder, array, I64(position)))
    return Typed(ValuesType(kind.packet, kind.count, stored=True), array)


@primitive
def values_in(builder: ir.IRBuilder, footprint: Footprint, window: Typed) -> Typed:
    vectors = [value_at(builder, window, offsets) for offsets in footprint.offsets]
    return _stored(builder, as_values(builder, vectors))


@implements(stand_in(np.ravel), types.UniTuple)
def _of_tuple(builder: ir.IRBuilder, numbers: tuple[Any, ...]) -> Typed:
    return as_values(builder, [as_vector(builder, number) for number in numbers])


@implements(len, ValuesType)
def _length(builder: ir.IRBuilder, values: Typed) -> ir.Value:
    return I64(values.type.count)


@implements(operator.getitem, ValuesType, types.Integer)
def _value(builder: ir.IRBuilder, values: Typed, position: ir.Value) -> Typed:
    """A kernel cannot raise, so a computed position past an end gives the value there."""
    count = values.type.count
    if isinstance(position, ir.Constant) and not -count <= position.constant < count:
        raise ValueError(f"index {position.constant} is out of bounds for {count} values")
    is_negative = builder.icmp_signed("<", position, I64(0))
    position = builder.select(is_negative, builder.add(position, I64(count)), position)
    position = clip(builder, position, I64(0), I64(count - 1))
    array = _stored(builder, values).value
    return Typed(values.type.packet, builder.load(_place(builder, array, position)))


@templates.infer
class _ConstantSlice(templates.AbstractTemplate):
    key = "static_getitem"

    def generic(self, arguments: tuple[Any, Any], keywords: Any) -> Any:
        values, part = arguments
        if not (isinstance(values, ValuesType) and isinstance(part, slice)):
            return None
        count = len(range(values.count)[part])
        return (
            templates.signature(ValuesType(values.packet, count, False), *arguments)
            if count
            else None
        )


@imputils.lower_builtin("static_getitem", ValuesType, types.SliceLiteral)
def _slice(context: Any, builder: ir.IRBuilder, signature: Any, given: Any) -> ir.Value:
    return as_values(
        builder, vectors_of(builder, Typed(signature.args[0], given[0]))[given[1]]
    ).value


@imputils.lower_builtin("getiter", ValuesType)
def _iterator(context: Any, builder: ir.IRBuilder, signature: Any, given: Any) -> ir.Value:
    array = _stored(builder, Typed(signature.args[0], given[0])).value
    return cgutils.make_anonymous_struct(
        builder, [array, cgutils.alloca_once_value(builder, I64(0))]
    )


@imputils.lower_builtin("iternext", IteratorType)
@imputils.iternext_impl(imputils.RefType.UNTRACKED)
def _advance(context: Any, builder: ir.IRBuilder, signature: Any, given: Any, result: Any) -> None:
    array, counter = cgutils.unpack_tuple(builder, given[0], 2)
    position = builder.load(counter)
    is_valid = builder.icmp_signed("<", position, I64(signature.args[0].values.count))
    result.set_valid(is_valid)
    with builder.if_then(is_valid):
        result.yield_(builder.load(_place(builder, array, position)))
        builder.store(builder.add(position, I64(1)), counter)


def value_by_value(emit: Callable[..., Vector], builder: ir.IRBuilder, *operands: Any) -> Typed:
    """The other operands are numbers, or tuples of the same length."""
    count = next(x.type.count for x in operands if isinstance(x, Typed))
    columns = [
        vectors_of(builder, x) if isinstance(x, Typed) else x if type(x) is tuple else [x] * count
        for x in operands
    ]
    if any(len(column) != count for column in columns):
        raise ValueError(f"the lengths {[len(column) for column in columns]} differ")
    return as_values(builder, [emit(builder, *row) for row in zip(*columns, strict=True)])


def _define_elementwise() -> None:
    names = {getattr(np, name): name for name in ELEMENTWISE} | {abs: "absolute"}
    names |= {getattr(operator, method): name for method, name in OPERATORS.items()}
    pairs = (ValuesType, types.Type), (types.Type, ValuesType), (ValuesType, ValuesType)
    for function, name in names.items():
        emit = functools.partial(value_by_value, functools.partial(apply_ufunc, name))
        for classes in pairs if getattr(np, name).nin == 2 else [(ValuesType,)]:
            implements(function, *classes)(emit)
    select = functools.partial(value_by_value, choose)
    implements(STAND_INS[np.where], ValuesType, types.Type, types.Type)(select)


_define_elementwise()
