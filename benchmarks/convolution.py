"""Convolution beside the peers, and in awkward forms beside the plain one."""

import math
from functools import lru_cache, partial

import numpy as np

import syclten
from benchmarks import eigen
from benchmarks.machines import optional
from benchmarks.tables import Contest, Row
from benchmarks.timing import Entry

# The input's shape and the filter's. Odd sizes follow their neighbours.
CASES = {
    "cpu": [
        ((2**24,), (15,)),
        ((2**24,), (63,)),
        ((4096, 4096), (3, 3)),
        ((4096, 4096), (7, 7)),
        ((4096, 4096), (15, 15)),
        ((256, 256, 256), (3, 3, 3)),
        ((256, 256, 256), (5, 5, 5)),
        ((17_000_023,), (50,)),
        ((3001, 5003), (6, 9)),
        ((251, 263, 277), (3, 4, 5)),
    ],
    "gpu": [
        ((2**26,), (15,)),
        ((2**26,), (63,)),
        ((8192, 8192), (3, 3)),
        ((8192, 8192), (7, 7)),
        ((8192, 8192), (15, 15)),
        ((400, 400, 400), (3, 3, 3)),
        ((400, 400, 400), (5, 5, 5)),
        ((70_000_027,), (50,)),
        ((7001, 9001), (6, 9)),
        ((391, 409, 419), (3, 4, 5)),
    ],
}
SIDE = {"cpu": 4096, "gpu": 8192}


def label(shape):
    return "×".join(map(str, shape))


def valid_shape(shape, taps):
    return tuple(n - k + 1 for n, k in zip(shape, taps, strict=True))


def reference(machine, a, v):
    """The valid correlation over all axes, in float64 and by another algorithm."""
    if machine.kind == "gpu":
        shape, total = valid_shape(a.shape, v.shape), 0
        for tap in np.ndindex(v.shape):
            shifted = a[tuple(slice(t, t + n) for t, n in zip(tap, shape, strict=True))]
            total += shifted.astype("f8") * v[tap]
        return total

    from scipy import fft, signal

    flipped, halo = np.flip(v).astype("f8"), len(v) - 1
    step = max(8 * halo, 2**21 // a[0].size, 1)  # in strips, which spare memory and time
    strips = (a[top : top + step + halo].astype("f8") for top in range(0, len(a) - halo, step))
    with fft.set_workers(-1):
        return np.concatenate([signal.fftconvolve(strip, flipped, "valid") for strip in strips])


def cpu_peers(machine, a, v):
    from scipy import ndimage

    cv2, torch = optional("cv2"), optional("torch")
    peers = {"SciPy": partial(ndimage.correlate, a, v)}
    if eigen.library():
        peers["Eigen"] = eigen.caller("correlate", [a, v], valid_shape(a.shape, v.shape), a.ndim)
    if cv2 and a.ndim < 3:
        peers["OpenCV"] = partial(cv2.filter2D, np.atleast_2d(a), -1, np.atleast_2d(v))
    if torch:
        peers["PyTorch"] = torch_peer(torch, torch.from_numpy(a), torch.from_numpy(v))
    if a.ndim == 1:
        peers["NumPy"] = partial(np.correlate, a, v)
    if a.ndim == 1 and (opencl := machine.opencl):
        peers["dpnp"] = partial(opencl.xp.correlate, opencl.put(a), opencl.put(v))
    return peers


def gpu_peers(machine, a, v):
    from cupyx.scipy import ndimage, signal

    peers = {
        "CuPy ndimage": partial(ndimage.correlate, a, v),
        "CuPy signal": partial(signal.correlate, a, v, "valid", method="direct"),
    }
    if torch := machine.torch:
        peers["cuDNN"] = torch_peer(torch, torch.from_dlpack(a), torch.from_dlpack(v))
    return peers


def torch_peer(torch, a, v):
    return partial(getattr(torch.nn.functional, f"conv{a.ndim}d"), a[None, None], v[None, None])


def against_peers(machine):
    def prepare(shape, taps):
        a, v = machine.random(shape), machine.random(taps)
        expected = reference(machine, a, v)
        ours = Entry(partial(syclten.correlate, a, v), expected)
        runs = (cpu_peers if machine.kind == "cpu" else gpu_peers)(machine, a, v)
        peers = {name: Entry(run, expected) for name, run in runs.items()}
        return Contest(ours, peers, a.nbytes + 4 * expected.size, expected.size * v.size)

    for shape, taps in CASES[machine.kind]:
        yield Row(f"correlate {label(shape)} with {label(taps)}", partial(prepare, shape, taps))


def laid_out(machine, x, order="C", sliced=False):
    if not sliced:
        return machine.xp.asarray(x, order=order)
    part = machine.xp.zeros([n + 13 for n in x.shape], x.dtype)[
        tuple(slice(5, 5 + n) for n in x.shape)
    ]
    part[...] = x
    return part


def entry(machine, shape, taps, *, axes=None, boundary=None, dtype="f4", **layout):
    """Ours in valid mode, or in same mode given a boundary."""
    a, v = machine.random(shape, dtype), machine.random(taps, dtype)
    axes = axes or tuple(range(len(shape) - len(taps), len(shape)))
    spread = [taps[axes.index(axis)] if axis in axes else 1 for axis in range(len(shape))]
    padded = (
        machine.xp.pad(a, [(k // 2, (k - 1) // 2) for k in spread], boundary) if boundary else a
    )
    expected = reference(machine, padded, v.reshape(spread))
    options = {"mode": "same", "boundary": boundary} if boundary else {}
    a = laid_out(machine, a, **layout)
    return Entry(partial(syclten.correlate, a, v, axes=axes, **options), expected)


def variants(machine):
    n = SIDE[machine.kind]
    image, cube = (n, n), (round(n ** (2 / 3)),) * 3
    plain_entry = lru_cache(maxsize=1)(partial(entry, machine))

    def row(title, plain, variant=None, **options):
        def prepare():
            return entry(machine, *(variant or plain), **options), plain_entry(*plain)

        return Row(f"{label(plain[1])}, {title}", prepare)

    for taps in [(3, 3), (7, 7)]:
        plain = (image, taps)
        yield row("Fortran order", plain, order="F")
        yield row("a slice with an offset", plain, sliced=True)
        for boundary in ("constant", "edge", "reflect", "symmetric", "wrap"):
            yield row(f"boundary {boundary}", plain, boundary=boundary)
        yield row("64 planes", plain, ((64, n // 8, n // 8), taps))
        yield row("channels last", plain, ((n, math.ceil(n / 3), 3), taps), axes=(0, 1))
        if machine.kind == "cpu":
            yield row("float64", plain, dtype="f8")
    yield row("ten times the data", (image, (7, 7)), ((5 * n, 2 * n), (7, 7)))
    yield row("boundary reflect", (cube, (3, 3, 3)), boundary="reflect")
    yield row("boundary constant", (cube, (5, 5, 5)), boundary="constant")
    yield row("taps along a slow axis", (image, (15,)), axes=(0,))
    yield row("taps along the slowest of three axes", (cube, (15,)), axes=(0,))
