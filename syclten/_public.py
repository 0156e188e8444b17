"""What makes a family's function a public one."""

import functools
import sys
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from syclten._dask.entry import call_on_chunks, holds_dask

P = ParamSpec("P")
R = TypeVar("R")


def public(function: Callable[P, R]) -> Callable[P, R]:
    """It then takes Dask arrays for the parameters that are marked `Operand`."""

    @functools.wraps(function)
    def entrance(*args: P.args, **kwargs: P.kwargs) -> R:
        if "dask.array" in sys.modules and any(map(holds_dask, (*args, *kwargs.values()))):
            return call_on_chunks(function, args, kwargs)
        return function(*args, **kwargs)

    entrance.__module__ = function.__module__.partition("._")[0]  # where pickle finds it
    return entrance
