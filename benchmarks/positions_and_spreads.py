"""`argmax` and `var` beside the peers."""

from functools import partial

import syclten
from benchmarks.convolution import label
from benchmarks.machines import optional
from benchmarks.tables import Contest, Row
from benchmarks.timing import Entry

SIDES = {"cpu": (3000, 2501, 3503), "gpu": (6000, 5001, 7003)}


def against_peers(machine):
    def prepare(name, shape, axis, dtype):
        x = (255 * machine.random(shape, "f8")).astype(dtype)
        expected = getattr(x.astype("f8"), name)(axis)
        on_cpu, options = machine.kind == "cpu", {"correction": 0} if name == "var" else {}
        runs = {"NumPy" if on_cpu else "CuPy": partial(getattr(machine.xp, name), x, axis)}
        torch = optional("torch") if on_cpu else machine.torch
        if torch and (name == "argmax" or x.dtype.kind == "f"):
            runs["PyTorch"] = partial(getattr(torch, name), torch.from_dlpack(x), axis, **options)
        tolerance = 1e-6 if name == "var" else 0
        peers = {peer: Entry(run, expected, 1e3 * tolerance) for peer, run in runs.items()}
        ours = Entry(partial(getattr(syclten, name), x, axis), expected, tolerance)
        return Contest(ours, peers, x.nbytes)

    side, *odd = SIDES[machine.kind]
    cases = [((side, side), axis, "float32") for axis in (None, 0, 1)]
    cases += [(tuple(odd), axis, dtype) for dtype in ("float64", "uint8") for axis in (0, 1)]
    for name in ("argmax", "var"):
        for shape, axis, dtype in cases:
            details = [f"axis {axis}"] * (axis is not None) + [dtype] * (dtype != "float32")
            title = ", ".join([f"{name} {label(shape)}", *details])
            yield Row(title, partial(prepare, name, shape, axis, dtype))
