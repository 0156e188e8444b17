"""Rebuilds a user's function in the compiler's process, as a device function on packets."""

import builtins
import importlib
import marshal
import operator
import types
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from syclten._core.user_functions import LibraryFunction, Namespace, UserFunction
from syclten._device.dialect import errors, imputils, typeof_impl
from syclten._device.dialect import types as numba_types
from syclten._device.language import Kernel, PacketType, device_func
from syclten._device.language.arithmetic import CONSTRUCTORS
from syclten._device.language.vectors import Vector, on_device


@dataclass(frozen=True)
class Strong:
    """A captured NumPy scalar. numba would not tell a float64 from a Python float."""

    value: np.generic


@typeof_impl.register(Strong)
def _type_of_strong(strong: Strong, context: Any) -> PacketType:
    return PacketType(on_device(strong.value.dtype))


@imputils.lower_constant(PacketType)
def _strong_constant(context: Any, builder: Any, packet: PacketType, strong: Strong) -> Any:
    return Vector.full(builder, packet.element, 1, strong.value).pack()


_resolve = numba_types.Function.get_call_type


def _resolve_for_users(function: Any, context: Any, arguments: Any, keywords: Any) -> Any:
    """To a user a packet is a number, whose subscript must not pass for one of its lanes."""
    if function.typing_key is operator.getitem and isinstance(arguments[0], PacketType):
        typed = next(iter(context.callstack), None)
        if typed and typed.func_id.modname == __name__:
            raise errors.TypingError(
                "a number takes no subscript; for a tuple of arrays, identity must be a tuple too"
            )
    return _resolve(function, context, arguments, keywords)


numba_types.Function.get_call_type = _resolve_for_users


@cache
def scalar_function(function: UserFunction, arity: int) -> Kernel:
    """The function of `arity` scalars, with its further parameters at their defaults."""
    compiled, spare = _rebuild(function), marshal.loads(function.code).co_argcount - arity
    defaults = _restore(function.defaults[len(function.defaults) - spare :])
    return device_func(lambda *values: compiled(*(values + defaults))) if spare else compiled


@cache
def _rebuild(function: UserFunction) -> Kernel:
    names = {name: _restore(value) for name, value in function.globals}
    names |= {"__builtins__": builtins, "__name__": __name__}
    cells = tuple(types.CellType(_restore(value)) for value in function.closure)
    code, defaults = marshal.loads(function.code), _restore(function.defaults)
    return device_func(types.FunctionType(code, names, "user_function", defaults or None, cells))


def _restore(value: Any) -> Any:
    if isinstance(value, UserFunction):
        return _rebuild(value)
    if isinstance(value, Namespace):
        module = types.ModuleType(value.name)
        vars(module).update((name, _restore(member)) for name, member in value.members)
        return module
    if isinstance(value, tuple):
        return tuple(map(_restore, value))
    if isinstance(value, np.generic):
        return Strong(value)
    if isinstance(value, LibraryFunction):
        function = getattr(importlib.import_module(value.module), value.name)
        return CONSTRUCTORS.get(function, function)
    return value
