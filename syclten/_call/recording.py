"""Notes what a public function does, so that the same call can later skip straight to it."""

import sys
import threading
import warnings
from collections.abc import Sequence
from typing import NamedTuple

from syclten._arrays.protocol import Placement
from syclten._call.launching import Loaded
from syclten._call.stages import Staged, Stages
from syclten._core.buffers import Array, Buffer


class Trace(NamedTuple):
    """An eager call that ran one plan, straight into its results."""

    placement: Placement
    loaded: Loaded
    inputs: Sequence[Buffer]
    outputs: Sequence[Buffer]
    results: tuple[Array, ...]
    inspected: Sequence[int]
    """The inputs whose values had a say in the plan."""
    may_overwrite: bool


class StagedTrace(NamedTuple):
    """One that ran in stages, from arrays on a device into a new one."""

    operation: Staged
    stages: Stages
    result: Array


class _Notes(threading.local):
    traces: list[Trace | StagedTrace | None] | None = None
    """Of the public function at work. None among them stands for what no replay could do."""
    is_strict = False
    """Whether a warning is raised, so that SciPy can take the call over and give its own."""


notes = _Notes()


def note(trace: Trace | StagedTrace | None) -> None:
    if notes.traces is not None:
        notes.traces.append(trace)


def unrepeatable() -> None:
    """For a function that does more than its launches, such as looking at a device's values."""
    note(None)


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Warn at the user's own line, however deep in this package the cause was found."""
    if notes.is_strict:
        raise category(message)
    unrepeatable()
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] == "syclten":
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)
