"""Running sums and sums beside the peers, and in awkward forms beside the plain one."""

from functools import partial

import syclten
from benchmarks import eigen
from benchmarks.convolution import SIDE, label, laid_out
from benchmarks.machines import optional
from benchmarks.tables import Contest, Row
from benchmarks.timing import Entry

# The function, the input's shape and the axis.
CASES = {
    "cpu": [
        ("cumsum", (2**24,), 0),
        ("cumsum", (4096, 4096), 0),
        ("cumsum", (4096, 4096), 1),
        *(("sum", (4096, 4096), axis) for axis in (None, 0, 1)),
        ("cumsum", (3001, 5003), 0),
        ("cumsum", (3001, 5003), 1),
        ("cumsum", (1_600_003, 10), 1),
        ("sum", (3001, 5003), 0),
    ],
    "gpu": [
        ("cumsum", (2**26,), 0),
        ("cumsum", (8192, 8192), 0),
        ("cumsum", (8192, 8192), 1),
        *(("sum", (8192, 8192), axis) for axis in (None, 0, 1)),
        ("cumsum", (7001, 9001), 0),
        ("cumsum", (7001, 9001), 1),
        ("cumsum", (6_400_003, 10), 1),
        ("sum", (7001, 9001), 0),
    ],
}
SERIAL_DRIFT = 1e-2  # what adding float32 terms one by one may lose


def entry(*arguments, **options):
    return with_data(*arguments, **options)[0]


def with_data(machine, name, shape, axis, dtype="f4", **layout):
    x = machine.random(shape, dtype)
    run = partial(getattr(syclten, name), laid_out(machine, x, **layout), axis)
    return Entry(run, getattr(x, name)(axis, "f8"), 1e-5), x


def peers(machine, name, x, axis):
    on_cpu = machine.kind == "cpu"
    runs = {"NumPy" if on_cpu else "CuPy": partial(getattr(machine.xp, name), x, axis=axis)}
    if opencl := machine.opencl:
        runs["dpnp"] = partial(getattr(opencl.xp, name), opencl.put(x), axis=axis)
    if torch := optional("torch") if on_cpu else machine.torch:
        dim = tuple(range(x.ndim)) if axis is None else axis
        runs["PyTorch"] = partial(getattr(torch, name), torch.from_dlpack(x), dim)
    if on_cpu and name == "cumsum" and eigen.library():
        runs["Eigen"] = eigen.caller("cumsum", [x], x.shape, x.ndim, axis)
    return runs


def against_peers(machine):
    def prepare(name, shape, axis):
        ours, x = with_data(machine, name, shape, axis)
        runs = peers(machine, name, x, axis)
        entries = {peer: Entry(run, ours.expected, SERIAL_DRIFT) for peer, run in runs.items()}
        return Contest(ours, entries, x.nbytes + ours.expected.size * x.itemsize)

    for name, shape, axis in CASES[machine.kind]:
        where = "" if axis is None or len(shape) == 1 else f", axis {axis}"
        yield Row(f"{name} {label(shape)}{where}", partial(prepare, name, shape, axis))


def variants(machine):
    n = SIDE[machine.kind]

    def row(name, title, shape=(n, n), axis=1, **options):
        def prepare():
            return entry(machine, name, shape, axis, **options), entry(machine, name, (n, n), 1)

        return Row(f"{name}, {title}", prepare)

    for name in ("cumsum", "sum"):
        yield row(name, "Fortran order", axis=0, order="F")
        yield row(name, "a slice with an offset", sliced=True)
        if machine.kind == "cpu":
            yield row(name, "float64", dtype="f8")
    yield row("cumsum", "ten times the data", shape=(5 * n, 2 * n))
