"""What is installed, by the names of its metadata folders.

Every process asks, to key its kernels. `importlib.metadata` would take a third of its start-up.
"""

import contextlib
import functools
import os
import re
import sys
from pathlib import Path
from typing import NamedTuple

_METADATA = re.compile(r"(\w+)-([^-]+)(?:-py.+)?\.(?:dist|egg)-info")


class Installed(NamedTuple):
    version: str
    metadata: Path


def installed(package: str) -> Installed | None:
    found = (_packages_in(folder).get(package.replace("-", "_")) for folder in sys.path if folder)
    return next(filter(None, found), None)


def installed_version(package: str) -> str | None:
    found = installed(package)
    return found.version if found else None


def installed_file(package: str, name: str) -> str | None:
    """The path of a file that a wheel has put anywhere, as in the environment's `lib`."""
    if found := installed(package):
        with contextlib.suppress(OSError):
            for line in (found.metadata / "RECORD").read_text("utf-8").splitlines():
                path = line.partition(",")[0]
                if os.path.basename(path) == name:
                    return os.path.normpath(found.metadata.parent / path)
    return None


@functools.cache
def _packages_in(folder: str) -> dict[str, Installed]:
    try:
        matches = filter(None, map(_METADATA.fullmatch, os.listdir(folder)))
    except OSError:
        return {}
    return {match[1].lower(): Installed(match[2], Path(folder, match[0])) for match in matches}
