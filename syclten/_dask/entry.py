"""The one entrance for Dask arrays. It imports Dask only once it has met one."""

import inspect
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from syclten._call.call import Deferred
from syclten._call.operands import Operand
from syclten._core.buffers import Array
from syclten._core.forks import importing


def holds_dask(argument: Any) -> bool:
    """Whether it is a Dask array, or a tuple with one."""
    chunked = getattr(sys.modules.get("dask.array"), "Array", None)  # unless imported, it has none
    members = argument if type(argument) is tuple else [argument]
    return chunked is not None and any(isinstance(member, chunked) for member in members)


def as_operand(array: Array) -> Array:
    """What `begin` takes for an array of any kind."""
    if not holds_dask(array):
        return array
    with importing:
        from syclten._dask.calls import Chunked
    return Chunked(array)


def is_chunked(operand: Any) -> bool:
    return holds_dask(getattr(operand, "array", None))


def call_on_chunks(function: Callable[..., Array], args: Any, kwargs: Any) -> Array:
    with importing:
        from syclten._dask.calls import Chunked, no_output
    signature = inspect.signature(function)
    bound = signature.bind(*args, **kwargs)
    for name, argument in bound.arguments.items():
        members = argument if type(argument) is tuple else [argument]
        if name in ("out", "output", "distances", "indices") and any(
            hasattr(x, "flags") or holds_dask(x) for x in members
        ):
            if not isinstance(argument, np.dtype | type):
                raise no_output(name)
        elif any(isinstance(member, Deferred) for member in members):
            raise TypeError(
                "a Dask array and a LazyTensor cannot be mixed; "
                "call eval(), or build the expression for each chunk in map_blocks"
            )
        elif holds_dask(argument):
            if signature.parameters[name].annotation is not Operand:
                raise TypeError(f"{name} cannot be a Dask array; call its compute() first")
            wrapped = tuple(Chunked(x) if holds_dask(x) else x for x in members)
            bound.arguments[name] = wrapped if type(argument) is tuple else wrapped[0]
    return function(*bound.args, **bound.kwargs)
