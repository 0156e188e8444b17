"""What a module with SciPy's spellings says when it is asked for a name that it lacks."""

import opcode
import sys
from collections.abc import Sequence
from typing import NoReturn


def missing(module: str, name: str, offered: Sequence[str]) -> NoReturn:
    """To be called straight from the `__getattr__` of `module`, such as "syclten.signal"."""
    if name.startswith("_"):
        raise AttributeError(f"module {module!r} has no attribute {name!r}")
    message = (
        f"{module} has no {name!r}. Of scipy.{module.rpartition('.')[2]} it offers only "
        f"{', '.join(sorted(offered))}"
    )
    # A from-import would replace an AttributeError with an ImportError that gives no reason.
    asker = sys._getframe(1).f_back
    if asker and asker.f_code.co_code[asker.f_lasti] == opcode.opmap["IMPORT_FROM"]:
        raise ImportError(message, name=module)
    raise AttributeError(message)
