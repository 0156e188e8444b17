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
    x, y, library = machine.put(x), machine.put(y), "dpnp" if machine.kind == "cpu" else "CuPy"
    ours = Entry(lambda: ((lazy(x) - y) ** 2).sum().eval(), expected)
    return Contest(ours, {library: Entry(lambda: ((x - y) ** 2).sum(), expected)}, 2 * x.nbytes)


def filter_bank(machine, shape, patch, count):
    x, filters = machine.random(shape), machine.random((count, *patch))
    windows = machine.reference_xp.lib.stride_tricks.sliding_window_view(x, patch)
    expected = windows.reshape(-1, filters[0].size).astype("f8") @ filters.reshape(count, -1).T
    x, filters, pairs = machine.put(x), machine.put(filters), [(1, 1), (2, 2)]
    out, patches = machine.empty(expected.shape), machine.empty((len(expected), *patch))

    def fused():
        return lazy(x).extract_patches(patch).contract(filters, pairs).eval(out)

    def in_two_steps(method):
        rows = syclten.extract_patches(x, patch, out=patches).reshape(len(out), -1)
        return syclten.matmul(rows, filters.reshape(count, -1).T, out, method=method)

    peers = {
        f"extracting, then `{method}`": Entry(partial(in_two_steps, method), expected)
        for method in ("tiled", "blas")
    }
    return Contest(Entry(fused, expected), peers, x.nbytes + out.nbytes, out.size * filters[0].size)


def against_peers(machine):
    n = SIDE[machine.kind]
    for shape in [(n, n), (n * 3 // 4 + 1, n * 5 // 4 + 3)]:
        title = f"lazy sum of squared differences {label(shape)}"
        yield Row(
            title, 3 if machine.kind == "cpu" else 2, partial(squared_differences, machine, shape)
        )
    for shape, patch, count in [((1024, 1024), (5, 5), 32), ((901, 1103), (4, 7), 24)]:
        title = f"lazy patches {label(shape)}, {label(patch)}, with {count} filters"
        yield Row(title, 1, partial(filter_bank, machine, shape, patch, count))


def variants(machine):
    def prepare(shape):
        xp, weights = machine.reference_xp, machine.random((7, 7)) - 0.5
        image = (machine.random(shape) * 256).astype("u1")
        expected = 2 * abs(convolution.reference(machine, xp.pad(image, 3, "reflect"), weights))
        x, w, out = machine.put(image), machine.put(weights), machine.empty(shape)

        def fused():
            return (abs(lazy(x).astype("f4").pad(3, "reflect").correlate(w)) * 2).eval(out)

        return Entry(fused, expected), convolution.entry(machine, shape, (7, 7))

    n = SIDE[machine.kind]
    for shape in [(n, n), (n * 3 // 4 + 1, n * 5 // 4 + 3)]:
        title = f"7×7, lazy: uint8 {label(shape)}, reflected, then `abs` and `* 2`"
        yield Row(title, 1.3, partial(prepare, shape))
