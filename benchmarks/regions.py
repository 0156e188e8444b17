"""Labels, measurements and distances beside the peers, and on hard data beside plain."""

from functools import cache, partial

import numpy as np

from benchmarks.convolution import label
from benchmarks.filters import library
from benchmarks.machines import optional
from benchmarks.morphology import CUBE, SIDE, blobs
from benchmarks.tables import Contest, Row
from benchmarks.timing import Entry
from syclten import ndimage


def first(function, *arguments, **options):
    return function(*arguments, **options)[0]


def peer_name(machine):
    return "CuPy" if machine.kind == "gpu" else "SciPy"


def labelled(machine, x, structure=None):
    expected = library(machine).label(x, structure)[0].astype("f8")
    return Entry(partial(first, ndimage.label, x, structure), expected, 0)


def labelling(machine, shape, connectivity):
    x, full = blobs(machine, shape), np.ones((3,) * len(shape)) if connectivity > 1 else None
    ours, runs = labelled(machine, x, full), {}
    if machine.kind == "cpu" and len(shape) == 2 and (cv2 := optional("cv2")):
        runs["OpenCV"] = lambda: cv2.connectedComponents(x.view("u1"), None, 4 * connectivity)[1]
    if machine.kind == "cpu" and len(shape) == 3 and (cc3d := optional("cc3d")):
        runs["cc3d"] = partial(cc3d.connected_components, x, connectivity=6 if full is None else 26)
    # Those two number their objects in orders of their own.
    peers = {peer: Entry(run, ours.expected, 1) for peer, run in runs.items()}
    peers[peer_name(machine)] = Entry(
        partial(first, library(machine).label, x, full), ours.expected, 1
    )
    return Contest(ours, peers, 5 * x.size)


def distance(machine, x):
    expected = library(machine).distance_transform_edt(x)
    return Entry(partial(ndimage.distance_transform_edt, x), expected, 1e-15)


def distances(machine, shape):
    x = blobs(machine, shape)
    ours, runs = (
        distance(machine, x),
        {peer_name(machine): partial(library(machine).distance_transform_edt, x)},
    )
    if machine.kind == "cpu" and len(shape) == 2 and (cv2 := optional("cv2")):
        runs["OpenCV"] = partial(
            cv2.distanceTransform, x.view("u1"), cv2.DIST_L2, cv2.DIST_MASK_PRECISE
        )
    if machine.kind == "cpu" and (edt := optional("edt")):
        runs["edt"] = partial(edt.edt, x, parallel=0)
    return Contest(
        ours, {peer: Entry(run, ours.expected) for peer, run in runs.items()}, 9 * x.size
    )


def measurement(machine, name, shape, dtype, is_noise=False):
    x = (200 * machine.random(shape)).astype(dtype)
    labels, count = library(machine).label(
        machine.random(shape) > 0.7 if is_noise else blobs(machine, shape)
    )
    index = np.arange(1, int(count) + 1)
    theirs = partial(getattr(library(machine), name), x, labels, machine.xp.asarray(index))
    expected = getattr(library(machine), name)(x.astype("f8"), *theirs.args[1:])
    ours = Entry(partial(getattr(ndimage, name), x, labels, index), expected, 1e-12)
    return Contest(ours, {peer_name(machine): Entry(theirs, expected)}, x.nbytes + labels.nbytes)


def against_peers(machine):
    n, cube = SIDE[machine.kind], CUBE[machine.kind]
    for shape, connectivity in [((n, n), 1), ((n + 11, n - 7), 2), ((cube,) * 3, 1)]:
        title = f"label {label(shape)}, connectivity {connectivity}"
        yield Row(title, partial(labelling, machine, shape, connectivity))
    for shape in [(n, n), (cube,) * 3]:
        yield Row(f"distance_transform_edt {label(shape)}", partial(distances, machine, shape))
    cases = [
        ("mean", "float32", False),
        ("variance", "uint16", False),
        ("maximum", "float32", False),
        ("mean", "float64", True),
    ]
    # CuPy takes minutes over all but the first.
    for name, dtype, is_noise in cases if machine.kind == "cpu" else cases[:1]:
        title = f"{name} of each label {label((n, n))}, {dtype}{', tiny objects' * is_noise}"
        yield Row(title, partial(measurement, machine, name, (n, n), dtype, is_noise))


def spiral(n):
    """One path, with a gap of one element between its turns."""
    y, x = np.ogrid[:n, :n]
    ring = np.minimum(np.minimum(y, x), np.minimum(n - 1 - y, n - 1 - x))
    return (ring % 2 == 0) ^ ((y == ring + 1) & (x == ring) & (2 * y < n))


def variants(machine):
    n, xp = SIDE[machine.kind], machine.xp
    plain = cache(lambda: labelled(machine, blobs(machine, (n, n))))
    for title, make in {
        "noise": lambda: machine.random((n, n)) < 0.593,
        "a spiral": lambda: xp.asarray(spiral(n)),
        "all ones": lambda: xp.ones((n, n), bool),
        "Fortran order": lambda: xp.asfortranarray(blobs(machine, (n, n))),
    }.items():
        yield Row(f"label, {title}", lambda make=make: (labelled(machine, make()), plain()))

    def far_from_one():
        x = xp.ones((n, n), bool)
        x[n // 3, n // 5] = False
        return distance(machine, x), distance(machine, blobs(machine, (n, n)))

    yield Row("distance_transform_edt, one zero", far_from_one)
