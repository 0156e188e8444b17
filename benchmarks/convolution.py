"""Convolution beside the peers, and in awkward forms beside the plain one."""

import math
from functools import partial

import numpy as np

import syclten
from benchmarks import eigen
from benchmarks.machines import optional
from benchmarks.tables import Contest, Row
from benchmarks.timing import Entry

# The input's shape, the filter's, and the speed-up to reach. Odd sizes follow their neighbours.
CASES = {
    "cpu": [
        ((2**24,), (15,), 1.3),
        ((2**24,), (63,), 2),
        ((4096, 4096), (3, 3), 1.7),
        ((4096, 4096), (7, 7), 2.5),
        ((4096, 4096), (15, 15), 1.7),
        ((256, 256, 256), (3, 3, 3), 4),
        ((256, 256, 256), (5, 5, 5), 4),
        ((17_000_023,), (50,), 2),
        ((3001, 5003), (6, 9), 2.5),
        ((251, 263, 277), (3, 4, 5), 4),
    ],
    "gpu": [
        ((2**26,), (15,), 3),
        ((2**26,), (63,), 5),
        ((8192, 8192), (3, 3), 2.5),
        ((8192, 8192), (7, 7), 6),
        ((8192, 8192), (15, 15), 8),
        ((400, 400, 400), (3, 3, 3), 4),
        ((400, 400, 400), (5, 5, 5), 7),
        ((70_000_027,), (50,), 5),
        ((7001, 9001), (6, 9), 6),
        ((391, 409, 419), (3, 4, 5), 4),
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

    from scipy import signal

    flipped = v[(slice(None, None, -1),) * v.ndim]
    return signal.oaconvolve(a.astype("f8"), flipped.astype("f8"), "valid")


def cpu_peers(machine, a, v):
    from scipy import ndimage

    cv2, torch, same = optional("cv2"), optional("torch"), np.empty_like(a)
    peers = {"SciPy": lambda: ndimage.correlate(a, v, same)}
    if eigen.library():
        out = np.empty(valid_shape(a.shape, v.shape), a.dtype)
        peers["Eigen"] = eigen.caller("correlate", a, v, out, a.ndim)
    if cv2 and a.ndim < 3:
        image, weights, target = np.atleast_2d(a, v, same)
        peers["OpenCV"] = lambda: cv2.filter2D(image, -1, weights, target)
    if torch:
        peers["PyTorch"] = torch_peer(torch, torch.from_numpy(a), torch.from_numpy(v))
    if a.ndim == 1:
        peers["NumPy"] = partial(np.correlate, a, v)
        peers["dpnp"] = partial(machine.xp.correlate, machine.put(a), machine.put(v))
    return peers


def gpu_peers(machine, a, v):
    from cupyx.scipy import ndimage, signal

    same = machine.xp.empty_like(a)
    peers = {
        "CuPy ndimage": partial(ndimage.correlate, a, v, same),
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
        out = machine.empty(expected.shape)
        ours = partial(syclten.correlate, machine.put(a), machine.put(v), out=out)
        runs = (cpu_peers if machine.kind == "cpu" else gpu_peers)(machine, a, v)
        peers = {name: Entry(run, expected) for name, run in runs.items()}
        return Contest(Entry(ours, expected), peers, a.nbytes + out.nbytes, out.size * v.size)

    for shape, taps, target in CASES[machine.kind]:
        yield Row(
            f"correlate {label(shape)} with {label(taps)}", target, partial(prepare, shape, taps)
        )


def entry(machine, shape, taps, *, axes=None, boundary=None, dtype="f4", order="C", form=None):
    """Ours in valid mode, or in same mode given a boundary."""
    a, v = machine.random(shape, dtype), machine.random(taps, dtype)
    axes = axes or tuple(range(len(shape) - len(taps), len(shape)))
    spread = [taps[axes.index(axis)] if axis in axes else 1 for axis in range(len(shape))]
    pad = machine.reference_xp.pad
    padded = pad(a, [(k // 2, (k - 1) // 2) for k in spread], boundary) if boundary else a
    expected = reference(machine, padded, v.reshape(spread))
    options = {"mode": "same", "boundary": boundary} if boundary else {}
    if form == "NumPy":
        a, out = np.asarray(a), np.empty(expected.shape, dtype)
    else:
        out, v = machine.empty(expected.shape, dtype, order), machine.put(v)
        a = machine.xp.asarray(machine.put(a), order=order)
    if form == "slice":
        whole = machine.empty([n + 13 for n in shape], dtype)
        part = whole[tuple(slice(5, 5 + n) for n in shape)]
        part[...], a = a, part
    return Entry(partial(syclten.correlate, a, v, axes=axes, out=out, **options), expected)


def variants(machine):
    n = SIDE[machine.kind]
    image, cube = (n, n), (round(n ** (2 / 3)),) * 3

    def row(title, target, plain, variant=None, **options):
        def prepare():
            return entry(machine, *(variant or plain), **options), entry(machine, *plain)

        return Row(f"{label(plain[1])}, {title}", target, prepare)

    for taps in [(3, 3), (7, 7)]:
        plain = (image, taps)
        yield row("Fortran order", 1.3, plain, order="F")
        yield row("a slice with an offset", 1.3, plain, form="slice")
        for boundary in ("constant", "edge", "reflect", "symmetric", "wrap"):
            yield row(f"boundary {boundary}", 1.3, plain, boundary=boundary)
        yield row("64 planes", 1.3, plain, ((64, n // 8, n // 8), taps))
        channels_last = ((n, math.ceil(n / 3), 3), taps)
        yield row("channels last", 1.5, plain, channels_last, axes=(0, 1))
        if machine.kind == "cpu":
            yield row("NumPy input", 1.3, plain, form="NumPy")
            yield row("float64", 2.3, plain, dtype="f8")
    yield row("boundary reflect", 1.3, (cube, (3, 3, 3)), boundary="reflect")
    yield row("boundary constant", 1.3, (cube, (5, 5, 5)), boundary="constant")
    yield row("taps along a slow axis", 1.3, (image, (15,)), axes=(0,))
    yield row("taps along the slowest of three axes", 1.3, (cube, (15,)), axes=(0,))
    yield row("ten times the data", 12, (image, (7, 7)), ((5 * n, 2 * n), (7, 7)))
