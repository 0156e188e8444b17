"""Swaps functions wherever a loaded module holds them.

SciPy offers no hook for NumPy's arrays, and scikit-image's replaces only some of its own.
"""

import sys
import types
from collections.abc import Mapping
from typing import Any

PUBLIC = ("scipy.ndimage", "scipy.signal")


def swap(replacements: Mapping[int, Any]) -> None:
    """By the identity of what is there now. SciPy's other modules keep calling their own."""
    for name, module in list(sys.modules.items()):
        is_spared = name.partition(".")[0] in ("scipy", "syclten") and name not in PUBLIC
        if is_spared or not issubclass(type(module), types.ModuleType):
            continue
        names = object.__getattribute__(module, "__dict__")  # which wakes no lazy module
        for key, value in list(names.items()):
            if id(value) in replacements:
                names[key] = replacements[id(value)]
