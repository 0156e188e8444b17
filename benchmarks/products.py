"""Matrix products beside the peers, and `auto` beside the methods that it chooses between."""

from functools import partial

import numpy as np

import syclten
from benchmarks import eigen
from benchmarks.convolution import label
from benchmarks.tables import Contest, Row
from benchmarks.timing import Entry

# m, k, n and the dtype.
CASES = {
    "cpu": [(2048, 2048, 2048, "f4"), (2001, 1999, 2103, "f4")],
    "gpu": [(4096, 4096, 4096, "f4"), (4096, 4096, 4096, "i4"), (4001, 3999, 4203, "f4")],
}
SCALE = {"cpu": 1, "gpu": 2}


def operands(machine, a_shape, b_shape, dtype):
    if dtype == "i4":
        return [(100 * machine.random(shape)).astype(dtype) for shape in (a_shape, b_shape)]
    return machine.random(a_shape, dtype), machine.random(b_shape, dtype)


def entry(machine, a_shape, b_shape, dtype="f4", order="C", given=None):
    a, b = given or operands(machine, a_shape, b_shape, dtype)
    expected = a.astype("f8") @ b.astype("f8")
    a, b = (machine.xp.asarray(x, order=order) for x in (a, b))
    return Entry(
        partial(syclten.matmul, a, b, method="tiled"),
        expected,
        1e-5 if dtype != "i4" else 0,
    )


def against_peers(machine):
    def prepare(m, k, n, dtype):
        a, b = operands(machine, (m, k), (k, n), dtype)
        ours = entry(machine, None, None, dtype, given=(a, b))
        library = "NumPy" if machine.kind == "cpu" else "cuBLAS" if dtype == "f4" else "CuPy"
        runs = {library: partial(machine.xp.matmul, a, b)}
        if opencl := machine.opencl:
            runs["dpnp"] = partial(opencl.xp.matmul, opencl.put(a), opencl.put(b))
        if machine.kind == "cpu" and eigen.library():
            runs["Eigen"] = eigen.caller("matmul", [a, b], (m, n))
        peers = {name: ours._replace(run=run) for name, run in runs.items()}
        return Contest(ours, peers, a.nbytes + b.nbytes + m * n * a.itemsize, m * k * n)

    for m, k, n, dtype in CASES[machine.kind]:
        title = f"matmul {m}×{k} by {k}×{n}, {np.dtype(dtype)}, `tiled`"
        yield Row(title, partial(prepare, m, k, n, dtype))


def against_library(machine):
    def prepare(a_shape, b_shape):
        tiled = entry(machine, a_shape, b_shape)._replace(tolerance=1e-3)
        auto = partial(tiled.run, method="auto")
        own = partial(machine.xp.matmul, *tiled.run.args)
        return {
            "auto": tiled._replace(run=auto),
            "tiled": tiled,
            "library": tiled._replace(run=own),
        }

    n = 4000 * SCALE[machine.kind]
    for a_shape, b_shape in [
        ((n // 4, n // 4), (n // 4, n // 4)),
        ((n, n), (n,)),
        ((n,), (n, n)),
        ((n, 1), (1, n)),
        ((n * 50, 4, 4), (n * 50, 4, 4)),
        ((n * 500, 3), (3, 3)),
        ((n * 4, 16, 16), (n * 4, 16, 16)),
        ((n // 4, 64, 64), (n // 4, 64, 64)),
        ((n * n // 2,), (n * n // 2,)),
        ((3, n * 500), (n * 500, 3)),
        ((24, n * 100), (n * 100, 24)),
    ]:
        yield Row(f"{label(a_shape)} @ {label(b_shape)}", partial(prepare, a_shape, b_shape))


def variants(machine):
    square = [(1536 * SCALE[machine.kind],) * 2] * 2

    def prepare(**options):
        return entry(machine, *square, **options), entry(machine, *square)

    yield Row("matmul, Fortran order", partial(prepare, order="F"))
    if machine.kind == "cpu":
        yield Row("matmul, float64", partial(prepare, dtype="f8"))
