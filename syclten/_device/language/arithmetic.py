"""Python's operators, `math` and NumPy's ufuncs on packets, typed as NumPy 2 types its scalars.

Python's own numbers are weak: they take the dtype of the packet that they meet. This serves our
kernels and users' functions alike.
"""

import functools
import itertools
import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir

from syclten._core.dtypes import SUPPORTED, DType, working
from syclten._core.operators import COMPARISONS, ELEMENTWISE, LIBRARY
from syclten._device.dialect import imputils, templates, types
from syclten._device.language.casts import cast
from syclten._device.language.primitives import Weak, implements, unpack
from syclten._device.language.types import PacketType, holds
from syclten._device.language.ufuncs import UFUNCS
from syclten._device.language.vectors import BOOL, I1, I8, Vector

INT64 = np.dtype(np.int64)
NUMBERS = (types.Boolean, types.Integer, types.Float, types.Complex)
WEAK_TYPES = {"i": int, "f": float, "c": complex}

OPERATORS = {
    **{"add": "add", "sub": "subtract", "mul": "multiply", "truediv": "divide", "pow": "power"},
    **{"floordiv": "floor_divide", "mod": "remainder", "neg": "negative", "pos": "positive"},
    **{"and_": "bitwise_and", "or_": "bitwise_or", "xor": "bitwise_xor", "invert": "invert"},
    **{"lshift": "left_shift", "rshift": "right_shift", "eq": "equal", "ne": "not_equal"},
    **{"lt": "less", "le": "less_equal", "gt": "greater", "ge": "greater_equal"},
}


def as_vector(builder: ir.IRBuilder, operand: Vector | ir.Value) -> Vector:
    if isinstance(operand, Vector):
        return operand
    if not isinstance(operand, ir.Value):
        raise TypeError("expected one number, as the result of a function too")
    if operand.type == I1:
        return Vector(builder, BOOL, 1, (builder.zext(operand, I8),))
    return Weak(builder, INT64, 1, (operand,))


def apply_ufunc(name: str, builder: ir.IRBuilder, *operands: Vector | ir.Value) -> Vector:
    vectors = [as_vector(builder, operand) for operand in operands]
    if name in COMPARISONS and all(x.dtype.kind in "iu" for x in vectors):
        vectors = _comparable(*vectors)
    given = [WEAK_TYPES[x.dtype.kind] if isinstance(x, Weak) else x.dtype for x in vectors]
    *loop, result = getattr(np, name).resolve_dtypes((*given, None))
    lanes = max(x.lanes for x in vectors)
    cast_to = (cast(cast(x, dtype), working(dtype)) for x, dtype in zip(vectors, loop, strict=True))
    return cast(UFUNCS[name](*(x.splat(lanes) for x in cast_to)), result)


def _comparable(a: Vector, b: Vector) -> list[Vector]:
    """Integers compare exactly, even with a Python int that their dtype cannot hold."""
    a, b = (x.like(*x.parts) for x in (a, b))
    if np.result_type(a.dtype, b.dtype).kind != "f":
        return [a, b]
    lanes = max(a.lanes, b.lanes)
    a, b = a.splat(lanes), b.splat(lanes)
    below, above = a.compare("<", 0), b.compare("<", 0)
    return [
        (below | above).select(cast(above, "u8"), cast(a, "u8")),
        (below | above).select(cast(below, "u8"), cast(b, "u8")),
    ]


def on_packets(function: Any, arity: int, emit: Callable[..., Any]) -> None:
    """Define `function` for every mix of packets and Python numbers that has a packet."""
    for classes in itertools.product((PacketType, types.Number, types.Boolean), repeat=arity):
        if PacketType in classes:
            implements(function, *classes)(emit)


def _as_float(builder: ir.IRBuilder, *operands: Vector | ir.Value) -> list[Vector]:
    """`math` computes in float64, which a float32 kernel must do without."""
    vectors = [as_vector(builder, operand) for operand in operands]
    dtype = np.result_type(*(x.dtype for x in vectors if not isinstance(x, Weak)))
    if dtype.kind == "c":
        raise TypeError("a complex number cannot be converted to a float")
    return [cast(x, working(dtype) if dtype.kind == "f" else "f8") for x in vectors]


def _math(name: str, builder: ir.IRBuilder, *operands: Vector | ir.Value) -> Vector:
    first, *others = _as_float(builder, *operands)
    return first.math(name, *others)


def _in_units(name: str, builder: ir.IRBuilder, x: Vector) -> Vector:
    return UFUNCS[name](*_as_float(builder, x))


def _round(name: str, builder: ir.IRBuilder, x: Vector) -> Vector:
    """A float stays one, since Python's int would hold what no int64 can."""
    return _math(name, builder, x) if x.dtype.kind in "fc" else x


def _contains(builder: ir.IRBuilder, members: tuple[Any, ...], x: Vector | ir.Value) -> ir.Value:
    matches = (apply_ufunc("equal", builder, member, x) for member in members)
    return functools.reduce(operator.or_, matches, Vector.full(builder, BOOL, 1, 0)).condition()


def pick(name: str, builder: ir.IRBuilder, *operands: Vector | ir.Value) -> Vector:
    """Python's `min` and `max` keep the earlier operand unless the later one beats it."""
    best, *others = (as_vector(builder, operand) for operand in operands)
    for other in others:
        both_weak = isinstance(best, Weak) and isinstance(other, Weak)
        best = choose(builder, apply_ufunc(name, builder, other, best), other, best)
        best = Weak(builder, best.dtype, 1, best.parts) if both_weak else best
    return best


def choose(builder: ir.IRBuilder, *operands: Vector | ir.Value) -> Vector:
    """`numpy.where`."""
    condition, *choices = vectors = [as_vector(builder, operand) for operand in operands]
    kinds = (WEAK_TYPES[x.dtype.kind]() if isinstance(x, Weak) else x.dtype for x in choices)
    dtype, lanes = np.result_type(*kinds), max(x.lanes for x in vectors)
    numbers = [x.parts[0] for x in choices if isinstance(x, Weak) and x.dtype == INT64]
    if not all(holds(dtype, x.constant) for x in numbers if isinstance(x, ir.Constant)):
        dtype = INT64
    yes, no = (cast(x, dtype).splat(lanes) for x in choices)
    return cast(condition, BOOL).splat(lanes).select(yes, no)


def _clip(builder: ir.IRBuilder, x: Any, low: Any, high: Any) -> Vector:
    x, *bounds = (as_vector(builder, operand) for operand in (x, low, high))
    for name, bound in zip(("maximum", "minimum"), bounds, strict=True):
        if isinstance(bound, Weak) and bound.dtype == INT64 and x.dtype.kind in "iu":
            limits = np.iinfo(x.dtype)  # an int beyond these binds nothing
            bound = UFUNCS["maximum"](bound, bound.lift(limits.min))
            bound = cast(UFUNCS["minimum"](bound, bound.lift(min(limits.max, 2**63 - 1))), x.dtype)
            bound = bound.like(*bound.parts)
        x = apply_ufunc(name, builder, x, bound)
    return x


def _convert(dtype: DType, builder: ir.IRBuilder, x: Vector | ir.Value) -> Vector:
    converted = cast(as_vector(builder, x), dtype)
    return converted.like(*converted.parts)


def _define_functions() -> None:
    for name in ELEMENTWISE:
        on_packets(getattr(np, name), getattr(np, name).nin, functools.partial(apply_ufunc, name))
    for method, name in OPERATORS.items():
        for spelling in {method, "i" + method.rstrip("_")} & set(dir(operator)):
            on_packets(
                getattr(operator, spelling),
                getattr(np, name).nin,
                functools.partial(apply_ufunc, name),
            )

    in_math = {function: getattr(np, name).nin for name, function in LIBRARY.items()}
    for name, arity in {**in_math, "pow": 2, "fmod": 2, "erf": 1, "erfc": 1, "lgamma": 1}.items():
        if hasattr(math, name):
            rounds = name in ("floor", "ceil", "trunc")
            on_packets(
                getattr(math, name), arity, functools.partial(_round if rounds else _math, name)
            )
    for name in ("isnan", "isinf", "isfinite", "gcd"):
        on_packets(getattr(math, name), getattr(np, name).nin, functools.partial(apply_ufunc, name))

    for name in ("radians", "degrees"):
        on_packets(getattr(math, name), 1, functools.partial(_in_units, name))

    on_packets(abs, 1, functools.partial(apply_ufunc, "absolute"))
    on_packets(pow, 2, functools.partial(apply_ufunc, "power"))
    on_packets(int, 1, lambda builder, x: cast(_round("trunc", builder, x), INT64).parts[0])
    on_packets(round, 1, functools.partial(_round, "rint"))
    # numba's own `in` crashes the CPU driver, so ours serves Python's numbers too.
    for classes in itertools.product((types.UniTuple, types.Tuple), (PacketType, *NUMBERS)):
        implements(operator.contains, *classes)(_contains)
    on_packets(float, 1, lambda builder, x: _as_float(builder, x)[0])
    on_packets(bool, 1, lambda builder, x: cast(x, BOOL).condition())
    on_packets(operator.not_, 1, lambda builder, x: (~cast(x, BOOL)).condition())
    for function, beats in ((min, "less"), (max, "greater")):
        for arity in (2, 3):
            on_packets(function, arity, functools.partial(pick, beats))
        for others in range(3, 9):
            implements(function, PacketType, *[types.Type] * others)(functools.partial(pick, beats))


STAND_INS: dict[Any, Any] = {}
"""What `numpy.float32`, and others of which numba has its own idea, mean in a user's function."""


def stand_in(function: Any) -> Any:
    def in_kernels(*arguments: Any) -> Any:
        raise NotImplementedError("this stands for one of NumPy's functions in kernels only")

    in_kernels.__name__ = in_kernels.__qualname__ = function.__name__
    return STAND_INS.setdefault(function, in_kernels)


def _define_stand_ins() -> None:
    for dtype in SUPPORTED:
        implements(stand_in(dtype.type), types.Type)(functools.partial(_convert, dtype))
    implements(stand_in(np.where), *[types.Type] * 3)(choose)
    implements(stand_in(np.clip), *[types.Type] * 3)(_clip)


_define_functions()
_define_stand_ins()


def _cast_to_packet(
    context: Any, builder: ir.IRBuilder, old: Any, new: PacketType, value: Any
) -> Any:
    return _convert(new.element, builder, unpack(builder, old, value)).splat(new.lanes).pack()


for _class in (PacketType, *NUMBERS, types.IntegerLiteral, types.BooleanLiteral):
    imputils.lower_cast(_class, PacketType)(_cast_to_packet)


@templates.infer_getattr
class _Parts(templates.AttributeTemplate):
    key = PacketType

    def resolve_real(self, packet: PacketType) -> PacketType:
        return PacketType(np.zeros((), packet.element).real.dtype, packet.lanes)

    resolve_imag = resolve_real


@imputils.lower_getattr_generic(PacketType)
def _part(context: Any, builder: ir.IRBuilder, packet: PacketType, value: Any, name: str) -> Any:
    return getattr(unpack(builder, packet, value), name).pack()
