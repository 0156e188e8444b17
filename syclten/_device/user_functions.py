"""Rebuilds a user's function in the compiler's process, as a device function on packets."""

import builtins
import importlib
import marshal
import operator
import types
from functools import cache
from typing import Any, cast

import numpy as np

from syclten._core.numbers import Kept
from syclten._core.user_functions import CapturedFloat, LibraryFunction, Namespace, UserFunction
from syclten._device.dialect import errors
from syclten._device.dialect import types as numba_types
from syclten._device.kept_numbers import Recalled, Strong
from syclten._device.language import Kernel, PacketType, device_func
from syclten._device.language.arithmetic import STAND_INS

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
    """The function of `arity` arguments, with its further parameters at their defaults."""
    floats = cast(tuple[Kept, ...], function.floats)
    compiled, spare = _rebuild(function, floats), marshal.loads(function.code).co_argcount - arity
    defaults = _restore(function.defaults[len(function.defaults) - spare :], floats)
    return device_func(lambda *values: compiled(*(values + defaults))) if spare else compiled


@cache
def _rebuild(function: UserFunction, floats: tuple[Kept, ...]) -> Kernel:
    names = {name: _restore(value, floats) for name, value in function.globals}
    names |= {"__builtins__": builtins, "__name__": __name__}
    cells = tuple(map(types.CellType, _restore(function.closure, floats)))
    code, defaults = marshal.loads(function.code), _restore(function.defaults, floats)
    return device_func(types.FunctionType(code, names, "user_function", defaults or None, cells))


def _restore(value: Any, floats: tuple[Kept, ...]) -> Any:
    if isinstance(value, CapturedFloat):
        return Recalled(floats[value.position])
    if isinstance(value, UserFunction):
        return _rebuild(value, floats)
    if isinstance(value, Namespace):
        module = types.ModuleType(value.name)
        vars(module).update((name, _restore(member, floats)) for name, member in value.members)
        return module
    if isinstance(value, tuple):
        return tuple(_restore(member, floats) for member in value)
    if isinstance(value, np.generic):
        return Strong(value)
    if isinstance(value, LibraryFunction):
        function = getattr(importlib.import_module(value.module), value.name)
        return STAND_INS.get(function, function)
    return value
