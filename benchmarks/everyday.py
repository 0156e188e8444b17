"""python -m benchmarks.everyday [PATTERN]: sweep dtypes, sizes and windows, to show any cliff."""

import argparse
import re
from collections import defaultdict
from functools import partial
from typing import Any, NamedTuple

import numpy as np

import syclten
from benchmarks import filters, machines
from benchmarks.machines import optional
from benchmarks.tables import AgainstPeers, Contest, Row
from benchmarks.timing import Entry

SIDE = {"cpu": 3000, "gpu": 6000}
DTYPES = "uint8", "uint16", "float32", "float64"


class Point(NamedTuple):
    panel: str
    """The operation, and the quantity that is swept."""
    series: str
    value: Any
    prepare: Any


def filtering(machine, name, shape, dtype, **options):
    x = filters.image(machine, shape, dtype)
    # A wide filter leaves so little contrast that a peer's own rounding counts for more.
    return filters.contest(machine, name, x, options, integer_tolerance=0.05)


def windows(machine):
    n = SIDE[machine.kind]
    for name, key, values in [
        ("gaussian_filter", "sigma", (1, 3, 10, 40)),
        ("uniform_filter", "size", (5, 15, 51, 151)),
        ("maximum_filter", "size", (5, 15, 51, 151)),
    ]:
        for value in values:
            case = partial(filtering, machine, name, **{key: value})
            for dtype in DTYPES:
                yield Point(f"{name}, {key}", dtype, value, partial(case, (n, n), dtype))
            colours = partial(case, (n, n // 3, 3), "float32", axes=(0, 1))
            yield Point(f"{name}, {key}", "RGB", value, colours)


def lines(machine):
    length = SIDE[machine.kind] ** 2 // 4
    for name in ("uniform_filter1d", "maximum_filter1d"):
        for size in (251, 2501, 25_001, 100_001):
            case = partial(filtering, machine, name, (length,), "float32", size=size)
            yield Point("A long line, size", name, size, case)


def along(machine, name, shape, dtype, axis=None):
    x, xp = filters.image(machine, shape, dtype), machine.xp
    expected = getattr(x.astype("f8"), name)(axis)
    runs = {"NumPy" if xp is np else "CuPy": partial(getattr(xp, name), x, axis)}
    torch = optional("torch") if xp is np else machine.torch
    if torch and (name != "mean" or x.dtype.kind == "f") and dtype != "uint16":
        function = getattr(torch, "amax" if name == "max" else name)
        runs["PyTorch"] = partial(function, torch.from_dlpack(x), () if axis is None else axis)
    peers = {peer: Entry(run, expected, 1e-2) for peer, run in runs.items()}
    ours = Entry(partial(getattr(syclten, name), x, axis), expected, 1e-5)
    return Contest(ours, peers, x.nbytes + expected.size * x.itemsize)


def small_arrays(machine):
    for side in (64, 256, 720):
        case = partial(filtering, machine, "gaussian_filter", (side, side), "float32", sigma=1)
        yield Point("Small arrays, side", "gaussian_filter", side, case)
        for name, axis in [("cumsum", 1), ("sum", None)]:
            case = partial(along, machine, name, (side, side), "float32", axis)
            yield Point("Small arrays, side", name, side, case)


def reductions(machine):
    n = SIDE[machine.kind]
    for dtype in DTYPES:
        for name in ("sum", "max"):
            yield Point("Reductions,", name, dtype, partial(along, machine, name, (n, n), dtype))
        for series, axis in [("mean of channels", 2), ("mean of pixels", (0, 1))]:
            case = partial(along, machine, "mean", (n, n // 3, 3), dtype, axis)
            yield Point("Reductions,", series, dtype, case)


class Sweep(AgainstPeers):
    def __init__(self, machine):
        super().__init__(machine)
        self.speed_ups = []

    def cells(self, row):
        cells = super().cells(row)
        self.speed_ups.append(float(cells[2].removesuffix("×")))
        return cells


def plot(points, speed_ups, path):
    import matplotlib.pyplot as plt

    curves = defaultdict(lambda: defaultdict(dict))
    for point, speed_up in zip(points, speed_ups, strict=True):
        curves[point.panel][point.series][str(point.value)] = speed_up
    figure, panels = plt.subplots(
        ncols=len(curves), figsize=(3.2 * len(curves), 3.2), sharey=True, squeeze=False
    )
    for panel, (title, series) in zip(panels[0], curves.items(), strict=True):
        for name, values in series.items():
            panel.semilogy(list(values), list(values.values()), marker="o", label=name)
        panel.axhline(1, color="black", linewidth=0.8)
        panel.set_title(title.rstrip(","))
        panel.legend(frameon=False, fontsize="small")
    panels[0, 0].set_ylabel("Speed-up over the fastest peer")
    figure.savefig(path, bbox_inches="tight")


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.everyday", description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="run only the rows that match")
    parser.add_argument("--device", choices=["cpu", "cuda"], help="by default, cuda if present")
    parser.add_argument("--plot", metavar="FILE", help="also draw the speed-ups")
    options = parser.parse_args()
    machine = machines.choose(options.device)
    titled = {
        f"{point.panel} {point.value}, {point.series}": point
        for sweep in (windows, lines, small_arrays, reductions)
        for point in sweep(machine)
    }
    titled = {title: point for title, point in titled.items() if re.search(options.pattern, title)}
    if not titled:
        parser.error(f"no row matches {options.pattern!r}")
    print(machine.describe())
    table = Sweep(machine)
    table.print([Row(title, point.prepare) for title, point in titled.items()])
    losses, mean = sum(x < 1 for x in table.speed_ups), np.exp(np.log(table.speed_ups).mean())
    print(f"\nThe geometric mean is {mean:.2f}×, and {losses} of {len(titled)} rows lose.")
    if options.plot:
        plot(titled.values(), table.speed_ups, options.plot)


if __name__ == "__main__":
    main()
