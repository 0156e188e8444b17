"""python -m benchmarks.tune [PATTERN]: rank candidate schedules on an NVIDIA GPU.

Put the winners in the tables of each family's `tuning.py`.
"""

import argparse
import contextlib
import os
import re
import statistics
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

from benchmarks import machines, searches
from benchmarks.timing import check, sample
from syclten._arrays.placement import place
from syclten._call import launching, repeats
from syclten._compiler.process import Compiler


@contextlib.contextmanager
def using(search, candidate):
    launching.load.cache_clear()
    repeats.replays.clear()
    with mock.patch.object(search.module, search.table, search.as_table(candidate)):
        yield


def compile_all(machine, search, entries):
    """Fill the cache on all cores, since compiling takes far longer than timing."""
    engine, launches = place({"array": machine.random(1)}).engine, {}

    def collect(launch):
        launches[launch.spec] = launch
        return lambda *arguments: None

    with mock.patch.object(engine, "load", collect):
        for candidate in search.candidates:
            with using(search, candidate):
                for entry in entries:
                    entry.run()

    def compile_some(some):
        model = engine.compiler
        compiler = Compiler(model.dialect, model.target, model.toolchain, model.why_absent)
        for launch in some:
            compiler.binary(launch)
        compiler.stop()

    cores, every = len(os.sched_getaffinity(0)), list(launches.values())
    with ThreadPoolExecutor(cores) as pool:
        list(pool.map(compile_some, (every[i::cores] for i in range(cores))))


def rank(machine, search, shown):
    entries = {name: make() for name, make in search.problems.items()}
    compile_all(machine, search, entries.values())
    times = {}
    for candidate in search.candidates:
        with using(search, candidate):
            times[candidate] = []
            for name, entry in entries.items():
                check(machine, f"{name} under {candidate}", entry)
                times[candidate].append(min(sample(machine, entry.run) for _ in range(2)))
    print(f"\n{search.title}, in ms: {', '.join(entries)}")
    for candidate in sorted(times, key=lambda c: statistics.geometric_mean(times[c]))[:shown]:
        print(*(f"{1e3 * time:6.3f}" for time in times[candidate]), search.label(candidate))


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.tune", description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="run only the searches that match")
    parser.add_argument("--show", type=int, default=8, help="how many of the best to print")
    options = parser.parse_args()
    machine = machines.Cuda()
    print(machine.describe())
    for search in searches.every(machine):
        if re.search(options.pattern, search.title):
            rank(machine, search, options.show)


if __name__ == "__main__":
    main()
