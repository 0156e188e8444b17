"""A user's Python function with the values it can see, frozen, so that no stale kernel runs."""

import contextlib
import dis
import functools
import hashlib
import marshal
import types
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from syclten._core.errors import CompileError
from syclten._core.numbers import Kept, Number

_BY_VALUE = (bool, int, float, complex, np.bool_, np.number)
_FLOATS = (float, complex, np.float16, np.float32, np.float64, np.complex64, np.complex128)
MOST_FLOATS = 24  # each takes two of a kernel's few arguments; any further ones are compiled in
_BUILTINS = {
    *("abs", "bool", "float", "int", "len", "max", "min", "pow", "round", "sum"),
    *("range", "enumerate", "zip"),
}
_CONSTANTS = ("LOAD_CONST", "RETURN_CONST", "LOAD_COMMON_CONSTANT")  # by version of Python
# numba accepts these, but what it makes of them fails on a device, or silently ends a work-item.
_FORBIDDEN = {
    **dict.fromkeys(("BUILD_LIST", "BUILD_MAP", "BUILD_SET"), "make a list, a dict or a set"),
    **dict.fromkeys(("RETURN_GENERATOR", "GEN_START"), "use a generator; write a for loop"),
    "RAISE_VARARGS": "raise or assert",
    **dict.fromkeys(("SETUP_FINALLY", "PUSH_EXC_INFO"), "handle exceptions"),
    "STORE_GLOBAL": "change a global",
}


@dataclass(frozen=True)
class Namespace:
    """Those attributes of a module, or of any other object, that a function may read."""

    name: str
    members: tuple[tuple[str, Any], ...]


@dataclass(frozen=True)
class LibraryFunction:
    module: str
    name: str


@dataclass(frozen=True)
class UserFunction:
    digest: str
    """Of the code and of everything that it captures."""
    code: bytes = field(compare=False, repr=False)
    globals: tuple[tuple[str, Any], ...] = field(compare=False, repr=False)
    closure: tuple[Any, ...] = field(compare=False, repr=False)
    defaults: tuple[Any, ...] = field(compare=False, repr=False)
    floats: tuple[Number | Kept, ...] = ()
    """Those that it and its helpers capture. The digest has only their types."""


@dataclass(frozen=True)
class CapturedFloat:
    position: int
    """Among the outermost function's."""
    kind: str


def capture(function: Any) -> UserFunction:
    floats: list[Number] = []
    return replace(_capture(function, (), floats), floats=tuple(floats))


def _capture(
    function: types.FunctionType, callers: tuple[Any, ...], floats: list[Number]
) -> UserFunction:
    if function in callers:
        raise TypeError(f"{function.__name__} calls itself, which a kernel cannot do")
    callers, visible = (*callers, function), function.__globals__
    code = _inspect(function.__code__, function.__code__.co_filename)
    for name, line in code.global_lines.items():
        if name not in visible and name not in _BUILTINS:
            raise _refusal(f"{name} is not available in a kernel", function.__code__, line)

    exact: list[object] = []  # as the repr of NumPy's scalars depends on the print options

    def freeze(name: str, value: Any, depth: int = 0) -> Any:
        if type(value) in _FLOATS and len(floats) < MOST_FLOATS:
            floats.append(Number.of(value))
            return CapturedFloat(len(floats) - 1, type(value).__name__)
        if isinstance(value, _BY_VALUE):
            exact.append(isinstance(value, np.generic) and (value.dtype.str, value.tobytes()))
            return value
        if module := _library_of(value):
            return LibraryFunction(module, value.__name__)
        if isinstance(value, types.FunctionType):
            return _capture(value, callers, floats)
        if type(value) is tuple:
            return tuple(freeze(name, member, depth) for member in value)
        members = []
        for attribute in code.attributes if depth < 3 else ():
            # The function may mean another object's attribute; if not, compiling will say so.
            with contextlib.suppress(AttributeError, TypeError, CompileError):
                members.append((attribute, freeze(name, getattr(value, attribute), depth + 1)))
        if members or isinstance(value, types.ModuleType):
            return Namespace(name, tuple(members))
        raise TypeError(
            f"{function.__name__} uses {name}, a {type(value).__name__}; a kernel can capture "
            "only numbers, tuples, modules and plain functions"
        )

    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    captured = (
        tuple((name, freeze(name, visible[name])) for name in code.global_lines if name in visible),
        tuple(freeze(name, cell.cell_contents) for name, cell in cells),
        freeze("a default argument", function.__defaults__ or ()),
    )
    digest = hashlib.sha256(f"{code.fingerprint}{captured!r}{exact}".encode()).hexdigest()
    return UserFunction(digest, code.marshalled, *captured)


def _library_of(value: Any) -> str | None:
    """The module of a function or a number type that kernels may know by name."""
    if isinstance(value, np.ufunc | type(np.sum)):
        return "numpy" if getattr(np, value.__name__, None) is value else None
    if isinstance(value, types.BuiltinFunctionType):
        return value.__self__.__name__ if isinstance(value.__self__, types.ModuleType) else None
    return value.__module__ if isinstance(value, type) and issubclass(value, _BY_VALUE) else None


class _Code(NamedTuple):
    fingerprint: str
    """What the code does, wherever it stands."""
    marshalled: bytes
    global_lines: dict[str, int]
    attributes: list[str]


@functools.lru_cache(maxsize=256)
def _inspect(code: types.CodeType, filename: str) -> _Code:
    global_lines: dict[str, int] = {}
    attributes = set()
    constants = []
    lines = dict(dis.findlinestarts(code))
    line = code.co_firstlineno
    instructions = list(dis.get_instructions(code))
    for number, instruction in enumerate(instructions):
        line = lines.get(instruction.offset) or line
        if instruction.opname in _FORBIDDEN:
            raise _refusal(f"a kernel cannot {_FORBIDDEN[instruction.opname]}", code, line)
        in_slice = any(x.opname.endswith("_SLICE") for x in instructions[number : number + 4])
        if instruction.opname in _CONSTANTS and instruction.argval is None and not in_slice:
            raise _refusal("a kernel has no None; return a number on every path", code, line)
        if instruction.opname == "LOAD_GLOBAL":
            global_lines.setdefault(instruction.argval, line)
        elif instruction.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            attributes.add(instruction.argval)
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            inner = _inspect(constant, filename)
            global_lines |= inner.global_lines
            attributes.update(inner.attributes)
            constant = inner.fingerprint
        constants.append(constant)
    meaning = repr((code.co_code, constants, code.co_names, code.co_argcount))
    fingerprint = hashlib.sha256(meaning.encode()).hexdigest()
    return _Code(fingerprint, marshal.dumps(code), global_lines, sorted(attributes))


def _refusal(cause: str, code: types.CodeType, line: int) -> CompileError:
    return CompileError(f'{cause}\nFile "{code.co_filename}", line {line}:')
