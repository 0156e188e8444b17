"""Gets a launch's kernel from the cache, or else from a compiler in a child process.

The child starts at the first miss, serves later ones until it is large, and ends with its pipe.
"""

import atexit
import contextlib
import importlib.metadata
import mmap
import os
import pickle
import re
import select
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, NamedTuple

from syclten._compiler import cache, sources
from syclten._compiler.cache import Binary
from syclten._core.errors import CompileError
from syclten._core.launches import Launch, Spec

TIME_LIMIT_SECONDS = 600
MAX_GROWTH_BYTES = 512 << 20  # numba never frees what it has compiled

# The child's path is set before its first import, so that the working directory shadows nothing.
# A parent that is killed cannot stop the child, which reads its pipe only between compiles. So a
# thread waits for the pipe to close, and ends the child with whatever tools it is running.
_START = """
import sys
sys.path[:] = sys.argv[1:]
import os, select, signal, threading

def end_with_parent():
    hangup = select.poll()
    hangup.register(sys.stdin, select.POLLHUP)
    hangup.poll()
    os.killpg(os.getpid(), signal.SIGKILL)

threading.Thread(target=end_with_parent, daemon=True).start()
from syclten._compiler.server import serve
serve()
"""


class Toolchain(NamedTuple):
    versions: dict[str, str | None]
    """Of the packages that a kernel's code depends on."""
    folder: str | None = None
    """Where they are, if not among the user's own."""


class Compiler:
    def __init__(
        self, dialect: str, target: str, toolchain: Toolchain, why_absent: Callable[[], str | None]
    ) -> None:
        self.dialect, self.target = dialect, target
        self.toolchain, self.why_absent = toolchain, why_absent
        self._lock = threading.Lock()
        self._child: subprocess.Popen[bytes] | None = None
        self._first_size = 0
        self._log: IO[bytes] | None = None
        self._child_directory = os.sep
        atexit.register(self.stop)
        os.register_at_fork(after_in_child=self._disown)

    def key(self, spec: Spec) -> str:
        compiler = self.dialect, self.target, repr(self.toolchain.versions)
        return cache.key(*compiler, spec.factory, repr(spec), sources.digest(self.dialect, spec))

    def binary(self, launch: Launch) -> Binary:
        name = self.key(launch.spec)
        with self._lock:
            binary = cache.read(name)
            if binary is None:
                binary = self._compile(launch)
                cache.write(name, binary)
            return binary

    def stop(self) -> None:
        child, self._child, self._first_size = self._child, None, 0
        if child is not None:
            child.kill()
            with contextlib.suppress(BrokenPipeError):
                child.communicate()

    def _compile(self, launch: Launch) -> Binary:
        request = pickle.dumps(launch)
        reply = self._ask(request) or self._ask(request)  # it may have been killed from outside
        if reply is None:
            raise CompileError(f"the kernel compiler died twice. Its last words:\n{self._tail()}")
        self._retire_if_large()
        if isinstance(reply, str):
            raise CompileError(_with_absolute_paths(reply, self._child_directory))
        return Binary(*reply)

    def _retire_if_large(self) -> None:
        size = _resident_bytes(self._child.pid) if self._child else 0
        self._first_size = self._first_size or size
        if size - self._first_size > MAX_GROWTH_BYTES:
            self.stop()

    def _ask(self, request: bytes) -> Any:
        """The child's reply, or None if it died."""
        child = self._child = self._child or self._start()
        assert child.stdin
        assert child.stdout
        try:
            pickle.dump(request, child.stdin)
            child.stdin.flush()
            waiting = select.poll()
            waiting.register(child.stdout, select.POLLIN)
            if not waiting.poll(1000 * TIME_LIMIT_SECONDS):
                raise CompileError(f"a kernel took over {TIME_LIMIT_SECONDS} s to compile")
            return pickle.load(child.stdout)
        except (BrokenPipeError, EOFError, pickle.UnpicklingError):
            self.stop()
            return None
        except BaseException:
            self.stop()  # after Ctrl-C, its reply would be taken for the next kernel's
            raise

    def _start(self) -> "subprocess.Popen[bytes]":
        if cause := self.why_absent():
            raise CompileError(f"there is no kernel compiler: {cause}")
        if self._log:
            self._log.close()
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        # The user's settings for their own numba code, NUMBA_DISABLE_JIT say, are not for us.
        environment = {k: v for k, v in os.environ.items() if not k.startswith("NUMBA_")}
        paths = filter(None, [self.toolchain.folder, *_search_path()])
        self._child_directory = _working_directory()
        return subprocess.Popen(
            [sys.executable, "-W", "ignore", "-c", _START, *map(os.path.abspath, paths)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            cwd=self._child_directory,
            env={**environment, "_SYCLTEN_DIALECT": self.dialect, "_SYCLTEN_TARGET": self.target},
            start_new_session=True,  # Ctrl-C is for the parent to handle
        )

    def _tail(self) -> str:
        assert self._log
        self._log.seek(0)
        return "\n".join(self._log.read().decode(errors="replace").splitlines()[-12:])

    def _disown(self) -> None:
        self._lock, self._child = threading.Lock(), None


def installed_version(package: str) -> str | None:
    try:
        return importlib.metadata.version(package)
    except importlib.metadata.PackageNotFoundError:
        return None


def _resident_bytes(pid: int) -> int:
    try:
        return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * mmap.PAGESIZE
    except OSError:
        return 0


def _working_directory() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:  # it was deleted
        return os.sep


def _with_absolute_paths(message: str, directory: str) -> str:
    """numba's paths are relative to its directory, but a notebook's cell is known by its full path.

    Names such as <stdin> are not paths.
    """
    return re.sub(
        r'(?<=File ")[^<].*(?=", line \d+:)',
        lambda path: os.path.normpath(os.path.join(directory, path[0])),
        message,
    )


def _search_path() -> list[str]:
    """The parent's, less the working directory, and then wherever this package was found."""
    here = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
    return [*filter(None, sys.path), here]
