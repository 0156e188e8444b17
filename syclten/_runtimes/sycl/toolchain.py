"""Where the SYCL compiler's packages are.

numba-dpex's wheels stop at Python 3.11, but the part in use is pure Python. Later Pythons keep it
in a private folder, with its own numba and NumPy, so that the user's are not held back.
"""

import hashlib
import platform
import sys
from pathlib import Path
from typing import NamedTuple

import platformdirs

from syclten._compiler.packages import installed_version
from syclten._compiler.process import Toolchain

PACKAGES = ("numba-dpex", "dpcpp-llvm-spirv", "numba", "llvmlite")


class Pin(NamedTuple):
    name: str
    version: str
    sha256: str


BUILT_FOR_3_11 = [
    Pin("numba-dpex", "0.23.0", "3411962fc7d20cdf639aa698a6289033fd133b8122f5cfb4208e597e22aa578d"),
    Pin(
        "dpcpp-llvm-spirv",
        "2024.2.0",
        "6b090eb836186055d26f3e8f125372f9c8a1b7def3c323a74a6e868c61b21d1e",
    ),
]
LLVMLITE_FOR_3_13 = Pin(
    "llvmlite", "0.44.0", "46224058b13c96af1365290bdfebe9a6264ae62fb79b2b55693deed11657a8bf"
)
BUILT_FOR = {
    "3.12": [
        Pin("numba", "0.61.2", "5b1bb509d01f23d70325d3a5a0e237cbc9544dd50e50588bc581ba860c213546"),
        Pin(
            "llvmlite", "0.44.0", "c0143a5ef336da14deaa8ec26c5449ad5b6a2b564df82fcef4be040b9cacfea9"
        ),
        Pin("numpy", "2.2.6", "fd83c01228a688733f1ded5201c678f0c53ecc1006ffbc404db9f7a899ac6249"),
    ],
    "3.13": [
        Pin("numba", "0.61.2", "bdbca73ad81fa196bd53dc12e3aaf1564ae036e0c125f237c7644fe64a4928ab"),
        LLVMLITE_FOR_3_13,
        Pin("numpy", "2.2.6", "1bc23a79bfabc5d056d106f9befb8d50c31ced2fbc70eedb8155aec74a45798f"),
    ],
    "3.14": [
        Pin("numba", "0.63.1", "f0938764afa82a47c0e895637a6c55547a42c9e1d35cac42285b1fa60a8b02bb"),
        Pin("numpy", "2.3.5", "fffe29a1ef00883599d1dc2c51aa2e5d80afe49523c261a74933df395c15c520"),
    ],
}
# numba-dpex needs this llvmlite's LLVM. It has no wheel for 3.14, but is loaded through ctypes.
BORROWED_BY = {"3.14": {"3.13": [LLVMLITE_FOR_3_13]}}
PYTHON = "{}.{}".format(*sys.version_info)


def wheels() -> dict[str, list[Pin]]:
    """What the private folder holds, by the Python that it was built for. Empty without one."""
    if why_not_this_system() or PYTHON not in BUILT_FOR:
        return {}
    return {"3.11": BUILT_FOR_3_11, **BORROWED_BY.get(PYTHON, {}), PYTHON: BUILT_FOR[PYTHON]}


def why_not_this_system() -> str | None:
    if (platform.system(), platform.machine()) == ("Linux", "x86_64"):
        return None
    return f"SYCL needs x86-64 Linux, not {platform.machine()} {platform.system()}"


def private_folder() -> Path:
    """It appears only once it is whole, and other pins give another."""
    digest = hashlib.sha256(repr(wheels()).encode()).hexdigest()
    return platformdirs.user_data_path("syclten") / f"compiler-{PYTHON}-{digest[:8]}"


def is_whole(folder: Path) -> bool:
    names = (pin.name.replace("-", "_") for pins in wheels().values() for pin in pins)
    return all((folder / name / "__init__.py").exists() for name in names)


def toolchain() -> Toolchain:
    if not wheels():
        return Toolchain({name: installed_version(name) for name in PACKAGES})
    versions = {pin.name: pin.version for pins in wheels().values() for pin in pins}
    return Toolchain({name: versions[name] for name in PACKAGES}, str(private_folder()))


def why_no_compiler() -> str | None:
    """The cause and the cure, or None if it is installed."""
    if cause := why_not_this_system():
        return cause
    if wheels():
        cure = f"on Python {PYTHON} it is a separate download; run: python -m syclten setup"
        return None if is_whole(private_folder()) else cure
    if PYTHON not in ("3.10", "3.11"):
        return f"numba-dpex does not run on Python {PYTHON}; use 3.10 to 3.14, or NumPy arrays"
    missing = ", ".join(name for name in PACKAGES if not installed_version(name))
    return (
        f"{missing} is not installed; reinstall syclten with its dependencies" if missing else None
    )
