"""Medians and morphology beside the peers."""

from functools import partial

import numpy as np

from benchmarks.convolution import label
from benchmarks.filters import library
from benchmarks.machines import optional
from benchmarks.tables import Contest, Row
from benchmarks.timing import Entry
from syclten import ndimage

SIDE, CUBE = {"cpu": 3000, "gpu": 6000}, {"cpu": 250, "gpu": 390}
SLOWEST_PEER = 5e7  # taps in all, beyond which SciPy is left out where OpenCV can stand in


def ball(radius, rank=2):
    return sum(x * x for x in np.ogrid[(slice(-radius, radius + 1),) * rank]) <= radius**2


def noise(machine, shape, dtype):
    x = machine.random(shape)
    return (x * (np.iinfo(dtype).max + 1) if np.dtype(dtype).kind == "u" else x).astype(dtype)


def blobs(machine, shape):
    return library(machine).gaussian_filter(machine.random(shape), 4) > 0.5


def contest(machine, name, x, opencv=None, skips_library=False, **options):
    """`opencv` takes the module, and gives the same call. Every result must be exact."""
    there = {
        k: machine.xp.asarray(v) if isinstance(v, np.ndarray) else v for k, v in options.items()
    }
    theirs = partial(getattr(library(machine), name), x, **there)
    runs = {"CuPy" if machine.kind == "gpu" else "SciPy": theirs}
    if machine.kind == "cpu" and opencv and (cv2 := optional("cv2")):
        runs = {"OpenCV": opencv(cv2)} | ({} if skips_library else runs)
    expected = next(iter(runs.values()))().astype("f8")
    peers = {peer: Entry(run, expected, 0) for peer, run in runs.items()}
    ours = Entry(partial(getattr(ndimage, name), x, **options), expected, 0)
    return Contest(ours, peers, 2 * x.nbytes)


def median(machine, shape, dtype, size):
    x, taps = noise(machine, shape, dtype), size ** len(shape)
    in_opencv = len(shape) == 2 and (dtype == "uint8" or (size <= 5 and dtype != "float64"))
    opencv = (lambda cv2: partial(cv2.medianBlur, x, size)) if in_opencv else None
    is_slow = x.size * taps > SLOWEST_PEER
    return contest(machine, "median_filter", x, opencv, is_slow, size=size, mode="nearest")


def binary_opening(machine, shape, radius):
    x, structure = blobs(machine, shape), ball(radius, len(shape))

    def opencv(cv2):
        border = {"borderType": cv2.BORDER_CONSTANT, "borderValue": 0}
        return partial(
            cv2.morphologyEx, x.view("u1"), cv2.MORPH_OPEN, structure.view("u1"), **border
        )

    return contest(machine, "binary_opening", x, len(shape) == 2 and opencv, structure=structure)


def dilations(machine, shape, iterations):
    options = {"iterations": iterations, "brute_force": machine.kind == "gpu"}  # as CuPy requires
    return contest(machine, "binary_dilation", machine.random(shape) < 1e-3, **options)


def top_hat(machine, shape, dtype, radius):
    x, footprint = noise(machine, shape, dtype), ball(radius)

    def opencv(cv2):
        border = {"borderType": cv2.BORDER_REFLECT}
        return partial(cv2.morphologyEx, x, cv2.MORPH_TOPHAT, footprint.view("u1"), **border)

    return contest(machine, "white_tophat", x, opencv, True, footprint=footprint)


def against_peers(machine):
    n, cube = SIDE[machine.kind], CUBE[machine.kind]
    medians = [
        *(((n, n), dtype, size) for size in (3, 5) for dtype in ("uint8", "uint16", "float32")),
        *(((n, n), "uint8", size) for size in (7, 15, 51, 201) if machine.kind == "cpu"),
        *(((n // 2, n // 2), dtype, 9) for dtype in ("uint16", "float32", "float64")),
        ((n // 4 + 11, n // 4 - 7), "float32", 15),
        *(((n // 4, n // 4), dtype, 25) for dtype in ("uint16", "float32")),
        ((cube // 3, cube, cube), "uint16", 3),
        ((cube // 3, cube // 2, cube // 2), "float32", 5),
        *(((n * n // 8,), "float32", size) for size in (11, 301)),
    ]
    for shape, dtype, size in medians:
        title = f"median_filter {label(shape)}, size {size}, {dtype}"
        yield Row(title, partial(median, machine, shape, dtype, size))
    for shape, radius in [((n, n), 5), ((n + 11, n - 7), 2), ((cube,) * 3, 2)]:
        title = f"binary_opening {label(shape)}, radius {radius}"
        yield Row(title, partial(binary_opening, machine, shape, radius))
    title = f"binary_dilation {label((n, n))}, 20 iterations"
    yield Row(title, partial(dilations, machine, (n, n), 20))
    title = f"binary_fill_holes {label((n, n))}"
    yield Row(title, lambda: contest(machine, "binary_fill_holes", blobs(machine, (n, n))))
    for dtype, radius in [("uint16", 15), ("float32", 5)]:
        title = f"white_tophat {label((n, n))}, radius {radius}, {dtype}"
        yield Row(title, partial(top_hat, machine, (n, n), dtype, radius))
