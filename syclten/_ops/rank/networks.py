"""Selection networks for windows that lie one below the other.

Each row is sorted once. What some neighbouring windows have in common is merged once, and cut down
to the values that may yet be the result. Then each half of those windows goes on from there (Adams,
"Fast median filters using separable sorting networks", 2021).
"""

import functools
import itertools
from collections.abc import Sequence
from typing import Literal, NamedTuple

Tap = tuple[int, int, int]
"""Along z, y and x."""


class Pick(NamedTuple):
    """The lesser or the greater of two values, by their numbers."""

    which: Literal["lesser", "greater"]
    a: int
    b: int


class Network(NamedTuple):
    values: dict[int, Tap | Pick]
    """By their numbers, each after those that it needs."""
    results: list[int]


@functools.lru_cache(maxsize=64)
def selection_network(taps: tuple[Tap, ...], rank: int, rows: int) -> Network:
    """It selects this rank from the window, from the same one row down, and so on."""
    windows = [frozenset((z, y + row, x) for z, y, x in taps) for row in range(rows)]
    builder = _Builder()
    results = builder.select(windows, frozenset(), [], rank)
    values, needed = list(builder.numbers), set(results)
    for number in reversed(range(len(values))):
        if number in needed and isinstance(value := values[number], Pick):
            needed |= {value.a, value.b}
    return Network({number: values[number] for number in sorted(needed)}, results)


class _Builder:
    """Works on the values' numbers. What is asked for twice gets the same number."""

    def __init__(self) -> None:
        self.numbers: dict[Tap | Pick, int] = {}

    def select(
        self, windows: Sequence[frozenset[Tap]], seen: frozenset[Tap], kept: list[int], rank: int
    ) -> list[int]:
        """`kept` are the sorted candidates among the `seen` taps, and `rank` counts from those."""
        common = frozenset.intersection(*windows)
        new = sorted(common - seen, key=lambda tap: (tap[1], tap))
        by_row = [list(row) for _, row in itertools.groupby(new, lambda tap: tap[1])]
        kept = self._merged(kept, self._all_merged([self._sorted(row) for row in by_row]))
        too_low = max(0, rank - len(windows[0] - common))
        kept, rank, half = kept[too_low : rank + 1], rank - too_low, len(windows) // 2
        if not half:
            return kept
        halves = windows[:half], windows[half:]
        return [result for some in halves for result in self.select(some, common, kept, rank)]

    def _number(self, value: Tap | Pick) -> int:
        return self.numbers.setdefault(value, len(self.numbers))

    def _sorted(self, taps: list[Tap]) -> list[int]:
        return self._all_merged([[self._number(tap)] for tap in taps])

    def _all_merged(self, runs: list[list[int]]) -> list[int]:
        if len(runs) < 2:
            return runs[0] if runs else []
        half = len(runs) // 2
        return self._merged(self._all_merged(runs[:half]), self._all_merged(runs[half:]))

    def _merged(self, a: list[int], b: list[int]) -> list[int]:
        """Batcher's odd-even merge."""
        if not a or not b:
            return a + b
        if len(a) == len(b) == 1:
            return self._exchanged(a[0], b[0])
        (first, *evens), odds = self._merged(a[::2], b[::2]), self._merged(a[1::2], b[1::2])
        pairs = list(map(self._exchanged, odds, evens))
        return [first, *itertools.chain(*pairs), *odds[len(pairs) :], *evens[len(pairs) :]]

    def _exchanged(self, a: int, b: int) -> list[int]:
        return [self._number(Pick("lesser", a, b)), self._number(Pick("greater", a, b))]
