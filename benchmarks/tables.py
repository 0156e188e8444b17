"""The kinds of table that the benchmark prints, in Markdown."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

from benchmarks.timing import Entry, check, medians


class Row(NamedTuple):
    title: str
    prepare: Callable[..., Any]
    """Allocates the data, so that only one row's is alive at a time."""


class Contest(NamedTuple):
    ours: Entry
    peers: dict[str, Entry]
    bytes_moved: int
    multiply_adds: int = 0


def figure(value):
    return f"{value:.0f}" if value >= 100 else f"{value:#.3g}"


def ranking(times):
    return ", ".join(f"{name} {figure(1e3 * times[name])}" for name in sorted(times, key=times.get))


class Table:
    header: tuple[str, ...]
    repeated: tuple[str, ...] = ()
    """Our entries, which a CPU also times on dpnp arrays. They fill a last column."""

    def __init__(self, machine):
        self.machine = machine
        self.repeated = self.repeated if machine.opencl else ()

    def print(self, rows):
        header = [*self.header, *["Through OpenCL, ms"] * bool(self.repeated)]
        if rows:
            print(f"\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
        for row in rows:
            print(f"| {' | '.join([row.title, *self.cells(row)])} |", flush=True)

    def race(self, entries, peers=(), **unchecked):
        """The times, and the cell for OpenCL if there is one."""
        twins = {
            f"{name} on OpenCL": self.machine.opencl.twin(entries[name]) for name in self.repeated
        }
        for name, entry in (entries | twins).items():
            check(self.machine, name, entry)
        runs = {name: entry.run for name, entry in (entries | twins).items()}
        times = medians(self.machine, runs | unchecked, peers)
        through_opencl = ", ".join(figure(1e3 * times.pop(name)) for name in twins)
        return times, [through_opencl] * bool(twins)


class AgainstPeers(Table):
    header = ("Work", "syclten, ms", "Peers, ms", "Speed-up", "Time over the limit")
    repeated = ("syclten",)

    @functools.cached_property
    def multiply_add_seconds(self):
        run, count = self.machine.multiplier()
        run()
        return medians(self.machine, {"product": run})["product"] / count

    def cells(self, row):
        contest = row.prepare()
        copy = self.machine.copier(contest.bytes_moved // 2)
        times, opencl = self.race(
            {"syclten": contest.ours, **contest.peers}, contest.peers, copy=copy
        )
        ours, limits = times.pop("syclten"), {"copy": times.pop("copy")}
        limits["matrix product"] = contest.multiply_adds * self.multiply_add_seconds
        limit = max(limits, key=limits.get)
        return [
            figure(1e3 * ours),
            ranking(times),
            f"{min(times.values()) / ours:.2f}×",
            f"{ours / limits[limit]:.2f}× {limit}",
            *opencl,
        ]


class AgainstPlain(Table):
    header = ("Variant", "Variant, ms", "Plain, ms", "Ratio")
    repeated = ("variant",)

    def cells(self, row):
        times, opencl = self.race(dict(zip(("variant", "plain"), row.prepare(), strict=True)))
        ratio = times["variant"] / times["plain"]
        return [*(figure(1e3 * time) for time in times.values()), f"{ratio:.2f}×", *opencl]


class AgainstLibrary(Table):
    header = ("Product", "`auto`, ms", "`tiled`, ms", "Library, ms", "`auto` over the better")
    repeated = ("auto", "tiled")

    def cells(self, row):
        times, opencl = self.race(row.prepare())
        auto, *others = times.values()
        ratio = auto / min(others)
        return [*(figure(1e3 * time) for time in times.values()), f"{ratio:.2f}×", *opencl]


class Overheads(Table):
    """A row gives a value and its unit, for a machine."""

    def __init__(self, machine):
        super().__init__(machine)
        self.machines = [machine, *filter(None, [machine.opencl])]
        self.header = ("Cost", *(machine.runtime for machine in self.machines))

    def cells(self, row):
        return [f"{figure(value)} {unit}" for value, unit in map(row.prepare, self.machines)]
