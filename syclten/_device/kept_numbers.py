"""The kernel's side of `_core/numbers.py`: keeps the numbers for users' functions to see."""

from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
from llvmlite import ir

from syclten._core.numbers import Kept
from syclten._device.dialect import (
    emit_keep,
    emit_recall,
    target_context,
    typeof_impl,
    types,
)
from syclten._device.language import Item, Kernel, PacketType, constant, device_func, kernel
from syclten._device.language.primitives import primitive
from syclten._device.language.vectors import Vector, on_device

WEAK_TYPES = {"i": types.int64, "f": types.float64, "c": types.complex128}


@dataclass(frozen=True)
class Strong:
    """A NumPy scalar that is compiled in. numba would not tell a float64 from a Python float."""

    value: np.generic


class Recalled:
    """A kept number, where a user's function expects a constant."""

    def __init__(self, kept: Kept) -> None:
        self.kept = kept

    def _refuse(self, *others: Any) -> NoReturn:
        raise TypeError("this value is not known yet")  # so numba prunes no branch by it

    __bool__ = __eq__ = __ne__ = _refuse
    __hash__ = object.__hash__


@typeof_impl.register(Strong)
def _type_of_strong(strong: Strong, context: Any) -> PacketType:
    return PacketType(on_device(strong.value.dtype))


@typeof_impl.register(Recalled)
def _type_of_recalled(recalled: Recalled, context: Any) -> Any:
    dtype = recalled.kept.dtype
    return WEAK_TYPES[dtype.kind] if recalled.kept.is_weak else PacketType(dtype)


_context_class = type(target_context())
_lower_constant = _context_class.get_constant_generic


def _lower_any_constant(context: Any, builder: ir.IRBuilder, kind: Any, value: Any) -> ir.Value:
    if isinstance(value, Strong):
        return Vector.full(builder, kind.element, 1, value.value).pack()
    if isinstance(value, Recalled):
        words = tuple(emit_recall(builder, 2 * value.kept.place + half) for half in (0, 1))
        return constant(builder, PacketType(value.kept.dtype), words).pack()
    if isinstance(value, tuple) and _recalls(value):
        pairs = zip(kind, value, strict=True)
        members = [_lower_any_constant(context, builder, *pair) for pair in pairs]
        return context.make_tuple(builder, kind, members)
    return _lower_constant(context, builder, kind, value)


def _recalls(value: Any) -> bool:
    return any(map(_recalls, value)) if isinstance(value, tuple) else isinstance(value, Recalled)


_context_class.get_constant_generic = _lower_any_constant


@primitive
def _keep(builder: ir.IRBuilder, numbers: tuple[tuple[ir.Value, ir.Value], ...]) -> None:
    for place, word in enumerate(word for bits in numbers for word in bits):
        emit_keep(builder, place, word)


def keeping(plain: Kernel) -> Kernel:
    function: Any = getattr(plain, "py_func", plain)
    body = device_func(function)

    @kernel
    def keep_numbers(item: Item, numbers: Any, arguments: Any) -> None:
        _keep(numbers)
        body(item, *arguments)

    return keep_numbers
