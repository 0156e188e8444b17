"""Turns arrays and numbers into the leaves of an expression."""

import functools
from typing import Any

import numpy as np

from syclten._arrays.foreign import borrowed, is_foreign
from syclten._arrays.placement import on_devices
from syclten._call.operands import host_array, is_weak
from syclten._core.dtypes import DType, check_supported
from syclten._core.launches import Scalar
from syclten._core.views import Shape, View, memory_order
from syclten._lazy.nodes import Input, Node, Number


def number(value: Any, dtype: DType) -> Node:
    return Node(repr(value), Number(Scalar.of(value, dtype)), (), (), dtype, (), None)


def leaf(operand: Any, name: str) -> Node:
    """A node stays as it is. An array is not read until the expression is evaluated."""
    if isinstance(operand, Node):
        return operand
    if is_foreign(operand):
        node = leaf(view := borrowed(operand, name), name)
        node.action = Input(view, lender=operand)
        return node
    on_host = not any(on_devices({name: operand}))  # which refuses every other type
    array = host_array(operand, name) if on_host else operand
    dtype, shape = array.dtype.newbyteorder("=") if on_host else array.dtype, array.shape
    check_supported(dtype, name)
    if on_host and (is_weak(operand) or isinstance(operand, np.generic)):
        return number(operand, dtype)
    order = _order(shape, array.strides)
    return Node("array", Input(array), (), shape, dtype, order, None if on_host else array)


@functools.lru_cache(maxsize=1024)
def _order(shape: Shape, strides: Shape) -> Shape:
    return memory_order(View(0, np.dtype(np.uint8), shape, strides))
