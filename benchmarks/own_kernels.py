"""Stencils, convolution layers and `einsum` beside the peers."""

import functools
import math
from functools import partial

import numpy as np
import scipy.ndimage

import syclten
from benchmarks.convolution import label
from benchmarks.machines import optional
from benchmarks.morphology import SIDE
from benchmarks.tables import Contest, Row
from benchmarks.timing import Entry


def gray_scott(u, v):
    reaction = u[0, 0] * v[0, 0] * v[0, 0]
    spread_u = u[-1, 0] + u[1, 0] + u[0, -1] + u[0, 1] - 4 * u[0, 0]
    spread_v = v[-1, 0] + v[1, 0] + v[0, -1] + v[0, 1] - 4 * v[0, 0]
    return (
        u[0, 0] + 0.16 * spread_u - reaction + 0.035 * (1 - u[0, 0]),
        v[0, 0] + 0.08 * spread_v + reaction - 0.095 * v[0, 0],
    )


def heat(u):
    around = u[-1, 0, 0] + u[1, 0, 0] + u[0, -1, 0] + u[0, 1, 0] + u[0, 0, -1] + u[0, 0, 1]
    return (0.4 * u[0, 0, 0] + 0.1 * around,)


def upwind(u, v):
    """It branches, and so runs lane by lane."""
    slope = u[0, 0] - u[0, -1] if v[0, 0] > 0.5 else u[0, 1] - u[0, 0]
    return (u[0, 0] - 0.1 * v[0, 0] * slope,)


def looping(u):
    total = 0
    for y in range(-2, 3):
        for x in range(-2, 3):
            total += abs(u[y, x] - u[0, 0])
    return (total,)


class Rolled:
    """A whole array as a window, so that the array library runs the same function."""

    def __init__(self, xp, array):
        self.xp, self.array = xp, array

    def __getitem__(self, offsets):
        shifts, axes = [-n for n in offsets], tuple(range(len(offsets)))
        return self.xp.roll(self.array, shifts, axes) if any(offsets) else self.array


def by_arrays(xp, function, *fields):
    u, *others = (Rolled(xp, x) for x in fields)
    if function is upwind:
        (v,) = others
        slope = xp.where(v[0, 0] > 0.5, u[0, 0] - u[0, -1], u[0, 1] - u[0, 0])
        return u[0, 0] - 0.1 * v[0, 0] * slope
    return function(u, *others)[-1]


@functools.cache
def numba_loop(dtype):
    """As one would write it for speed: no index wraps within a row, and nothing widens."""
    import numba

    a, b, feed, kill, four, one = np.array([0.16, 0.08, 0.035, 0.095, 4, 1], dtype)

    @numba.njit(inline="always")
    def cell(u, v, new_u, new_v, y, up, down, x, left, right):
        reaction = u[y, x] * v[y, x] * v[y, x]
        spread_u = u[up, x] + u[down, x] + u[y, left] + u[y, right] - four * u[y, x]
        spread_v = v[up, x] + v[down, x] + v[y, left] + v[y, right] - four * v[y, x]
        new_u[y, x] = u[y, x] + a * spread_u - reaction + feed * (one - u[y, x])
        new_v[y, x] = v[y, x] + b * spread_v + reaction - kill * v[y, x]

    @numba.njit(parallel=True)
    def step(u, v, new_u, new_v):
        height, width = u.shape
        for row in numba.prange(height):
            y = np.int64(row)
            up, down = (y - 1) % height, (y + 1) % height
            cell(u, v, new_u, new_v, y, up, down, 0, width - 1, 1)
            for x in range(1, width - 1):
                cell(u, v, new_u, new_v, y, up, down, x, x - 1, x + 1)
            cell(u, v, new_u, new_v, y, up, down, width - 1, width - 2, 0)

    def run(u, v, *outs):
        outs = outs or (np.empty_like(u), np.empty_like(v))
        step(u, v, *outs)
        return outs[-1]

    return run


def stepping(function, count, *arrays, **options):
    outs = arrays[count:] or None
    return syclten.stencil(function, *arrays[:count], boundary="wrap", out=outs, **options)[-1]


def stencil_contest(machine, function, shape, dtype, reuses=False, **options):
    xp, count = machine.xp, function.__code__.co_argcount
    fields = [machine.random(shape, dtype) for _ in range(count)]
    results = 2 if function is gray_scott else 1
    arrays = fields + [xp.empty(shape, dtype) for _ in range(results * reuses)]
    expected = by_arrays(xp, function, *(x.astype("f8") for x in fields))
    runs = {"CuPy" if machine.kind == "gpu" else "NumPy": partial(by_arrays, xp, function, *fields)}
    if machine.kind == "cpu" and function is gray_scott and len(shape) == 2:
        runs["numba"] = partial(numba_loop(dtype), *arrays)
    ours = Entry(partial(stepping, function, count, *arrays, **options), expected)
    peers = {name: Entry(run, expected) for name, run in runs.items()}
    return Contest(ours, peers, (count + results) * fields[0].nbytes)


def spread(values):
    return values.std()


def generic_contest(machine, shape):
    x = machine.random(shape)
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(x, 2, "symmetric"), (5, 5))
    expected = windows.std((2, 3), dtype="f8")
    theirs = partial(scipy.ndimage.vectorized_filter, x, np.std, size=5)
    ours = Entry(partial(syclten.ndimage.generic_filter, x, spread, 5), expected)
    return Contest(ours, {"SciPy vectorized_filter": Entry(theirs, expected)}, 2 * x.nbytes)


def torch_on(machine):
    return machine.torch if machine.kind == "gpu" else optional("torch")


def layer_contest(machine, shape, outputs, taps, groups=1, stride=1, last=False, dtype="f4"):
    torch, rank = torch_on(machine), len(shape) - 2
    x = machine.random(shape, dtype)
    w = machine.random((outputs, shape[1] // groups, *[taps] * rank), dtype)
    if last:
        x = machine.xp.moveaxis(machine.xp.ascontiguousarray(machine.xp.moveaxis(x, 1, -1)), -1, 1)
    options = {"padding": taps // 2, "groups": groups, "stride": stride}
    layer, tensors = (
        partial(getattr(torch, f"conv{rank}d"), **options),
        list(map(torch.from_dlpack, (x, w))),
    )
    expected = machine.get(layer(*(tensor.double() for tensor in tensors)))
    peers = {
        "cuDNN" if machine.kind == "gpu" else "PyTorch": Entry(partial(layer, *tensors), expected)
    }
    ours = Entry(partial(syclten.conv, x, w, **options), expected, 1e-5)
    return Contest(ours, peers, x.nbytes + expected.size * x.itemsize, expected.size * w[0].size)


def einsum_contest(machine, text, lengths, dtype="f4"):
    xp, torch = machine.xp, torch_on(machine)
    arrays = [
        machine.random(tuple(lengths[label] for label in term), dtype)
        for term in text.partition("->")[0].split(",")
    ]
    expected = xp.einsum(text, *(x.astype("f8") for x in arrays), optimize=True)
    runs = {
        "CuPy" if machine.kind == "gpu" else "NumPy": partial(
            xp.einsum, text, *arrays, optimize=True
        ),
        "PyTorch": partial(torch.einsum, text, *map(torch.from_dlpack, arrays)),
    }
    ours = Entry(partial(syclten.einsum, text, *arrays), expected, 1e-5)
    peers = {name: Entry(run, expected) for name, run in runs.items()}
    nbytes = sum(x.nbytes for x in arrays) + expected.size * arrays[0].itemsize
    return Contest(ours, peers, nbytes, math.prod(lengths.values()) if len(arrays) == 2 else 0)


def against_peers(machine):
    yield from stencils(machine)
    if torch_on(machine):
        yield from layers(machine)
        yield from equations(machine)


def stencils(machine):
    side, edge = SIDE[machine.kind], {"cpu": 250, "gpu": 390}[machine.kind]
    image, into = (side, side), {"reuses": True}
    for detail, function, shape, dtype, options in [
        ("two fields", gray_scott, image, "f4", {}),
        ("two fields, `out=`", gray_scott, image, "f4", into),
        ("two fields, `out=`", gray_scott, (side - 499, side + 503), "f8", into),
        ("two fields, `out=`", gray_scott, (side // 6, side // 6), "f4", into),
        ("two fields, `out=`", gray_scott, (side, side // 3, 3), "f4", into | {"axes": (0, 1)}),
        ("seven points, `out=`", heat, (edge,) * 3, "f4", into),
        ("a branch, `out=`", upwind, image, "f4", into),
        ("a loop over 5×5, `out=`", looping, image, "f4", into | {"radius": 2}),
    ]:
        title = f"stencil {label(shape)}, {detail}, {np.dtype(dtype)}"
        yield Row(title, partial(stencil_contest, machine, function, shape, dtype, **options))
    if machine.kind == "cpu":
        yield Row(
            "generic_filter 1000×1000, `std` of 5×5",
            partial(generic_contest, machine, (1000, 1000)),
        )


def layers(machine):
    n = {"cpu": 1, "gpu": 8}[machine.kind]
    for shape, outputs, taps, options in [
        ((n, 32, 512, 512), 32, 3, {"groups": 32}),
        ((8 * n, 144, 56, 56), 144, 3, {"groups": 144}),
        ((8 * n, 144, 56, 56), 144, 3, {"groups": 144, "last": True}),
        ((n, 1, 1024, 1024), 16, 3, {}),
        ((n, 1, 701, 903), 24, 11, {}),
        ((4 * n, 3, 224, 224), 32, 3, {}),
        ((4 * n, 3, 224, 224), 32, 3, {"last": True}),
        ((n, 4, 701, 903), 8, 3, {}),
        ((4 * n, 3, 224, 224), 64, 7, {"stride": 2}),
        ((8 * n, 64, 56, 56), 64, 3, {}),
        ((n, 64, 256, 256), 64, 3, {}),
        ((n, 64, 256, 256), 64, 3, {"last": True}),
        ((n, 48, 131, 157), 40, 3, {"dtype": "f8"}),
        ((8 * n, 256, 14, 14), 256, 3, {}),
        ((8 * n, 256, 28, 28), 128, 1, {}),
        ((n, 16, 48, 48, 48), 16, 3, {}),
        ((4 * n, 32, 20_000), 32, 9, {}),
    ]:
        words = {
            "groups": "depthwise",
            "last": "channels last",
            "stride": "stride 2",
            "dtype": "float64",
        }
        details = [f"to {outputs}", f"side {taps}", *map(words.get, options)]
        title = f"conv {label(shape)}, {', '.join(details)}"
        yield Row(title, partial(layer_contest, machine, shape, outputs, taps, **options))


def equations(machine):
    n, long = {"cpu": (28, 1000), "gpu": (44, 3000)}[machine.kind]
    ragged = dict(zip("abcdef", range(n - 5, n + 6, 2), strict=True))
    for text, lengths, dtype in [
        ("abcd,cebf->feda", dict.fromkeys("abcdef", n + 4), "f4"),
        ("aebf,dfce->abcd", ragged, "f4"),
        ("aebf,dfce->abcd", ragged, "f8"),
        ("bihd,bjhd->bhij", {"b": n // 4, "h": 8, "i": long // 4, "j": long // 4, "d": 64}, "f4"),
        ("abcd,ec->abed", dict.fromkeys("abcde", 2 * n), "f4"),
        ("ij,jk,kl,l->i", dict.fromkeys("ijkl", 2 * long), "f4"),
        ("ij,ji->i", dict.fromkeys("ij", 3 * long), "f4"),
        ("ij,j->ij", dict.fromkeys("ij", 3 * long), "f4"),
    ]:
        title = f"einsum `{text}`, {label(tuple(lengths.values()))}, {np.dtype(dtype)}"
        yield Row(title, partial(einsum_contest, machine, text, lengths, dtype))
