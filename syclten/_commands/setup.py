"""Download the compiler that dpnp arrays need on Python 3.12 and later. It is safe to repeat."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from syclten._compiler.packages import installed_version
from syclten._core.errors import CompileError
from syclten._runtimes.sycl import toolchain


def run() -> int:
    if not installed_version("dpnp"):
        print("Nothing to set up: only dpnp arrays need it, and dpnp is not installed.")
    elif toolchain.wheels():
        folder = toolchain.private_folder()
        try:
            _install_once(folder)
        except OSError as error:
            raise CompileError(f"{error}; set XDG_DATA_HOME to a folder with room") from error
        print(f"The kernel compiler for dpnp arrays is ready, in {folder}")
    elif cause := toolchain.why_no_compiler():
        raise CompileError(f"dpnp arrays have no kernel compiler: {cause}")
    else:
        print(f"Nothing to set up: on Python {toolchain.PYTHON} the compiler comes with syclten.")
    return 0


def _install_once(folder: Path) -> None:
    import fcntl  # Windows has none, and never gets here

    if toolchain.is_whole(folder) and not any(folder.parent.glob("partial-*")):
        return
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with open(folder.parent / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # another setup may be at work, or the pip of a killed one
        for abandoned in folder.parent.glob("partial-*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        if toolchain.is_whole(folder):
            return
        print("Downloading the kernel compiler: about 80 MB, and 270 MB once unpacked", flush=True)
        with tempfile.TemporaryDirectory(prefix="partial-", dir=folder.parent) as partial:
            for python, pins in toolchain.wheels().items():
                _install(pins, python, Path(partial), lock.fileno())
            shutil.rmtree(folder, ignore_errors=True)
            os.rename(Path(partial, "packages"), folder)


def _install(pins: Sequence[toolchain.Pin], python: str, partial: Path, lock: int) -> None:
    """pip knows the user's index, proxy and certificates, checks the hashes and shows progress."""
    listed = partial / "requirements.txt"
    listed.write_text(
        "".join(f"{name}=={version} --hash=sha256:{digest}\n" for name, version, digest in pins)
    )
    command = [
        *(sys.executable, "-m", "pip", "install", "--require-hashes", "--requirement", str(listed)),
        *("--no-deps", "--only-binary=:all:", "--python-version", python),
        *("--target", str(partial / "packages"), "--upgrade", "--no-user", "--prefix="),
        *("--disable-pip-version-check", "--root-user-action=ignore"),
    ]
    if subprocess.run(command, check=False, pass_fds=[lock]).returncode:
        raise CompileError("pip could not fetch the kernel compiler, and says why above")
