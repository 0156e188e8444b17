"""`auto` beside the two methods that it chooses between, and beside the peers' FFT convolutions."""

import copy
from functools import partial

import syclten
from benchmarks.convolution import label
from benchmarks.tables import Row, Table, figure, ranking
from benchmarks.timing import Entry

SIDE = {"cpu": 2048, "gpu": 8192}
METHODS = ("auto", "direct", "fft")


class AgainstMethods(Table):
    header = (
        "Convolution",
        "`auto`, ms",
        "`direct`, ms",
        "`fft`, ms",
        "Peers, ms",
        "`auto` over the better",
    )
    repeated = METHODS

    def __init__(self, machine):
        super().__init__(copy.copy(machine))
        # These calls are long enough to hide their own launches.
        self.machine.calls_per_sample = min(machine.calls_per_sample, 2)

    def cells(self, row):
        entries = row.prepare()
        times, opencl = self.race(entries, peers=entries.keys() - METHODS)
        auto, direct, fft = ours = [times.pop(method) for method in METHODS]
        ratio = auto / min(direct, fft)
        return [
            *(figure(1e3 * time) for time in ours),
            ranking(times),
            f"{ratio:.2f}×",
            *opencl,
        ]


def contestants(machine, shape, taps):
    a, v = machine.random(shape), machine.random(taps)
    if machine.kind == "cpu":
        from scipy import signal

        peers = {
            "SciPy fftconvolve": partial(signal.fftconvolve, a, v, "same"),
            "SciPy oaconvolve": partial(signal.oaconvolve, a, v, "same"),
        }
    else:
        from cupyx.scipy import signal

        peers = {"CuPy": partial(signal.fftconvolve, a, v, "same")}
    expected = signal.fftconvolve(a.astype("f8"), v.astype("f8"), "same")
    ours = partial(syclten.convolve, a, v, "same")
    runs = {method: partial(ours, method=method) for method in METHODS} | peers
    return {name: Entry(run, expected) for name, run in runs.items()}


def against_methods(machine):
    n = SIDE[machine.kind]
    for shape, taps in [
        *(((n * n,), (k,)) for k in (3, 255, 1023, 2047, 4095)),
        ((128 * n,), (32 * n,)),
        *(((n, n), (k, k)) for k in (3, 31, 51, 71, 101)),
        ((n // 4 - 11, n // 4 + 29), (80, 95)),
    ]:
        title = f"convolve {label(shape)} with {label(taps)}, `auto`"
        yield Row(title, partial(contestants, machine, shape, taps))
