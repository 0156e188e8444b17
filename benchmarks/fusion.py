"""Lazy expressions beside the same steps taken one by one."""

from functools import partial

import syclten
from benchmarks import convolution
from benchmarks.convolution import SIDE, label
from benchmarks.tables import Contest, Row
from benchmarks.timing import Entry
from syclten import lazy


def squared_differences(machine, shape):
    x, y = machine.random(shape), machine.random(shape)
    expected = ((x - y) ** 2).sum(dtype="f8")
    ours = Entry(partial(lambda x, y: ((lazy(x) - y) ** 2).sum().eval(), x, y), expected)
    plain = Entry(partial(lambda x, y: ((x - y) ** 2).sum(), x, y), expected)
    peers = {"NumPy" if machine.kind == "cpu" else "CuPy": plain}
    if machine.opencl:
        peers["dpnp"] = machine.opencl.twin(plain)
    return Contest(ours, peers, 2 * x.nbytes)


def filter_bank(machine, shape, patch, count):
    x, filters = machine.random(shape), machine.random((count, *patch))
    windows = machine.xp.lib.stride_tricks.sliding_window_view(x, patch)
    expected = windows.reshape(-1, filters[0].size).astype("f8") @ filters.reshape(count, -1).T

    def fused(x, filters):
        return lazy(x).extract_patches(patch).contract(filters, [(1, 1), (2, 2)]).eval()

    def in_two_steps(method):
        rows = syclten.extract_patches(x, patch).reshape(len(expected), -1)
        return syclten.matmul(rows, filters.reshape(count, -1).T, method=method)

    peers = {
        f"extracting, then `{method}`": Entry(partial(in_two_steps, method), expected)
        for method in ("tiled", "blas")
    }
    ours = Entry(partial(fused, x, filters), expected)
    return Contest(ours, peers, x.nbytes + 4 * expected.size, expected.size * filters[0].size)


def against_peers(machine):
    n = SIDE[machine.kind]
    for shape in [(n, n), (n * 3 // 4 + 1, n * 5 // 4 + 3)]:
        title = f"lazy sum of squared differences {label(shape)}"
        yield Row(title, partial(squared_differences, machine, shape))
    for shape, patch, count in [((1024, 1024), (5, 5), 32), ((901, 1103), (4, 7), 24)]:
        title = f"lazy patches {label(shape)}, {label(patch)}, with {count} filters"
        yield Row(title, partial(filter_bank, machine, shape, patch, count))


def variants(machine):
    def prepare(shape):
        xp, weights = machine.xp, machine.random((7, 7)) - 0.5
        image = (machine.random(shape) * 256).astype("u1")
        expected = 2 * abs(convolution.reference(machine, xp.pad(image, 3, "reflect"), weights))

        def fused(x, w):
            return (abs(lazy(x).astype("f4").pad(3, "reflect").correlate(w)) * 2).eval()

        return Entry(partial(fused, image, weights), expected), convolution.entry(
            machine, shape, (7, 7)
        )

    n = SIDE[machine.kind]
    for shape in [(n, n), (n * 3 // 4 + 1, n * 5 // 4 + 3)]:
        title = f"7×7, lazy: uint8 {label(shape)}, reflected, then `abs` and `* 2`"
        yield Row(title, partial(prepare, shape))
