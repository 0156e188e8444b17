"""A user's Python function with the values it can see, frozen, so that no stale kernel runs."""

import dis
import functools
import hashlib
import marshal
import types
from dataclasses import dataclass, field
from typing import Any

import numpy as np

_BY_VALUE = (bool, int, float, complex, np.bool_, np.number, type(None))
_BY_NAME = (types.BuiltinFunctionType, np.ufunc)


@dataclass(frozen=True)
class Namespace:
    """Those attributes of a module, or of any other object, that a function may read."""

    name: str
    members: tuple[tuple[str, Any], ...]


@dataclass(frozen=True)
class UserFunction:
    digest: str
    """Of the code and of everything that it captures."""
    code: bytes = field(compare=False, repr=False)
    globals: tuple[tuple[str, Any], ...] = field(compare=False, repr=False)
    closure: tuple[Any, ...] = field(compare=False, repr=False)
    defaults: tuple[Any, ...] = field(compare=False, repr=False)


def capture(function: types.FunctionType, callers: tuple[Any, ...] = ()) -> UserFunction:
    if function in callers:
        raise TypeError(f"{function.__name__} calls itself, which a kernel cannot do")
    code, callers = function.__code__, (*callers, function)
    fingerprint, marshalled, global_names, attributes = _inspect(code, code.co_filename)

    def freeze(name: str, value: Any, depth: int = 0) -> Any:
        if isinstance(value, _BY_VALUE + _BY_NAME) or _is_number_type(value):
            return value
        if isinstance(value, types.FunctionType):
            return capture(value, callers)
        if type(value) is tuple:
            return tuple(freeze(name, member, depth) for member in value)
        used = [attribute for attribute in attributes if hasattr(value, attribute)]
        if depth < 3 and (used or isinstance(value, types.ModuleType)):
            members = ((a, freeze(f"{name}.{a}", getattr(value, a), depth + 1)) for a in used)
            return Namespace(name, tuple(members))
        raise TypeError(
            f"{function.__name__} uses {name}, a {type(value).__name__}; a kernel can capture "
            "only numbers, tuples, modules and plain functions"
        )

    visible, cells = (
        function.__globals__,
        zip(code.co_freevars, function.__closure__ or (), strict=True),
    )
    captured = (
        tuple((name, freeze(name, visible[name])) for name in global_names if name in visible),
        tuple(freeze(name, cell.cell_contents) for name, cell in cells),
        freeze("a default argument", function.__defaults__ or ()),
    )
    with np.printoptions(legacy=False):  # the reprs must tell dtypes apart, and round nothing
        digest = hashlib.sha256(f"{fingerprint}{captured!r}".encode()).hexdigest()
    return UserFunction(digest, marshalled, *captured)


def _is_number_type(value: Any) -> bool:
    return isinstance(value, type) and issubclass(value, _BY_VALUE)


@functools.lru_cache(maxsize=256)
def _inspect(code: types.CodeType, filename: str) -> tuple[str, bytes, list[str], list[str]]:
    """What the code does, wherever it stands; its bytes; the globals and attributes it loads."""
    global_names, attributes, constants = set(), set(), []
    for instruction in dis.get_instructions(code):
        if instruction.opname == "LOAD_GLOBAL":
            global_names.add(instruction.argval)
        elif instruction.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            attributes.add(instruction.argval)
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            constant, _, inner_globals, inner_attributes = _inspect(constant, filename)
            global_names.update(inner_globals)
            attributes.update(inner_attributes)
        constants.append(constant)
    fingerprint = repr((code.co_code, constants, code.co_names, code.co_argcount))
    return fingerprint, marshal.dumps(code), sorted(global_names), sorted(attributes)
