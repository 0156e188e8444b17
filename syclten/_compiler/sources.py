"""Which of this package's modules a kernel is built from, so that its key covers just those.

Nothing is imported to find out: the user's process never loads a compiler. So a kernel's modules
import each other by `from syclten... import`, at the top level, which a test checks.
"""

import functools
import hashlib
import re
from pathlib import Path
from typing import NamedTuple

from syclten._core.launches import Spec

ROOT = Path(__file__).parents[2]

_IMPORT = re.compile(r"^from (syclten[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_FACTORY = re.compile(r"\b(\w[\w.]*\.kernels\.[\w.]+)\.\w+")


class _Module(NamedTuple):
    digest: bytes
    imports: tuple[str, ...]


def digest(dialect: str, spec: Spec) -> str:
    """Of all the source that the kernel of `spec` uses."""
    modules = sorted(used_by(dialect, spec))
    return hashlib.sha256(b"".join(_module(name).digest for name in modules)).hexdigest()


def used_by(dialect: str, spec: Spec) -> set[str]:
    """Besides its own factory, a spec may name others within it, as an algebra's."""
    factories = _FACTORY.findall(f"{spec.factory} {spec!r}")
    pending = [f"syclten._ops.{name}" for name in factories]
    pending += [
        type(spec).__module__,
        f"syclten._device.dialect.{dialect}",
        "syclten._compiler.server",
    ]
    found: set[str] = set()
    while pending:
        name = pending.pop()
        if name not in found:
            found.add(name)
            pending += _module(name).imports
    return found


@functools.cache
def _module(name: str) -> _Module:
    source = _path(name).read_bytes()
    imports = []
    for module, names in _IMPORT.findall(source.decode()):
        imports.append(module)
        if _path(module).name == "__init__.py":  # some of the names may be modules
            inner = (f"{module}.{name}" for name in re.findall(r"\b[a-z_]+\b", names))
            imports += [name for name in inner if name.rpartition(".")[2] in _contents(module)]
    package = name.rpartition(".")[0]
    imports += [package] * (package != "syclten")  # whose own imports are the public names
    return _Module(hashlib.sha256(source).digest(), tuple(imports))


@functools.cache
def _path(module: str) -> Path:
    path = ROOT.joinpath(*module.split("."))
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


@functools.cache
def _contents(package: str) -> frozenset[str]:
    return frozenset(path.stem for path in _path(package).parent.iterdir())
