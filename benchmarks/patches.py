"""Patches beside the peers."""

from functools import partial

import syclten
from benchmarks import eigen
from benchmarks.convolution import label
from benchmarks.machines import optional
from benchmarks.tables import Contest, Row
from benchmarks.timing import Entry

# The image's shape, a patch's, and the speed-up to reach.
CASES = {
    "cpu": [((1024, 1024), (5, 5), 2.5), ((901, 1103), (4, 7), 2.5)],
    "gpu": [((2048, 2048), (5, 5), 1.5), ((1901, 2103), (4, 7), 1.5)],
}


def entry(machine, shape, patch, given=None):
    x = machine.random(shape) if given is None else given
    windows = machine.reference_xp.lib.stride_tricks.sliding_window_view(x, patch)
    expected = windows.reshape(-1, *patch)
    out = machine.empty(expected.shape)
    return Entry(partial(syclten.extract_patches, machine.put(x), patch, out=out), expected, 0)


def against_peers(machine):
    def prepare(shape, patch):
        xp, x, on_cpu = machine.reference_xp, machine.random(shape), machine.kind == "cpu"
        ours, windows = (
            entry(machine, shape, patch, x),
            xp.lib.stride_tricks.sliding_window_view(x, patch),
        )
        expected = ours.expected
        out = xp.empty_like(expected)

        def copy_windows():
            out.reshape(windows.shape)[...] = windows
            return out

        peers = {"NumPy" if on_cpu else "CuPy": Entry(copy_windows, expected, 0)}
        if torch := optional("torch") if on_cpu else machine.torch:
            unfold = partial(torch.nn.functional.unfold, torch.from_dlpack(x)[None, None], patch)
            peers["PyTorch"] = Entry(unfold, expected.reshape(len(expected), -1).T, 0)
        if on_cpu and eigen.library():
            peers["Eigen"] = Entry(eigen.caller("patches", x, out), expected, 0)
        return Contest(ours, peers, x.nbytes + expected.nbytes)

    for shape, patch, target in CASES[machine.kind]:
        yield Row(f"patches {label(shape)}, {label(patch)}", target, partial(prepare, shape, patch))
