"""The kinds of table that the benchmark prints, in Markdown."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

from benchmarks.timing import Entry, check, medians


class Row(NamedTuple):
    title: str
    target: Any
    prepare: Callable[[], Any]
    """Allocates the data, so that only one row's is alive at a time."""


class Contest(NamedTuple):
    ours: Entry
    peers: dict[str, Entry]
    bytes_moved: int
    multiply_adds: int = 0


def figure(value):
    return f"{value:.0f}" if value >= 100 else f"{value:#.3g}"


def verdict(text, met):
    return text if met else f"{text} **missed**"


class Table:
    header: tuple[str, ...]

    def __init__(self, machine):
        self.machine = machine

    def print(self, rows):
        if rows:
            print(f"\n| {' | '.join(self.header)} |\n{'|---' * len(self.header)}|")
        for row in rows:
            print(f"| {' | '.join([row.title, *self.cells(row)])} |", flush=True)

    def race(self, entries, **unchecked):
        for name, entry in entries.items():
            check(self.machine, name, entry)
        runs = {name: entry.run for name, entry in entries.items()}
        return medians(self.machine, runs | unchecked)


class AgainstPeers(Table):
    header = ("Work", "syclten, ms", "Peers, ms", "Speed-up", "Target", "Time over the limit")

    @functools.cached_property
    def multiply_add_seconds(self):
        run, count = self.machine.multiplier()
        return medians(self.machine, {"product": run})["product"] / count

    def cells(self, row):
        contest = row.prepare()
        copy = self.machine.copier(contest.bytes_moved // 2)
        times = self.race({"syclten": contest.ours, **contest.peers}, copy=copy)
        ours, limits = times.pop("syclten"), {"copy": times.pop("copy")}
        limits["matrix product"] = contest.multiply_adds * self.multiply_add_seconds
        limit, ranked = max(limits, key=limits.get), sorted(times, key=times.get)
        speed_up = times[ranked[0]] / ours
        return [
            figure(1e3 * ours),
            ", ".join(f"{name} {figure(1e3 * times[name])}" for name in ranked),
            f"{speed_up:.2f}×",
            verdict(f"{row.target}×", speed_up >= row.target),
            f"{ours / limits[limit]:.2f}× {limit}",
        ]


class AgainstPlain(Table):
    header = ("Variant", "Variant, ms", "Plain, ms", "Ratio", "At most")

    def cells(self, row):
        variant, plain = row.prepare()
        times = self.race({"variant": variant, "plain": plain})
        ratio = times["variant"] / times["plain"]
        target = verdict(f"{row.target}×", ratio <= row.target)
        return [*(figure(1e3 * time) for time in times.values()), f"{ratio:.2f}×", target]


class AgainstLibrary(Table):
    header = (
        "Product",
        "`auto`, ms",
        "`tiled`, ms",
        "Library, ms",
        "`auto` over the better",
        "At most",
    )

    def cells(self, row):
        auto, *others = self.race(row.prepare()).values()
        ratio = auto / min(others)
        target = verdict(f"{row.target}×", ratio <= row.target)
        return [*(figure(1e3 * time) for time in (auto, *others)), f"{ratio:.2f}×", target]


class Overheads(Table):
    header = ("Cost", "Measured", "At most")

    def cells(self, row):
        value, (most, unit) = row.prepare(), row.target
        return [f"{figure(value)} {unit}", verdict(f"{most} {unit}", value <= most)]
