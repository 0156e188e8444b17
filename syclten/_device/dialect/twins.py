"""Compiles a device function once, however many kernels' factories define it anew.

Two functions are twins if they have the same code and capture the same values. That is settled
when a caller is typed, since until its factory returns, a function's captures may still change.
"""

import pickle
from collections.abc import Hashable
from types import CellType
from typing import Any

import numpy as np

_BY_VALUE = int, float, complex, str, np.generic, np.dtype

_eldest: dict[Hashable, Any] = {}  # which keeps alive whatever a key has the id of


def share_between_twins(dispatcher_class: Any) -> None:
    """numba compiles the function that a value's type names."""
    type_of = dispatcher_class._numba_type_.fget
    dispatcher_class._numba_type_ = property(lambda function: type_of(_eldest_twin(function)))


def _eldest_twin(function: Any) -> Any:
    if not hasattr(function, "eldest_twin"):
        function.eldest_twin = function  # for one that captures itself
        plain = function.py_func
        parts = plain.__code__, plain.__globals__, plain.__defaults__, plain.__closure__
        key = _key(parts, type(function))
        function.eldest_twin = _eldest.setdefault((key, repr(function.targetoptions)), function)
    return function.eldest_twin


def _key(value: Any, dispatcher_class: type) -> Hashable:
    if isinstance(value, dispatcher_class):
        return _eldest_twin(value)
    if isinstance(value, CellType) and value != CellType():  # which is an empty one
        return _key(value.cell_contents, dispatcher_class)
    if isinstance(value, tuple):
        return type(value), *(_key(member, dispatcher_class) for member in value)
    # Unlike `==`, a pickle tells 1 from True, and 0.0 from -0.0.
    return pickle.dumps(value) if isinstance(value, _BY_VALUE) else id(value)
