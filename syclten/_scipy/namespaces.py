"""How a module with SciPy's spellings finds its functions, and refuses the names that it lacks."""

import importlib
import opcode
import sys
from collections.abc import Callable, Sequence
from typing import Any

from syclten._core.forks import importing


def finder(package: str, offered: Sequence[str], parts: str) -> Callable[[str], Any]:
    """Its `__getattr__`, which imports the `parts` in turn, but only as far as a name needs."""

    def find(name: str) -> Any:
        if name in offered:
            with importing:
                for part in parts.split():
                    found = getattr(importlib.import_module(f"{package}._{part}"), name, None)
                    # A part may import something else by the same name.
                    if getattr(found, "__module__", "").startswith(package):
                        setattr(sys.modules[package], name, found)
                        return found
        if name.startswith("_"):
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        message = (
            f"{package} has no {name!r}. Of scipy.{package.rpartition('.')[2]} it offers only "
            f"{', '.join(sorted(offered))}"
        )
        # A from-import would replace an AttributeError with an ImportError that gives no reason.
        asker = sys._getframe().f_back
        if asker and asker.f_code.co_code[asker.f_lasti] == opcode.opmap["IMPORT_FROM"]:
            raise ImportError(message, name=package)
        raise AttributeError(message)

    return find
