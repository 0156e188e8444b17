"""Rebuilds a user's function in the compiler's process, as a device function on packets."""

import builtins
import importlib
import marshal
import operator
import types
from functools import cache
from typing import Any, NamedTuple, cast

import numpy as np

from syclten._core.numbers import Kept
from syclten._core.user_functions import CapturedFloat, LibraryFunction, Namespace, UserFunction
from syclten._device.dialect import errors
from syclten._device.dialect import types as numba_types
from syclten._device.kept_numbers import Recalled, Strong
from syclten._device.language import Kernel, PacketType, device_func
from syclten._device.language.arithmetic import STAND_INS
from syclten._device.language.types import holds

OPERATOR, STENCIL = "user_function", "user_stencil"  # the names of what is rebuilt
_SUBSCRIPT_HINTS = {
    OPERATOR: "for a tuple of arrays, identity must be a tuple too",
    STENCIL: "a window takes all its offsets at once, as in u[0, 1]",
}
_ARITHMETIC = {
    getattr(operator, prefix + name)
    for name in ("add", "sub", "mul", "floordiv", "mod")
    for prefix in ("", "i")
}

_resolve = numba_types.Function.get_call_type


def _resolve_for_users(function: Any, context: Any, arguments: Any, keywords: Any) -> Any:
    """To a user a packet is a number, whose subscript must not pass for one of its lanes."""
    typed = next(iter(context.callstack), None)
    role = typed.func_id.func.__name__ if typed else None
    if role in _SUBSCRIPT_HINTS and arguments:
        if function.typing_key is operator.getitem and isinstance(arguments[0], PacketType):
            raise errors.TypingError(f"a number takes no subscript; {_SUBSCRIPT_HINTS[role]}")
        if role == STENCIL and function.typing_key in _ARITHMETIC:
            _check_literal(*sorted(arguments, key=lambda x: not isinstance(x, PacketType)))
    return _resolve(function, context, arguments, keywords)


def _check_literal(packet: Any, other: Any) -> None:
    """As NumPy does. In an operator it wraps, as it always has."""
    is_mixed = isinstance(packet, PacketType) and isinstance(other, numba_types.IntegerLiteral)
    if is_mixed and not holds(packet.element, other.literal_value):
        raise errors.TypingError(
            f"{other.literal_value} is out of bounds for {packet.element}; widen the value first, "
            "as with np.int32(...)"
        )


numba_types.Function.get_call_type = _resolve_for_users


class _Scope(NamedTuple):
    floats: tuple[Kept, ...]
    role: str


@cache
def scalar_function(function: UserFunction, arity: int, role: str = OPERATOR) -> Kernel:
    """The function of `arity` arguments, with its further parameters at their defaults."""
    scope = _Scope(cast(tuple[Kept, ...], function.floats), role)
    compiled, spare = _rebuild(function, scope), marshal.loads(function.code).co_argcount - arity
    defaults = _restore(function.defaults[len(function.defaults) - spare :], scope)
    return device_func(lambda *values: compiled(*(values + defaults))) if spare else compiled


@cache
def _rebuild(function: UserFunction, scope: _Scope) -> Kernel:
    names = {name: _restore(value, scope) for name, value in function.globals}
    names |= {"__builtins__": builtins, "__name__": __name__}
    cells = tuple(map(types.CellType, _restore(function.closure, scope)))
    code, defaults = marshal.loads(function.code), _restore(function.defaults, scope)
    return device_func(types.FunctionType(code, names, scope.role, defaults or None, cells))


def _restore(value: Any, scope: _Scope) -> Any:
    if isinstance(value, CapturedFloat):
        return Recalled(scope.floats[value.position])
    if isinstance(value, UserFunction):
        return _rebuild(value, scope)
    if isinstance(value, Namespace):
        module = types.ModuleType(value.name)
        vars(module).update((name, _restore(member, scope)) for name, member in value.members)
        return module
    if isinstance(value, tuple):
        return tuple(_restore(member, scope) for member in value)
    if isinstance(value, np.generic):
        return Strong(value)
    if isinstance(value, LibraryFunction):
        function = getattr(importlib.import_module(value.module), value.name)
        return STAND_INS.get(function, function)
    return value
