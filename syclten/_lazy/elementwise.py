"""Builds element-by-element nodes, typed as NumPy types them."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from syclten._arrays.placement import place
from syclten._call.operands import common_dtype, is_weak
from syclten._core.dtypes import DType, narrowed, record_dtype
from syclten._core.operators import COMPARISONS, ELEMENTWISE, LIBRARY, OF_COMPLEX, Operator
from syclten._core.views import broadcast, memory_order
from syclten._lazy.fractions import check_keeps_fractions
from syclten._lazy.nodes import Function, Node, common_anchor
from syclten._lazy.operands import leaf, number
from syclten._ops import arguments
from syclten._ops.operators import read_dtype, read_function, ufunc_name


def apply(name: str, *operands: Any) -> Node:
    """The ufunc `name` of nodes, arrays and numbers."""
    if name not in ELEMENTWISE:
        raise TypeError(
            f"{name} has no lazy form; write a function for map(), or call eval() first"
        )
    if len(operands) != getattr(np, name).nin:
        raise TypeError(f"{name} takes {getattr(np, name).nin} operands, not {len(operands)}")
    given = _nodes_and_numbers(operands)
    takes, dtype = _loop(name, tuple(map(_kind, given)))
    if name == "power" and is_weak(exponent := operands[1]):
        if dtype.kind in "iu" and exponent < 0:
            raise ValueError("integers cannot be raised to a negative integer power")
        if exponent == 2 or (exponent == 0.5 and dtype.kind == "f"):  # NumPy's shortcuts
            name, given, takes = "square" if exponent == 2 else "sqrt", given[:1], takes[:1]
    if name in COMPARISONS:
        takes = tuple(map(_wide_enough, given, takes))
    return _node(name, name, given, takes, dtype)


def astype(node: Node, dtype: Any) -> Node:
    dtype = read_dtype(np.dtype(dtype))
    return node if dtype == node.dtype else _node("astype", "astype", [node], [node.dtype], dtype)


def part(node: Node, name: str) -> Node:
    """The "real" or the "imag" one."""
    if node.dtype.kind != "c" and name == "real":
        return node
    return _node(name, name, [node], [node.dtype], np.zeros((), node.dtype).real.dtype)


def where(*operands: Any) -> Node:
    given = _nodes_and_numbers(operands)
    dtype = common_dtype(given[1:])
    return _node("where", "where", given, [np.dtype(bool), dtype, dtype], dtype)


def clip(x: Any, low: Any, high: Any) -> Node:
    node = leaf(x, "a")
    for name, bound in (("maximum", low), ("minimum", high)):
        if type(bound) is int and node.dtype.kind in "iu":  # one beyond the dtype binds nothing
            limits = np.iinfo(node.dtype)
            bound = max(bound, limits.min) if name == "maximum" else min(bound, limits.max)
        node = node if bound is None else apply(name, node, bound)
    return node


def rounded(node: Node, decimals: int) -> Node:
    """By NumPy's steps, so that near a tie it goes the same way."""
    is_whole, scale = node.dtype.kind in "iu", 10.0 ** min(abs(decimals), 308)
    if is_whole and decimals >= 0:
        return node
    if not decimals:
        return apply("rint", node)
    if node.dtype.kind == "c":
        real, imag = (rounded(part(node, name), decimals) for name in ("real", "imag"))
        return apply("add", real, apply("multiply", imag, 1j))
    there, back = ("multiply", "divide") if decimals > 0 else ("divide", "multiply")
    result = apply(back, apply("rint", apply(there, node, scale)), scale)
    return astype(result, node.dtype) if is_whole else result


def together(nodes: Sequence[Node]) -> Node:
    """Those of one shape as the members of a record, so that one formula computes them all."""
    dtypes = tuple(node.dtype for node in nodes)
    action, (first, *others) = Function("record", dtypes), nodes
    if not others:
        return first
    layout = first.shape, record_dtype(*dtypes), first.order
    return Node("together", action, tuple(nodes), *layout, common_anchor(nodes))


def map_function(function: Any, operands: Sequence[Any], dtype: Any) -> Node:
    given = _nodes_and_numbers(operands)
    common = common_dtype(given)
    result = common if dtype is None else read_dtype(dtype)
    takes = [common if is_weak(x) else x.dtype for x in given]
    operator: Operator | None
    if operator := ufunc_name(function):
        node, function = astype(apply(operator, *given), result), getattr(np, operator)
    else:
        operator = read_function(function, len(given), "fn")
        node = _node(f"map {function.__name__}", operator, given, takes, result)
    if dtype is None:
        check_keeps_fractions(function, operator, takes, result)
    return node


def _nodes_and_numbers(operands: Sequence[Any]) -> list[Any]:
    return [x if is_weak(x) else leaf(x, "an operand") for x in operands]


def _kind(operand: Any) -> Any:
    """A dtype by its code, since float64 itself is equal to Python's weak `float`."""
    if isinstance(operand, Node):
        return operand.dtype.char
    return "?" if isinstance(operand, bool) else type(operand)


@functools.cache
def _loop(name: str, kinds: tuple[Any, ...]) -> tuple[tuple[DType, ...], DType]:
    kinds = tuple(np.dtype(kind) if isinstance(kind, str) else kind for kind in kinds)
    try:
        *takes, dtype = getattr(np, name).resolve_dtypes((*kinds, None))
    except TypeError as error:
        listed = " and ".join(getattr(kind, "__name__", str(kind)) for kind in kinds)
        raise TypeError(f"{name} is not defined for {listed}") from error
    if name in LIBRARY and name not in OF_COMPLEX and takes[0].kind == "c":
        raise TypeError(f"{name} has no lazy form for complex numbers; call eval() first")
    return tuple(takes), dtype


def _wide_enough(operand: Any, dtype: DType) -> DType:
    """An integer array compares exactly with a Python int that its dtype cannot hold."""
    if type(operand) is not int or dtype.kind not in "iu":
        return dtype
    for candidate in (dtype, np.dtype("i8"), np.dtype("u8")):
        if np.iinfo(candidate).min <= operand <= np.iinfo(candidate).max:
            return candidate
    return np.dtype("f8")


def _node(
    label: str, function: Operator, given: Sequence[Any], takes: Sequence[DType], dtype: DType
) -> Node:
    anchor = common_anchor(x for x in given if isinstance(x, Node))
    narrow = [narrowed(kind, has_float64=False) for kind in (*takes, dtype)]
    if (
        anchor is not None
        and narrow != [*takes, dtype]
        and not place({"x": anchor}).engine.hardware.has_float64
    ):
        *takes, dtype = narrow
    nodes = tuple(
        x if isinstance(x, Node) else number(x, kind) for x, kind in zip(given, takes, strict=True)
    )
    largest = max(nodes, key=lambda node: math.prod(node.shape))
    shape, order = largest.shape, largest.order
    if any(node.shape not in (shape, ()) for node in nodes):
        shapes = {f"operand {i}": node.shape for i, node in enumerate(nodes)}
        shape = arguments.broadcast_together(**shapes)
        order = memory_order(broadcast(largest.layout, shape))
    return Node(label, Function(function, tuple(takes)), nodes, shape, dtype, order, anchor)
