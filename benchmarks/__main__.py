"""python -m benchmarks [PATTERN]: print the tables of docs/performance.md."""

import argparse
import re
import sys

from benchmarks import (
    convolution,
    filters,
    fourier,
    fusion,
    machines,
    morphology,
    overheads,
    own_kernels,
    patches,
    positions_and_spreads,
    products,
    recordings,
    regions,
    resampling,
    scans,
    tables,
)


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="run only the rows that match")
    parser.add_argument("--device", choices=["cpu", "cuda"], help="by default, cuda if present")
    options = parser.parse_args()
    machine = machines.choose(options.device)
    print(machine.describe())
    sections = {
        tables.AgainstPeers: [
            convolution.against_peers,
            filters.against_peers,
            morphology.against_peers,
            resampling.against_peers,
            regions.against_peers,
            recordings.against_peers,
            scans.against_peers,
            positions_and_spreads.against_peers,
            products.against_peers,
            own_kernels.against_peers,
            patches.against_peers,
            fusion.against_peers,
        ],
        tables.AgainstLibrary: [products.against_library],
        fourier.AgainstMethods: [fourier.against_methods],
        tables.AgainstPlain: [
            convolution.variants,
            filters.variants,
            resampling.variants,
            regions.variants,
            recordings.variants,
            scans.variants,
            products.variants,
            fusion.variants,
        ],
        tables.Overheads: [overheads.rows],
    }
    for table, sources in sections.items():
        rows = [row for source in sources for row in source(machine)]
        table(machine).print([row for row in rows if re.search(options.pattern, row.title)])


if __name__ == "__main__":
    sys.exit(main())
