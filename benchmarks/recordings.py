"""Recursive filters and changes of rate beside the peers."""

import importlib
from functools import cache, partial

import numpy as np
import scipy.signal

from benchmarks.convolution import label
from benchmarks.morphology import SIDE
from benchmarks.tables import Contest, Row
from benchmarks.timing import Entry
from syclten import signal

BAND = scipy.signal.butter(4, [0.02, 0.2], "band", output="sos")


def library(machine):
    return importlib.import_module(
        "cupyx.scipy.signal" if machine.kind == "gpu" else "scipy.signal"
    )


def recording(machine, shape, dtype):
    return ((machine.random(shape, "f8") - 0.5) * 2000).astype(dtype)


def contest(machine, name, shape, dtype, leading=(), trailing=(), **options):
    """The reference is SciPy's, on the host."""
    x, xp = recording(machine, shape, dtype), machine.xp
    on_host = np.asarray(x.get() if machine.kind == "gpu" else x, "f8")
    leading = [np.asarray(y, "f4" if dtype == "float32" else "f8") for y in leading]
    expected = xp.asarray(getattr(scipy.signal, name)(*leading, on_host, *trailing, **options))
    theirs = partial(
        getattr(library(machine), name), *map(xp.asarray, leading), x, *trailing, **options
    )
    ours = partial(getattr(signal, name), *leading, x, *trailing, **options)
    # A steep polynomial magnifies any change of rounding: CuPy's scan is wrong by some percent.
    is_steep = "filt" in name and len(leading) == 2 and len(leading[1]) > 5
    loose = 1 if is_steep and machine.kind == "gpu" else 1e-2
    peers = {"CuPy" if machine.kind == "gpu" else "SciPy": Entry(theirs, expected, loose)}
    tolerance = 1e-5 if dtype == "float32" else 1e-8 if is_steep else 1e-10
    return Contest(Entry(ours, expected, tolerance), peers, x.nbytes + ours().nbytes)


def against_peers(machine):
    n = SIDE[machine.kind] ** 2
    one, many = (n,), (64, n // 64)
    polynomials = scipy.signal.butter(4, 0.1)
    steep = scipy.signal.butter(4, [0.02, 0.2], "band")
    for name, detail, shape, dtype, *arguments in [
        ("sosfilt", "4 sections", one, "float64", [BAND]),
        ("sosfilt", "4 sections", many, "float64", [BAND]),
        ("sosfilt", "4 sections", (5, n // 5 + 3), "float32", [BAND]),
        ("sosfilt", "4 sections, axis 0", (n // 384, 384), "int16", [BAND], [0]),
        ("sosfilt", "4 sections, axis 0", (n // 2, 2), "float32", [BAND], [0]),
        ("sosfilt", "4 sections", (48_000,), "float64", [BAND]),
        ("sosfiltfilt", "4 sections", many, "float64", [BAND]),
        ("sosfiltfilt", "4 sections", one, "float64", [BAND]),
        ("lfilter", "order 4", one, "float64", polynomials),
        ("lfilter", "order 8, serial", (n // 16,), "float64", steep),
        ("filtfilt", "order 8, serial", many, "float64", steep),
        ("filtfilt", "101 taps", many, "float64", [scipy.signal.firwin(101, 0.1), [1]]),
        ("resample_poly", "160/147", one, "float64", [], [160, 147]),
        ("resample_poly", "160/147", one, "float32", [], [160, 147]),
        ("resample_poly", "147/320, axis 0", (n // 2, 2), "int16", [], [147, 320]),
        ("resample_poly", "1/8", many, "float32", [], [1, 8, 1]),
        ("decimate", "by 10", many, "float64", [], [10]),
        ("savgol_filter", "31 samples", many, "float64", [], [31, 3]),
        ("hilbert", "along each channel", (64, n // 72), "float64"),
    ]:
        title = f"{name} {label(shape)}, {detail}, {dtype}"
        yield Row(title, partial(contest, machine, name, shape, dtype, *arguments))


def variants(machine):
    shape = (64, SIDE[machine.kind] ** 2 // 64)

    def filtering(is_silent=False):
        x = recording(machine, shape, "f8")
        x[:, 100:] *= not is_silent
        expected = scipy.signal.sosfilt(BAND, x.get() if machine.kind == "gpu" else x)
        return Entry(partial(signal.sosfilt, BAND, x), machine.xp.asarray(expected), 1e-10)

    plain = cache(filtering)
    yield Row("sosfilt, a silent tail", lambda: (filtering(True), plain()))
