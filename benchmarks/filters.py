"""syclten.ndimage beside the peers, and in awkward forms beside the plain one."""

from functools import cache, partial

import numpy as np

from benchmarks.convolution import SIDE, label
from benchmarks.machines import optional
from benchmarks.tables import Contest, Row
from benchmarks.timing import Entry
from syclten import ndimage

# Odd sizes follow their neighbours.
GAUSSIANS = {
    "cpu": [(4096, 4096), (256, 256, 256), (3001, 5003), (251, 263, 277)],
    "gpu": [(8192, 8192), (400, 400, 400), (7001, 9001), (391, 409, 419)],
}
# The function, its argument and the dtype.
OTHERS = [
    ("gaussian_filter", {"sigma": 2}, "uint8"),
    ("uniform_filter", {"size": 9}, "float32"),
    ("maximum_filter", {"size": 9}, "float32"),
    ("maximum_filter", {"size": 9}, "uint8"),
    ("sobel", {}, "float32"),
    ("laplace", {}, "float32"),
    ("gaussian_gradient_magnitude", {"sigma": 2}, "float32"),
]
CHECKED_ROWS = 192  # on each side of the middle: enough for the widest window's reach


def library(machine):
    if machine.kind == "gpu":
        from cupyx.scipy import ndimage
    else:
        from scipy import ndimage
    return ndimage


def image(machine, shape, dtype):
    x = machine.random(shape)
    return (256 * x if np.dtype(dtype).kind == "u" else x).astype(dtype)


def reference(machine, name, x, options):
    """In float64. Integers are truncated after each pass, which only SciPy does to the bit."""
    if x.dtype.kind == "f":
        return getattr(library(machine), name)(x.astype("f8"), **options)
    import scipy.ndimage

    theirs = getattr(scipy.ndimage, name)
    if machine.kind == "cpu":
        return theirs(x, **options).astype("f4")
    # The middle rows alone, as SciPy would take far longer than all the rest.
    on_host = {key: v.get() if hasattr(v, "get") else v for key, v in options.items()}
    strip = x[len(x) // 2 - CHECKED_ROWS : len(x) // 2 + CHECKED_ROWS].get()
    middle = slice(CHECKED_ROWS * 7 // 8, CHECKED_ROWS * 9 // 8)
    return machine.xp.asarray(theirs(strip, **on_host)[middle]).astype("f4")


def entry(machine, name, x, options, expected=None, order="C"):
    expected = reference(machine, name, x, options) if expected is None else expected
    given = machine.xp.asarray(x, order=order)
    return Entry(partial(getattr(ndimage, name), given, **options), expected)


def opencv(name, x, options):
    cv2 = optional("cv2")
    if not cv2 or len(options.get("axes", x.shape)) != 2 or name == "gaussian_gradient_magnitude":
        return None
    size = options.get("size") or 8 * options.get("sigma", 0) + 1
    footprint = options.get("footprint", np.ones((size, size)))
    run = {
        "gaussian_filter": partial(cv2.GaussianBlur, x, (size, size), options.get("sigma")),
        "uniform_filter": partial(cv2.blur, x, (size, size)),
        "maximum_filter": partial(cv2.dilate, x, footprint.astype("u1")),
        "sobel": partial(cv2.Sobel, x, -1, 1, 0),
        "laplace": partial(cv2.Laplacian, x, -1),
    }[name]
    return partial(run, borderType=cv2.BORDER_REFLECT)


def contest(machine, name, x, options, integer_tolerance=0.02):
    expected = reference(machine, name, x, options)
    theirs = partial(getattr(library(machine), name), x, **options)
    runs = {"CuPy" if machine.kind == "gpu" else "SciPy": theirs}
    if machine.kind == "cpu" and (run := opencv(name, x, options)):
        runs["OpenCV"] = run
    # The peers round integers in ways of their own.
    tolerance = 1e-4 if x.dtype.kind == "f" else integer_tolerance
    peers = {peer: Entry(run, expected, tolerance) for peer, run in runs.items()}
    return Contest(entry(machine, name, x, options, expected), peers, 2 * x.nbytes)


def against_peers(machine):
    def prepare(name, shape, options, dtype):
        return contest(machine, name, image(machine, shape, dtype), options)

    def row(name, shape, options, dtype):
        given = "".join(f", {key} {value}" for key, value in options.items())
        title = f"{name} {label(shape)}{given}{f', {dtype}' * (dtype != 'float32')}"
        return Row(title, partial(prepare, name, shape, options, dtype))

    for shape in GAUSSIANS[machine.kind]:
        yield row("gaussian_filter", shape, {"sigma": 2}, "float32")
    for name, options, dtype in OTHERS:
        yield row(name, (SIDE[machine.kind],) * 2, options, dtype)


def variants(machine):
    n = SIDE[machine.kind]

    def gaussian(shape=(n, n), dtype="f4", order="C", **options):
        x = image(machine, shape, dtype)
        return entry(machine, "gaussian_filter", x, {"sigma": 2, **options}, order=order)

    plain = cache(gaussian)

    def row(title, **options):
        return Row(f"gaussian_filter, {title}", lambda: (gaussian(**options), plain()))

    yield row("Fortran order", order="F")
    yield row("mode constant", mode="constant")
    yield row("mode wrap", mode="wrap")
    yield row("64 planes", shape=(64, n // 8, n // 8), axes=(1, 2))
    yield row("channels last", shape=(n, -(-n // 3), 3), axes=(0, 1))
    if machine.kind == "cpu":
        yield row("float64", dtype="f8")
