"""Gets a launch's kernel from the cache, or else from a compiler in a child process."""

import atexit
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from syclten._compiler import cache, sources
from syclten._compiler.cache import Binary
from syclten._core.errors import CompileError
from syclten._core.forks import after_fork, importing
from syclten._core.launches import Launch, Spec

if TYPE_CHECKING:
    from syclten._compiler.child import Child

KERNELS_PER_CHILD = 120  # numba never frees what it has compiled, which is about 4 MB for each


class Toolchain(NamedTuple):
    versions: dict[str, str | None]
    """Of the packages that a kernel's code depends on."""
    folder: str | None = None
    """Where they are, if not among the user's own."""


class Compiler:
    """Its child starts at the first miss, and serves later ones until it is large."""

    def __init__(
        self, dialect: str, target: str, toolchain: Toolchain, why_absent: Callable[[], str | None]
    ) -> None:
        self.dialect, self.target = dialect, target
        self.toolchain, self.why_absent = toolchain, why_absent
        self._lock = threading.Lock()
        self._child: Child | None = None
        atexit.register(self.stop)
        after_fork(self._disown)

    def key(self, spec: Spec) -> str:
        compiler = self.dialect, self.target, repr(self.toolchain.versions)
        return cache.key(*compiler, spec.factory, repr(spec), sources.digest(self.dialect, spec))

    def binary(self, launch: Launch) -> Binary:
        name = self.key(launch.spec)
        binary = cache.read(name)  # which need not wait for another thread's compilation
        if binary is None:
            with self._lock:
                binary = cache.read(name)
                if binary is None:
                    binary = self._compile(launch)
                    cache.write(name, binary)
        return binary

    def stop(self) -> None:
        child, self._child = self._child, None
        if child is not None:
            child.stop()

    def _compile(self, launch: Launch) -> Binary:
        # A process that finds all its kernels in the cache is spared these modules' imports.
        with importing:
            from syclten._compiler.child import ChildDiedError
            from syclten._compiler.notice import compiling

        if cause := self.why_absent():
            raise CompileError(f"there is no kernel compiler: {cause}")
        with compiling(self.dialect, launch.spec):
            try:
                return self._ask(launch)
            except ChildDiedError:  # it may have been killed from outside
                pass
            try:
                return self._ask(launch)
            except ChildDiedError as error:
                message = f"the kernel compiler died twice. Its last words:\n{error}"
                raise CompileError(message) from None

    def _ask(self, launch: Launch) -> Binary:
        from syclten._compiler.child import Child

        child = self._child = self._child or Child(self.dialect, self.target, self.toolchain.folder)
        try:
            return child.compile(launch)
        finally:
            if not child.is_ready or child.requests >= KERNELS_PER_CHILD:
                self.stop()

    def _disown(self) -> None:
        child, self._child, self._lock = self._child, None, threading.Lock()
        if child is not None:
            child.disown()
