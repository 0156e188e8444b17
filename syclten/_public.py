"""What makes a family's function a public one."""

import functools
import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

from syclten._call.repeats import repeating
from syclten._dask.entry import call_on_chunks, holds_dask

F = TypeVar("F", bound=Callable[..., Any])


def public(function: F) -> F:
    """It then takes Dask arrays as its `Operand`s, and repeats an earlier call by a short way."""

    def on_any_arrays(*args: Any, **kwargs: Any) -> Any:
        if "dask.array" in sys.modules and any(map(holds_dask, (*args, *kwargs.values()))):
            return call_on_chunks(function, args, kwargs)
        return function(*args, **kwargs)

    entrance = functools.wraps(function)(repeating(on_any_arrays))
    entrance.__module__ = function.__module__.partition("._")[0]  # where pickle finds it
    return cast(F, entrance)
