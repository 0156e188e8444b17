"""`accelerate`."""

import functools
import importlib
import threading
from collections import Counter, defaultdict
from typing import Any

from syclten import ndimage, signal
from syclten._accelerate import rules
from syclten._accelerate.dispatch import Function, Record, stand_in
from syclten._accelerate.patching import swap
from syclten._core.forks import importing

_records: list[Record] = []  # one for each session that is on


@functools.cache
def _pairs() -> list[tuple[Function, Function]]:
    """Each of SciPy's functions, and its stand-in."""
    pairs = []
    for ours in (ndimage, signal):
        module = ours.__name__.rpartition(".")[2]
        theirs = vars(importlib.import_module(f"scipy.{module}"))
        for name in sorted(set(ours.__all__) & set(theirs) - rules.LEFT_ALONE):
            own = stand_in(f"{module}.{name}", theirs[name], getattr(ours, name), _records)
            pairs.append((theirs[name], own))
    return pairs


class Session:
    """It is on from its making until `stop`, or the end of its `with` block."""

    def __init__(self) -> None:
        self._tallies: dict[tuple[str, str | None, int], list[float]] = defaultdict(lambda: [0, 0])
        with importing:
            swap({id(theirs): own for theirs, own in _pairs()})
            _records.append(self._record)

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *error: Any) -> None:
        self.stop()

    def stop(self) -> None:
        """Once no session is on, every module has SciPy's own functions again."""
        with importing:
            if self._record in _records:
                _records.remove(self._record)
            if not _records:
                swap({id(own): theirs for theirs, own in _pairs()})

    def report(self) -> str:
        """For each function: the calls served, those passed on and why, and the seconds."""
        calls: dict[str, Counter[str | None]] = defaultdict(Counter)
        seconds: dict[tuple[str, bool], float] = defaultdict(float)
        for (name, cause, _), (count, spent) in self._tallies.copy().items():
            calls[name][cause] += int(count)
            seconds[name, cause is None] += spent
        if not calls:
            return "None of SciPy's functions that syclten has was called."
        width = max(map(len, calls))
        lines = [f"{'Function':{width}}  Served  Seconds  Passed on  Seconds  Why"]
        for name in sorted(calls, key=lambda name: -seconds[name, True] - seconds[name, False]):
            served, causes = calls[name].pop(None, 0), calls[name]
            why = "; ".join(f"{cause} ({count})" for cause, count in causes.most_common())
            lines.append(
                f"{name:{width}}  {served:6}  {seconds[name, True]:7.3f}  {causes.total():9}  "
                f"{seconds[name, False]:7.3f}  {why}".rstrip()
            )
        return "\n".join(lines)

    def _record(self, name: str, cause: str | None, seconds: float) -> None:
        tally = self._tallies[name, cause, threading.get_ident()]  # each thread's own needs no lock
        tally[0] += 1
        tally[1] += seconds


def accelerate() -> Session:
    """Serve the calls that any code makes to `scipy.ndimage` and `scipy.signal`.

    A call goes on to SciPy if we do not support it, or if it is too small to gain. It holds for all
    threads, and sessions may nest.

    Returns
    -------
    session
        A context manager, with ``stop()`` and ``report()``.

    Examples
    --------
    >>> import scipy.ndimage
    >>> with syclten.accelerate() as session:
    ...     smooth = scipy.ndimage.gaussian_filter(np.ones((500, 500)), 2)
    >>> session.report().split()[7:9]
    ['ndimage.gaussian_filter', '1']
    """
    return Session()


accelerate.__module__ = "syclten"
