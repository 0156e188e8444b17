"""Warps and zooms beside the peers."""

from functools import cache, partial

import numpy as np

from benchmarks.convolution import label
from benchmarks.everyday.calls import pytorch
from benchmarks.filters import image, library
from benchmarks.machines import optional
from benchmarks.morphology import CUBE, SIDE
from benchmarks.tables import Contest, Row
from benchmarks.timing import Entry
from syclten import ndimage

ORDERS = {0: "nearest", 1: "linear", 3: "cubic"}


def turned(shape, degrees=20, scale=0.9):
    """About the centre, in each pair of neighbouring axes."""
    cos, sin, matrix = np.cos(np.radians(degrees)), np.sin(np.radians(degrees)), np.eye(len(shape))
    for axis in range(len(shape) - 1):
        matrix[axis : axis + 2] = np.array([[cos, sin], [-sin, cos]]) @ matrix[axis : axis + 2]
    centre = (np.array(shape) - 1) / 2
    return scale * matrix, tuple((centre - scale * matrix @ centre).tolist())


def smooth(machine, shape, dtype):
    """It fades towards its edges, so that the peers' own borders and roundings hardly show."""
    x, xp = library(machine).gaussian_filter(machine.random(shape), 3), machine.xp
    for axis, n in enumerate(shape):
        fade = xp.minimum(1, xp.minimum(xp.arange(n), xp.arange(n)[::-1]) / 20) if n > 3 else 1
        x = (x.swapaxes(axis, -1) * fade).swapaxes(axis, -1)
    return xp.ascontiguousarray(x * (255 if dtype.startswith("u") else 1), dtype)


def contest(machine, name, x, *arguments, others=(), **options):
    there = [machine.xp.asarray(y) if isinstance(y, np.ndarray) else y for y in arguments]
    theirs = partial(getattr(library(machine), name), x, *there, **options)
    expected = getattr(library(machine), name)(x.astype("f8"), *there, **options)
    if x.dtype.kind == "u":
        expected = expected.clip(0, np.iinfo(x.dtype).max)  # a spline overshoots
    runs = {"CuPy" if machine.kind == "gpu" else "SciPy": theirs, **dict(others)}
    peers = {peer: Entry(run, expected, 0.1) for peer, run in runs.items()}
    run = partial(getattr(ndimage, name), x, *arguments, **options)
    moved = x.nbytes + expected.size * x.itemsize
    return Contest(Entry(run, expected, 1e-5 if x.dtype.kind == "f" else 0.01), peers, moved)


def affine(machine, shape, dtype, order):
    x, (matrix, offset), others = smooth(machine, shape, dtype), turned(shape), {}
    # OpenCV's cubic is no spline.
    if machine.kind == "cpu" and len(shape) == 2 and order < 2 and (cv2 := optional("cv2")):
        in_x_and_y = np.column_stack([matrix[::-1, ::-1], offset[::-1]])
        flags = cv2.WARP_INVERSE_MAP | (cv2.INTER_LINEAR if order else cv2.INTER_NEAREST)
        others["OpenCV"] = partial(cv2.warpAffine, x, in_x_and_y, shape[::-1], flags=flags)
    return contest(machine, "affine_transform", x, matrix, offset, order=order, others=others)


def zoom(machine, shape, dtype, factors, order):
    x, others = image(machine, shape, dtype), {}
    if order == 1 and x.dtype.kind == "f" and (torch := pytorch(machine)):
        size = [round(n * factor) for n, factor in zip(shape, factors, strict=True)]
        options = {"mode": "bilinear" if len(shape) == 2 else "trilinear", "align_corners": True}
        tensor = torch.from_dlpack(x)[None, None]
        others["PyTorch"] = partial(torch.nn.functional.interpolate, tensor, size, **options)
    return contest(machine, "zoom", x, factors, order=order, mode="mirror", others=others)


def rotation(machine, shape, dtype):
    return contest(machine, "rotate", smooth(machine, shape, dtype), 20, order=1, reshape=False)


def against_peers(machine):
    n, cube = SIDE[machine.kind], CUBE[machine.kind]
    for shape, dtype, order in [
        ((n, n), "float32", 1),
        ((n + 11, n - 7), "uint8", 1),
        ((n, n), "uint16", 1),
        ((n, n), "uint16", 0),
        ((n, n), "float32", 3),
        ((n // 2, n // 2), "float64", 3),
        ((cube // 2, cube, cube), "float32", 1),
    ]:
        title = f"affine_transform {label(shape)}, {ORDERS[order]}, {dtype}"
        yield Row(title, partial(affine, machine, shape, dtype, order))
    for shape, dtype, factors, order in [
        ((cube // 4, cube, cube), "float32", (3, 1, 1), 1),
        ((cube, cube, cube // 4), "float32", (1, 1, 3), 1),
        ((n // 2, n // 2), "float32", (1.7, 1.7), 1),
        ((cube // 4, cube // 2, cube // 2), "uint16", (2.5, 1.3, 1.3), 3),
    ]:
        title = f"zoom {label(shape)} by {label(factors)}, {ORDERS[order]}, {dtype}"
        yield Row(title, partial(zoom, machine, shape, dtype, factors, order))
    shape = (n // 2, n // 2, 3)
    yield Row(f"rotate {label(shape)}, linear, uint8", partial(rotation, machine, shape, "uint8"))


def variants(machine):
    shape = (SIDE[machine.kind],) * 2

    def warp(order="C", **options):
        x, (matrix, offset) = smooth(machine, shape, "float32"), turned(shape)
        options |= {"offset": offset, "order": 1}
        there = machine.xp.asarray(matrix)
        expected = library(machine).affine_transform(x.astype("f8"), there, **options)
        given = machine.xp.asarray(x, order=order)
        return Entry(partial(ndimage.affine_transform, given, matrix, **options), expected)

    plain = cache(warp)
    yield Row("affine_transform, Fortran order", lambda: (warp("F"), plain()))
    yield Row("affine_transform, mode reflect", lambda: (warp(mode="reflect"), plain()))
