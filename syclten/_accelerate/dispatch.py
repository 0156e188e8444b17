"""What stands in for one of SciPy's functions, and sends each call to ours or to that."""

import functools
import inspect
from collections.abc import Callable
from time import perf_counter
from typing import Any

import numpy as np

from syclten._accelerate import rules
from syclten._accelerate.orders import in_scipys_order
from syclten._call.recording import notes

Function = Callable[..., Any]
Record = Callable[[str, str | None, float], None]
"""Takes a call's name, why it was passed on if it was, and its seconds."""


def stand_in(name: str, theirs: Function, ours: Function, records: list[Record]) -> Function:
    """While there are no `records`, it is just SciPy's."""
    module, short = name.split(".")
    parameters = list(inspect.signature(ours).parameters)
    bulk, fewest = rules.bulk_parameter(parameters), rules.FEWEST_OF.get(short, rules.FEWEST)
    position, before, after = (
        parameters.index(bulk),
        rules.rules_of(module, short),
        rules.AFTER.get(name),
    )
    known = set(inspect.signature(theirs).parameters)

    def serve(args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[str | None, Any]:
        """Why not, or else the result. Our errors come before anything is written."""
        given = dict(zip(parameters, args, strict=False)) | kwargs
        notes.is_strict = True
        try:
            if not known.issuperset(given):
                return "SciPy lacks a keyword", None
            if cause := next(filter(None, (rule(given) for rule in before)), None):
                return cause, None
            result = in_scipys_order(name, given, ours(*args, **kwargs))
        except Exception as error:
            return f"{type(error).__name__}: {str(error).partition(chr(10))[0][:80]}", None
        finally:
            notes.is_strict = False
        return after and after(result), result

    @functools.wraps(theirs)
    def accelerated(*args: Any, **kwargs: Any) -> Any:
        if not records:
            return theirs(*args, **kwargs)
        began, x = perf_counter(), args[position] if len(args) > position else kwargs.get(bulk)
        cause: str | None
        if type(x) is not np.ndarray:
            cause = f"a {type(x).__name__}"
        elif x.size < fewest:
            cause = "too small to gain"
        else:
            cause, result = serve(args, kwargs)
        try:
            return theirs(*args, **kwargs) if cause else result
        finally:
            for record in records[:]:
                record(name, cause, perf_counter() - began)

    accelerated.__module__ = f"scipy.{module}"  # where pickle finds it, or else SciPy's own
    return accelerated
