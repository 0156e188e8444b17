"""Every way of running a window, or a cascade of them, states its cost. The cheapest runs."""

from collections.abc import Iterable
from typing import NamedTuple

from syclten._core.launches import Launch


class Candidate(NamedTuple):
    cycles: float
    launches: tuple[Launch, ...]

    def then(self, other: "Candidate") -> "Candidate":
        return Candidate(self.cycles + other.cycles, self.launches + other.launches)


NOTHING = Candidate(0, ())


def cheapest(candidates: Iterable[Candidate]) -> Candidate:
    """Of equals, the first."""
    return min(candidates, key=lambda candidate: candidate.cycles)
