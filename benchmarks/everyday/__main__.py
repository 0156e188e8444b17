"""python -m benchmarks.everyday [PATTERN]: sweep dtypes, sizes and windows, to show any cliff."""

import argparse
import re
from collections import defaultdict

import numpy as np

from benchmarks import machines
from benchmarks.everyday.calls import points
from benchmarks.tables import AgainstPeers, Row


class Sweep(AgainstPeers):
    def __init__(self, machine):
        super().__init__(machine)
        self.speed_ups = []

    def cells(self, row):
        cells = super().cells(row)
        self.speed_ups.append(max(0.005, float(cells[2].removesuffix("×"))))
        return cells


def plot(points, speed_ups, path):
    import matplotlib.pyplot as plt

    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "syclten"})
    curves = defaultdict(lambda: defaultdict(dict))
    for point, speed_up in zip(points, speed_ups, strict=True):
        curves[point.panel][point.series][str(point.value)] = speed_up
    rows = -(-len(curves) // 3)
    figure, panels = plt.subplots(
        rows, 3, figsize=(13, 3.4 * rows), sharey=True, squeeze=False, layout="constrained"
    )
    for panel, (title, series) in zip(panels.flat, curves.items(), strict=False):
        for name, values in series.items():
            panel.semilogy(list(values), list(values.values()), marker="o", label=name)
        panel.axhline(1, color="black", linewidth=0.8)
        panel.tick_params("x", labelsize="x-small")
        panel.set_title(title.rstrip(","))
        panel.legend(frameon=False, fontsize="small")
    figure.supylabel("Speed-up over the fastest peer")
    figure.savefig(path, bbox_inches="tight")


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.everyday", description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="run only the rows that match")
    parser.add_argument("--device", choices=["cpu", "cuda"], help="by default, cuda if present")
    parser.add_argument("--plot", metavar="FILE", help="also draw the speed-ups")
    options = parser.parse_args()
    machine = machines.choose(options.device)
    titled = {f"{point.panel} {point.value}, {point.series}": point for point in points(machine)}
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
