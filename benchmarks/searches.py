"""The candidates that `benchmarks.tune` tries, on sizes other than the benchmark's."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any, NamedTuple

from benchmarks import convolution, filters, fusion, patches, products, scans
from syclten._ops.contract import tuning as contraction
from syclten._ops.contract.specs import Blocking
from syclten._ops.copy import tuning as copying
from syclten._ops.copy.specs import Moves
from syclten._ops.lines import tuning as lines
from syclten._ops.lines.specs import Sweep
from syclten._ops.window import tuning as window
from syclten._ops.window.specs import Tiling


class Search(NamedTuple):
    title: str
    module: Any
    table: str
    candidates: list
    problems: dict[str, Callable]
    label: Callable = repr
    as_table: Callable = lambda candidate: [candidate]


def every(machine):
    yield from correlations(machine)
    yield from separable_filters(machine)
    yield from sweeps(machine)
    yield from blockings(machine)
    yield from copies(machine)


def correlations(machine):
    def search(title, shape, filters, candidates, **options):
        problems = {
            convolution.label(taps): partial(convolution.entry, machine, shape, taps)
            for taps in filters
        }
        problems["reflected"] = partial(
            convolution.entry, machine, shape, filters[0], boundary="reflect"
        )
        return Search(f"correlation, {title}", window, "GPU_TILINGS", candidates, problems, label)

    def label(tiling):
        return (
            f"tile={tiling.tile} items={tiling.items} rows={tiling.rows} resident={tiling.resident}"
        )

    def tiling(items, rows, blocks, halo, one_line=False):
        z, y, x = items
        resident = (1024 if rows < 20 else 640) // (z * y * x)
        tile = (z * blocks[0], y * rows * blocks[1], x * blocks[2])
        return Tiling(tile, items, 1, rows, 16, halo, one_line, resident)

    lines = [
        tiling((1, items // width, width), rows, (1, blocks, 1), 256, one_line=True)
        for items, width, rows, blocks in product((64, 128), (4, 8, 16, 32), (17, 33), (1, 2))
    ]
    planes = [
        tiling(items, rows, blocks, 32)
        for items, rows, blocks in product(
            [(1, 1, 64), (1, 1, 128), (1, 2, 64), (1, 2, 128), (1, 4, 32)],
            (16, 32),
            [(1, 1, 1), (1, 2, 1), (1, 1, 2)],
        )
    ]
    volumes = [
        replace(tiling((items, 1, 32), rows, (1, 1, 1), 4), resident=resident)
        for (items, resident), rows in product([(4, 5), (6, 3), (6, 5), (8, 3)], (20, 24, 28, 34))
    ]
    yield search("lines", (66_000_000,), [(13,), (31,), (67,)], lines)
    yield search("planes", (8000, 8400), [(3, 3), (7, 7), (15, 15)], planes)
    yield search("volumes", (380, 410, 410), [(3, 3, 3), (5, 5, 5)], volumes)


def separable_filters(machine):
    def gaussian(dtype, sigma, shape=(8000, 8400)):
        x = filters.image(machine, shape, dtype)
        return filters.entry(machine, "gaussian_filter", x, {"sigma": sigma, "axes": (0, 1)})

    fused = [
        Tiling(
            (1, 2 * down * rows, across),
            (1, down, across),
            1,
            rows,
            run,
            17,
            resident=640 // (down * across),
        )
        for (down, across), rows, run in product([(1, 64), (2, 64), (4, 32)], (24, 28), (12, 20))
    ]
    problems = {f"sigma {sigma}": partial(gaussian, "f4", sigma) for sigma in (0.7, 2)}
    table = window, "GPU_JOINED_TILINGS"
    yield Search("Gaussians", *table, fused, problems, as_table=lambda tiling: {1: [tiling]})
    for n in (2, 3, 4):
        pixels = [
            Tiling(
                (1, 2 * down * rows, across), (1, down, across), 1, rows, 20, 16 * n + 1, resident=3
            )
            for down, across, rows in product((1, 2), (32 * n, 64 * n), (20, 24))
        ]
        problems = {"sigma 2": partial(gaussian, "f4", 2, (8000, 8400 // n, n))}
        title = f"Gaussians of {n} channels"
        yield Search(title, *table, pixels, problems, as_table=lambda tiling, n=n: {n: [tiling]})
    ordered = [
        Tiling(
            (1, down * rows, across),
            (1, down, across),
            1,
            rows,
            1,
            16,
            resident=768 // (down * across),
        )
        for (down, across), rows in product([(2, 64), (4, 32), (4, 64)], (16, 32))
    ]
    problems = {"uint8": partial(gaussian, "u1", 2)}
    yield Search("Gaussians of integers", window, "GPU_BLOCK_TILINGS", ordered, problems)


def sweeps(machine):
    long = [((66_000_000,), 0), ((16, 4_000_000), 1)]
    rows = [((8000, 8400), 1), ((6000, 11_000), 1)]
    columns = [((8000, 8400), 0), ((60_000, 1100), 0)]
    sizes = [(9, 1280), (11, 1024), (13, 1024), (15, 768), (19, 768)]
    candidates = [
        Sweep(items, count, resident=threads // items)
        for items, (count, threads) in product((64, 128, 256), sizes)
    ]
    whole_tiles = [
        Sweep(items, count, resident=threads // items)
        for items, (count, threads) in product((128, 256, 512), [(23, 1024), (31, 1024), (47, 512)])
    ]
    for title, name, table, shapes, tried in [
        ("scans of rows", "cumsum", "GPU_ROW_SCAN", rows, candidates),
        ("scans of columns", "cumsum", "GPU_COLUMN_SCAN", columns, candidates),
        ("scans of long lines", "cumsum", "GPU_CHAINED_SCAN", long, whole_tiles),
        ("reductions", "sum", "GPU_REDUCTION", long + rows + columns, candidates),
    ]:
        problems = {
            f"{convolution.label(shape)} axis {axis}": partial(
                scans.entry, machine, name, shape, axis
            )
            for shape, axis in shapes
        }
        yield Search(title, lines, table, tried, problems, as_table=lambda sweep: sweep)


def blockings(machine):
    shapes = [
        ((16, 16), 8, 2, 2),
        ((16, 8), 8, 4, 2),
        ((8, 16), 16, 2, 2),
        ((16, 8), 8, 2, 3),
        ((16, 16), 8, 4, 1),
    ]
    candidates = [
        Blocking(items, rows, packets, 4, depth, resident=resident)
        for (items, rows, packets, resident), depth in product(shapes, (16, 32))
    ]
    square = partial(products.entry, machine, (4224, 3000), (3000, 4096))
    problems = {"float32": square, "int32": partial(square, dtype="i4")}
    yield Search("matmul", contraction, "GPU_BLOCKINGS", candidates, problems)

    tall = [
        Blocking(items, rows, packets, 4, depth, resident=threads // (items[0] * items[1]))
        for (items, rows, packets, threads), depth in product(
            [
                ((32, 4), 4, 2, 512),
                ((32, 4), 8, 2, 512),
                ((16, 8), 8, 1, 640),
                ((16, 8), 4, 1, 1024),
                ((32, 8), 4, 1, 1024),
                ((8, 8), 4, 1, 768),
            ],
            (16, 32),
        )
    ]
    problems = {
        convolution.label(patch): lambda patch=patch: (
            fusion.filter_bank(machine, (1100, 1000), patch, 32).ours
        )
        for patch in [(5, 5), (3, 7)]
    }
    yield Search("products with a short side", contraction, "GPU_BLOCKINGS", tall, problems)


def copies(machine):
    shapes = [((2000, 2100), (5, 5)), ((1800, 2000), (4, 7))]
    problems = {
        convolution.label(patch): partial(patches.entry, machine, shape, patch)
        for shape, patch in shapes
    }
    candidates = [
        Moves(items, 4, 1, threads // items)
        for items, threads in product((128, 256, 512), (1024, 2048))
    ]
    yield Search(
        "patches", copying, "GPU_PATCH_MOVES", candidates, problems, as_table=lambda moves: moves
    )
    yield Search(
        "patches, turns", copying, "GPU_PATCH_TURNS", [2, 3, 4, 6, 8, 12], problems, as_table=int
    )
    yield Search(
        "patches, alignment", copying, "GPU_LINE_BYTES", [32, 64, 128, 256], problems, as_table=int
    )
