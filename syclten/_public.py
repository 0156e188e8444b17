"""What makes a family's function a public one."""

import functools
import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

from syclten._arrays.foreign import Loan, foreign_among
from syclten._call.repeats import repeated
from syclten._dask.entry import call_on_chunks, holds_dask

F = TypeVar("F", bound=Callable[..., Any])


def public(function: F) -> F:
    """It then takes Dask's and others' arrays too, and repeats an earlier call by a short way."""

    @functools.wraps(function)
    def entrance(*args: Any, **kwargs: Any) -> Any:
        values = (*args, *kwargs.values())

        def long_way() -> Any:
            if foreign := foreign_among(values):
                return Loan(foreign).run(entrance, _names(function, len(args)), args, kwargs)
            if "dask.array" in sys.modules and any(map(holds_dask, values)):
                return call_on_chunks(function, args, kwargs)
            return function(*args, **kwargs)

        return repeated((function, *kwargs), values, long_way)

    return _in_public_module(cast(F, entrance))


def exported(function: F) -> F:
    """For one that makes several calls or none, and so sees to Dask's arrays itself."""

    @functools.wraps(function)
    def entrance(*args: Any, **kwargs: Any) -> Any:
        if foreign := foreign_among((*args, *kwargs.values())):
            return Loan(foreign).run(function, _names(function, len(args)), args, kwargs)
        return function(*args, **kwargs)

    return _in_public_module(cast(F, entrance))


def _names(function: Callable[..., Any], count: int) -> list[str]:
    """Of so many arguments that are given by position."""
    code = function.__code__
    return [*code.co_varnames[: code.co_argcount], *["an operand"] * count][:count]


def _in_public_module(function: F) -> F:
    function.__module__ = function.__module__.partition("._")[0]  # where pickle finds it
    return function
