"""Launches the kernels of `language_probes.py`, which are no part of the package."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import syclten._ops
from syclten._arrays.placement import place
from syclten._core.launches import Launch, Pointer
from tests.targets import ROOT, to_host

HERE = Path(__file__).parent

# The compiler imports this module to read a spec, and then looks for its factory in that package.
syclten._ops.__path__.append(str(HERE))


@dataclass(frozen=True)
class Probe:
    name: str
    options: tuple = ()
    items: int = 1
    resident = 1

    @property
    def factory(self):
        return f"language_probes.{self.name}"


def digest(dialect, spec):
    """In place of the cache's own, which follows imports within the package only."""
    paths = [*sorted(ROOT.glob("syclten/_device/**/*.py")), HERE / "language_probes.py"]
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()


def run(device, probe, arrays, *arguments, groups=1, words=()):
    """The arrays after the launch. The kernel takes them, and then the other arguments."""
    arrays = [device.put(array) for array in arrays]
    placement = place({"first": arrays[0]})
    pointers = (Pointer(slot, 0) for slot in range(len(arrays)))
    runnable = placement.engine.load(Launch(probe, groups, probe.items, (*pointers, *arguments)))
    runnable(placement, arrays, [placement.address(array) for array in arrays], words)
    placement.finish()
    return [to_host(array) for array in arrays]
