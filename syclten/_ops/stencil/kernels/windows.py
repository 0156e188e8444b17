"""What a user's function is given for an array: a window, whose subscripts are offsets."""

import functools
import operator
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from llvmlite import ir

from syclten._core.dtypes import DType
from syclten._device.dialect import (
    cgutils,
    errors,
    imputils,
    models,
    register_model,
    templates,
    types,
)
from syclten._device.language import PacketType, clip, dot, integer, load
from syclten._device.language.primitives import Typed, implements, primitive
from syclten._device.language.vectors import I8, I64, Vector


@dataclass(eq=False)
class Notes:
    """Of the subscripts that numba has typed."""

    rank: int | None
    has_radius: bool
    offsets: set[tuple[int, ...]] = field(default_factory=set)

    def take(self, offsets: tuple[int, ...], is_computed: bool) -> None:
        self.rank = len(offsets) if self.rank is None else self.rank
        if len(offsets) != self.rank:
            raise errors.TypingError(f"a subscript needs {self.rank} offsets, not {len(offsets)}")
        if is_computed and not self.has_radius:
            raise errors.TypingError("an offset is computed, so say how far it reaches: radius=")
        self.offsets.add(offsets)


class Looks(types.Type):
    """Carries what is constant about the windows to a primitive."""

    def __init__(self, dtypes: Sequence[DType], lanes: int, notes: Notes | None = None) -> None:
        self.packets, self.notes = [PacketType(dtype, lanes) for dtype in dtypes], notes
        super().__init__(f"looks({self.packets}, {id(notes)})")


class WindowType(types.Type):
    """One with notes is a type of its own, so that numba looks at each subscript anew."""

    def __init__(self, packet: PacketType, space: int, rank: int, notes: Notes | None) -> None:
        self.packet, self.space, self.rank, self.notes = packet, space, rank, notes
        super().__init__(f"window({packet})")

    @property
    def key(self) -> Any:
        return self.packet, self.space, self.rank, self.notes

    @property
    def mangling_args(self) -> Any:
        return f"window_{self._code}", ()


class WindowModel(models.PrimitiveModel):
    """The memory and the centre; then the steps, the least offsets and the greatest."""

    def __init__(self, manager: Any, window: WindowType) -> None:
        members = [I8.as_pointer(window.space), *[I64] * (1 + 3 * window.rank)]
        super().__init__(manager, window, ir.LiteralStructType(members))


register_model(WindowType, WindowModel)


@primitive
def windows_at(
    builder: ir.IRBuilder,
    looks: Looks,
    memories: tuple[ir.Value, ...],
    centre: ir.Value,
    steps: list[ir.Value],
    reach: tuple[list[ir.Value], list[ir.Value]],
) -> tuple[Typed, ...]:
    windows = []
    for packet, memory in zip(looks.packets, memories, strict=True):
        space = memory.type.addrspace
        first = builder.bitcast(memory, I8.as_pointer(space))
        value = cgutils.make_anonymous_struct(
            builder, [first, centre, *steps, *reach[0], *reach[1]]
        )
        windows.append(Typed(WindowType(packet, space, len(steps), looks.notes), value))
    return tuple(windows)


def value_at(builder: ir.IRBuilder, window: Typed, offsets: Sequence[int | ir.Value]) -> Vector:
    """A constant offset is within the reach, which the survey has made so. Others are clipped."""
    rank = window.type.rank
    memory, centre, *rest = cgutils.unpack_tuple(builder, window.value, 2 + 3 * rank)
    limits = zip(offsets, rest[rank : 2 * rank], rest[2 * rank :], strict=False)
    within = [I64(n) if isinstance(n, int) else clip(builder, n, *ends) for n, *ends in limits]
    distance = dot(builder, rest[:rank], within) if within else I64(0)
    return load(builder, window.type.packet, memory, builder.add(centre, distance, flags=["nsw"]))


def _as_tuple(index: Any) -> tuple[Any, ...]:
    return index if type(index) is tuple else (index,)


@templates.infer
class _ConstantSubscript(templates.AbstractTemplate):
    key = "static_getitem"

    def generic(self, arguments: tuple[Any, Any], keywords: Any) -> Any:
        window, offsets = arguments[0], _as_tuple(arguments[1])
        if not isinstance(window, WindowType) or any(type(n) is not int for n in offsets):
            return None
        if window.notes:
            window.notes.take(offsets, is_computed=False)
        return templates.signature(window.packet, *arguments)


@imputils.lower_builtin("static_getitem", WindowType, types.Any)
def _at_constants(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
    offsets = _as_tuple(values[1])
    if any(type(n) is not int for n in offsets):
        raise NotImplementedError  # upon which numba takes the subscript for a computed one
    return value_at(builder, Typed(signature.args[0], values[0]), offsets).pack()


@implements(operator.getitem, WindowType, types.Type)
def _at_computed(builder: ir.IRBuilder, window: Typed, index: Any) -> Vector:
    offsets = list(map(functools.partial(_offset, builder), _as_tuple(index)))
    if window.type.notes:
        window.type.notes.take((0,) * len(offsets), is_computed=True)
    return value_at(builder, window, offsets)


def _offset(builder: ir.IRBuilder, offset: Any) -> ir.Value:
    if isinstance(offset, Vector) and offset.dtype.kind in "iu" and offset.lanes == 1:
        return integer(builder, offset)
    if not isinstance(offset, ir.Value) or offset.type != I64:
        raise TypeError("a window's subscripts must be integers, with no slices")
    return offset
