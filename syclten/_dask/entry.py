"""Notices Dask arrays among a call's arguments, and imports Dask only then."""

import functools
import sys
from collections.abc import Callable
from typing import Any, ParamSpec

from syclten._call.call import Call
from syclten._core.buffers import Array
from syclten._ops.correlate.fourier import stages as fourier

P = ParamSpec("P")


def accepts_dask(function: Callable[P, Array]) -> Callable[P, Array]:
    """The function as `syclten` offers it."""

    @functools.wraps(function)
    def public(*args: P.args, **kwargs: P.kwargs) -> Array:
        if "dask.array" in sys.modules:
            chunked = _array_type()
            for argument in args + tuple(kwargs.values()) if kwargs else args:
                if isinstance(argument, chunked):
                    from syclten._dask.calls import call_on_chunks

                    return call_on_chunks(function, args, kwargs)
        return function(*args, **kwargs)

    public.__module__ = "syclten"  # where pickle finds it
    return public


def deferred(operand: Any) -> Any:
    """A Dask array as an operand that takes over calls on it. Anything else stays as it is."""
    if isinstance(operand, _array_type()):
        from syclten._dask.calls import Chunked

        return Chunked(operand)
    return operand


def convolve_by(method: str, call: Call, work: fourier.Convolution) -> Array:
    """On Dask arrays, the method is left for each block to apply."""
    on_chunks = getattr(call, "convolve", None)
    return on_chunks(method, work) if on_chunks else fourier.convolve_by(method, call, work)


def _array_type() -> Any:
    # If Dask has not been imported, no argument can be its array.
    return getattr(sys.modules.get("dask.array"), "Array", ())
