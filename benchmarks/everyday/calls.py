"""Each point of the sweep, with its peers."""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np

import syclten
from benchmarks import convolution, filters
from benchmarks.machines import optional
from benchmarks.tables import Contest
from benchmarks.timing import Entry

SIDE = {"cpu": 3000, "gpu": 6000}
DTYPES = "uint8", "uint16", "float32", "float64"


class Point(NamedTuple):
    panel: str
    """The operation, and the quantity that is swept."""
    series: str
    value: Any
    prepare: Any


def points(machine):
    for sweep in (windows, lines, small_arrays, sparse_windows, products, reductions):
        yield from sweep(machine)


def library_name(machine):
    return "NumPy" if machine.kind == "cpu" else "CuPy"


def pytorch(machine):
    return optional("torch") if machine.kind == "cpu" else machine.torch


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
            for dtype in ("uint8", "float32"):
                colours = partial(case, (n, n // 3, 3), dtype, axes=(0, 1))
                yield Point(f"{name}, {key}", f"RGB {dtype}", value, colours)
    for radius in (3, 10):
        y, x = machine.xp.ogrid[-radius : radius + 1, -radius : radius + 1]
        disk = partial(filtering, machine, "maximum_filter", footprint=y * y + x * x <= radius**2)
        for dtype in ("uint8", "float32"):
            yield Point("maximum_filter, disk", dtype, radius, partial(disk, (n, n), dtype))


def lines(machine):
    length = SIDE[machine.kind] ** 2 // 4
    for name in ("uniform_filter1d", "maximum_filter1d"):
        for size in (251, 2501, 25_001, 100_001):
            case = partial(filtering, machine, name, (length,), "float32", size=size)
            yield Point("A long line, size", name, size, case)


def along(machine, name, shape, dtype, axis=None):
    x, xp, torch = filters.image(machine, shape, dtype), machine.xp, pytorch(machine)
    expected = getattr(x.astype("f8"), name)(axis)
    runs = {library_name(machine): partial(getattr(xp, name), x, axis)}
    if torch and (name != "mean" or x.dtype.kind == "f") and dtype != "uint16":
        function = getattr(torch, "amax" if name == "max" else name)
        runs["PyTorch"] = partial(function, torch.from_dlpack(x), () if axis is None else axis)
    peers = {peer: Entry(run, expected, 1e-2) for peer, run in runs.items()}
    ours = Entry(partial(getattr(syclten, name), x, axis), expected, 1e-5)
    return Contest(ours, peers, x.nbytes + expected.size * x.itemsize)


def three_by_three(machine, side):
    x, weights = machine.random((side, side)), machine.random((3, 3))
    theirs = filters.library(machine).correlate
    expected = theirs(x.astype("f8"), weights.astype("f8"), mode="mirror")
    runs = {
        "SciPy" if machine.kind == "cpu" else "CuPy": partial(theirs, x, weights, mode="mirror")
    }
    if machine.kind == "cpu" and (cv2 := optional("cv2")):
        runs["OpenCV"] = partial(cv2.filter2D, x, -1, weights)
    ours = partial(syclten.correlate, x, weights, "same", boundary="reflect")
    peers = {peer: Entry(run, expected) for peer, run in runs.items()}
    return Contest(Entry(ours, expected), peers, 2 * x.nbytes)


def small_arrays(machine):
    for side in (64, 256, 720):
        case = partial(filtering, machine, "gaussian_filter", (side, side), "float32", sigma=1)
        yield Point("Small arrays, side", "gaussian_filter", side, case)
        yield Point("Small arrays, side", "3×3", side, partial(three_by_three, machine, side))
        for name, axis in [("cumsum", 1), ("sum", None)]:
            case = partial(along, machine, name, (side, side), "float32", axis)
            yield Point("Small arrays, side", name, side, case)


def spaced(machine, shape, taps, stride=1, dilation=1):
    """A peer with no such option may compute every output, or take a filter with zeros in it."""
    a, v, xp = machine.random(shape), machine.random(taps), machine.xp
    spread = xp.zeros([(n - 1) * dilation + 1 for n in taps], v.dtype)
    spread[(slice(None, None, dilation),) * v.ndim] = v
    spacing, kept = {"stride": stride, "dilation": dilation}, (slice(None, None, stride),) * v.ndim
    valid = convolution.valid_shape(shape, spread.shape)
    expected = sum(
        a[tuple(slice(t * dilation, t * dilation + n) for t, n in zip(tap, valid, strict=True))][
            kept
        ]
        * v[tap].astype("f8")[None]
        for tap in np.ndindex(taps)
    )
    runs, inside = {}, tuple(map(slice, valid))
    if torch := pytorch(machine):
        run = convolution.torch_peer(torch, torch.from_dlpack(a), torch.from_dlpack(v))
        runs["PyTorch"] = partial(run, **spacing)
    if machine.kind == "cpu" and (cv2 := optional("cv2")):
        whole = partial(cv2.filter2D, np.atleast_2d(a), -1, np.atleast_2d(spread), anchor=(0, 0))
        runs["OpenCV"] = lambda: whole().reshape(shape)[inside][kept]
    if machine.kind == "gpu":
        from cupyx.scipy.signal import correlate

        runs["CuPy"] = lambda: correlate(a, spread, "valid", method="direct")[kept]
    peers = {peer: Entry(run, expected) for peer, run in runs.items()}
    ours = Entry(partial(syclten.correlate, a, v, **spacing), expected)
    return Contest(ours, peers, a.nbytes + 4 * expected.size, expected.size * v.size)


def complex_taps(machine, length, taps):
    if machine.kind == "gpu":
        from cupyx.scipy import signal
    else:
        from scipy import signal
    a, v = (machine.random(2 * n).view("c8") for n in (length, taps))
    expected = signal.fftconvolve(a.astype("c16"), v.astype("c16"))
    runs = {
        library_name(machine): partial(machine.xp.convolve, a, v),
        "oaconvolve": partial(signal.oaconvolve, a, v),
    }
    peers = {peer: Entry(run, expected) for peer, run in runs.items()}
    ours = Entry(partial(syclten.convolve, a, v), expected)
    return Contest(ours, peers, 2 * a.nbytes, 4 * length * taps)


def sparse_windows(machine):
    n = SIDE[machine.kind]
    for value, prepare in {
        "5×5, stride 2": partial(spaced, machine, (n, n), (5, 5), stride=2),
        "5×5, dilation 8": partial(spaced, machine, (n, n), (5, 5), dilation=8),
        "63 taps, stride 8": partial(spaced, machine, (n * n,), (63,), stride=8),
        "64 complex taps": partial(complex_taps, machine, n * n // 2, 64),
    }.items():
        yield Point("Convolutions,", "float32", value, prepare)


def product(machine, name, shape, dtype, **options):
    def operand():
        if dtype == "complex64":
            return machine.random((*shape[:-1], 2 * shape[-1])).view(dtype)
        return ((8 if dtype == "int8" else 1) * machine.random(shape)).astype(dtype)

    a, b, theirs, torch = operand(), operand(), getattr(machine.xp, name), pytorch(machine)
    wide = np.result_type(dtype, "f8")
    expected = theirs(a.astype(wide), b.astype(wide), **options)
    if dtype == "int8":
        expected = expected.astype("i8").astype(dtype).astype(wide)
    runs = {library_name(machine): partial(theirs, a, b, **options)}
    if torch and (dtype != "int8" or machine.kind == "cpu"):
        tensors = map(torch.from_dlpack, (a, b))
        runs["PyTorch"] = partial(getattr(torch, name), *tensors, *options.values())
    tolerance = {"float16": 2e-3, "int8": 0}.get(dtype, 1e-4)
    peers = {peer: Entry(run, expected, tolerance) for peer, run in runs.items()}
    ours = Entry(partial(getattr(syclten, name), a, b, **options), expected, tolerance)
    return Contest(ours, peers, 3 * a.nbytes)


def products(machine):
    for dtype in ("float32", "float64", "complex64", "float16", "int8"):
        # A CPU's libraries take seconds over the narrow ones.
        n = SIDE[machine.kind] // (
            6 if machine.kind == "cpu" and dtype in ("float16", "int8") else 2
        )
        yield Point(
            "Products,", "matmul", dtype, partial(product, machine, "matmul", (n, n), dtype)
        )
    shape, axes = (math.isqrt(SIDE[machine.kind] // 2),) * 4, ((1, 3), (2, 0))
    case = partial(product, machine, "tensordot", shape, "float32", axes=axes)
    yield Point("Products,", "4-D tensordot", "float32", case)


def log_sums(machine, shape):
    x, xp, torch = machine.random(shape), machine.xp, pytorch(machine)
    expected = xp.log(xp.exp(x.astype("f8")).cumsum(-1))
    runs = {"NumPy": partial(np.logaddexp.accumulate, x, -1)} if xp is np else {}
    if torch:
        runs["PyTorch"] = partial(torch.logcumsumexp, torch.from_dlpack(x), -1)
    peers = {peer: Entry(run, expected) for peer, run in runs.items()}
    return Contest(Entry(partial(syclten.scan, x, "logaddexp"), expected), peers, 2 * x.nbytes)


def reductions(machine):
    n = SIDE[machine.kind]
    for dtype in DTYPES:
        for name in ("sum", "max"):
            yield Point("Reductions,", name, dtype, partial(along, machine, name, (n, n), dtype))
        for series, axis in [("mean of channels", 2), ("mean of pixels", (0, 1))]:
            case = partial(along, machine, "mean", (n, n // 3, 3), dtype, axis)
            yield Point("Reductions,", series, dtype, case)
    yield Point("Reductions,", "logaddexp scan", "float32", partial(log_sums, machine, (n, n)))
