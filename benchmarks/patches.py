"""Patches beside the peers."""

from functools import partial

import syclten
from benchmarks import eigen
from benchmarks.convolution import label
from benchmarks.machines import optional
from benchmarks.tables import Contest, Row
from benchmarks.timing import Entry

# The image's shape and a patch's.
CASES = {
    "cpu": [((1024, 1024), (5, 5)), ((901, 1103), (4, 7))],
    "gpu": [((2048, 2048), (5, 5)), ((1901, 2103), (4, 7))],
}


def copy_windows(machine, x, patch):
    return machine.xp.lib.stride_tricks.sliding_window_view(x, patch).reshape(-1, *patch)


def entry(machine, shape, patch):
    x = machine.random(shape)
    return Entry(partial(syclten.extract_patches, x, patch), copy_windows(machine, x, patch), 0)


def against_peers(machine):
    def prepare(shape, patch):
        ours, on_cpu = entry(machine, shape, patch), machine.kind == "cpu"
        x, expected = ours.run.args[0], ours.expected
        copy = ours._replace(run=partial(copy_windows, machine, x, patch))
        peers = {"NumPy" if on_cpu else "CuPy": copy}
        if torch := optional("torch") if on_cpu else machine.torch:
            unfold = partial(torch.nn.functional.unfold, torch.from_dlpack(x)[None, None], patch)
            peers["PyTorch"] = Entry(unfold, expected.reshape(len(expected), -1).T, 0)
        if on_cpu and eigen.library():
            peers["Eigen"] = ours._replace(run=eigen.caller("patches", [x], expected.shape))
        return Contest(ours, peers, x.nbytes + expected.nbytes)

    for shape, patch in CASES[machine.kind]:
        yield Row(f"patches {label(shape)}, {label(patch)}", partial(prepare, shape, patch))
