"""Finds a function of the compiler's process by its name, which a spec can hold."""

import importlib
from collections.abc import Callable
from typing import Any


def factory(name: str) -> Callable[..., Any]:
    """By its dotted name within `syclten._ops`."""
    module, _, function = name.rpartition(".")
    return getattr(importlib.import_module(f"syclten._ops.{module}"), function)
