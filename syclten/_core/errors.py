"""Failures of the machinery. Bad arguments raise NumPy's own exception types instead."""

import linecache
import re


class CompileError(RuntimeError):
    """A kernel could not be compiled."""

    def __str__(self) -> str:
        # The line is quoted here and not by the compiler, which cannot see a notebook's cells.
        message = super().__str__()
        place = re.search(r'File "(.*)", line (\d+):$', message)
        line = linecache.getline(place[1], int(place[2])).strip() if place else ""
        return f"{message}\n    {line}" if line else message


class DeviceError(RuntimeError):
    """No device can run the call."""
