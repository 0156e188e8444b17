"""Running sums and sums beside the peers, and in awkward forms beside the plain one."""

from functools import partial

import numpy as np

import syclten
from benchmarks import eigen
from benchmarks.convolution import SIDE, label
from benchmarks.machines import optional
from benchmarks.tables import Contest, Row
from benchmarks.timing import Entry

# The function, the input's shape, the axis, and the speed-up to reach.
CASES = {
    "cpu": [
        ("cumsum", (2**24,), 0, 1.5),
        ("cumsum", (4096, 4096), 0, 2.5),
        ("cumsum", (4096, 4096), 1, 1),
        *(("sum", (4096, 4096), axis, 1) for axis in (None, 0, 1)),
        ("cumsum", (3001, 5003), 0, 2.5),
        ("cumsum", (3001, 5003), 1, 1),
        ("cumsum", (1_600_003, 10), 1, 1),
        ("sum", (3001, 5003), 0, 1),
    ],
    "gpu": [
        ("cumsum", (2**26,), 0, 0.9),
        ("cumsum", (8192, 8192), 0, 8),
        ("cumsum", (8192, 8192), 1, 1.7),
        *(("sum", (8192, 8192), axis, 0.9) for axis in (None, 0, 1)),
        ("cumsum", (7001, 9001), 0, 8),
        ("cumsum", (7001, 9001), 1, 1.7),
        ("cumsum", (6_400_003, 10), 1, 1.7),
        ("sum", (7001, 9001), 0, 0.9),
    ],
}
SERIAL_DRIFT = 1e-2  # what adding float32 terms one by one may lose


def entry(*arguments, **options):
    return with_data(*arguments, **options)[0]


def with_data(machine, name, shape, axis, dtype="f4", order="C", form=None):
    x = machine.random(shape, dtype)
    expected = getattr(x, name)(axis, "f8")
    on_device = machine.xp.asarray(machine.put(x), order=order)
    out = machine.empty(expected.shape, dtype, order)
    if form == "NumPy":
        on_device, out = x, np.empty(expected.shape, dtype)
    elif form == "slice":
        on_device = machine.empty([n + 13 for n in shape], dtype)[
            tuple(slice(5, 5 + n) for n in shape)
        ]
        on_device[...] = machine.put(x)
    return Entry(partial(getattr(syclten, name), on_device, axis, out=out), expected, 1e-5), x


def peers(machine, name, x, axis, shape):
    on_cpu, out = machine.kind == "cpu", machine.reference_xp.empty(shape, x.dtype)
    own = partial(getattr(machine.xp, name), machine.put(x), axis=axis, out=machine.empty(shape))
    runs = {"dpnp" if on_cpu else "CuPy": own}
    if torch := optional("torch") if on_cpu else machine.torch:
        dim = tuple(range(x.ndim)) if axis is None else axis
        runs["PyTorch"] = partial(
            getattr(torch, name), torch.from_dlpack(x), dim, out=torch.from_dlpack(out)
        )
    if on_cpu:
        runs["NumPy"] = partial(getattr(np, name), x, axis, out=out)
    if on_cpu and name == "cumsum" and eigen.library():
        runs["Eigen"] = eigen.caller("cumsum", x, out, x.ndim, axis)
    return runs


def against_peers(machine):
    def prepare(name, shape, axis):
        ours, x = with_data(machine, name, shape, axis)
        runs = peers(machine, name, x, axis, ours.expected.shape)
        entries = {peer: Entry(run, ours.expected, SERIAL_DRIFT) for peer, run in runs.items()}
        return Contest(ours, entries, x.nbytes + ours.expected.size * x.itemsize)

    for name, shape, axis, target in CASES[machine.kind]:
        where = "" if axis is None or len(shape) == 1 else f", axis {axis}"
        yield Row(f"{name} {label(shape)}{where}", target, partial(prepare, name, shape, axis))


def variants(machine):
    n = SIDE[machine.kind]

    def row(name, title, target, shape=(n, n), axis=1, **options):
        def prepare():
            return entry(machine, name, shape, axis, **options), entry(machine, name, (n, n), 1)

        return Row(f"{name}, {title}", target, prepare)

    for name in ("cumsum", "sum"):
        yield row(name, "Fortran order", 1.3, axis=0, order="F")
        yield row(name, "a slice with an offset", 1.3, form="slice")
        if machine.kind == "cpu":
            yield row(name, "NumPy input", 1.3, form="NumPy")
            yield row(name, "float64", 2.3, dtype="f8")
    yield row("cumsum", "ten times the data", 12, shape=(5 * n, 2 * n))
