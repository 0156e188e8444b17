"""A compiler's process, as its parent sees it. `server.py` is the other end of its pipes."""

import contextlib
import os
import pickle
import re
import subprocess
import sys
import tempfile
from typing import Any

from syclten._compiler.cache import Binary
from syclten._core.errors import CompileError
from syclten._core.launches import Launch

TIME_LIMIT_SECONDS = 600.0

# Its path is set before its first import, so that the working directory shadows nothing.
# Ctrl-C is for the parent to handle. numba would import SciPy, only to look for a BLAS.
_START = """
import sys
sys.path[:] = sys.argv[1:]
import signal
signal.signal(signal.SIGINT, signal.SIG_IGN)
sys.modules["scipy"] = None
from syclten._compiler.server import serve
serve()
"""


class ChildDiedError(Exception):
    """With the last lines that it wrote."""


class Child:
    def __init__(self, dialect: str, target: str, packages: str | None) -> None:
        self.requests = 0
        self.is_ready = True
        """False once it owes a reply, which after Ctrl-C would be taken for the next kernel's."""
        self._directory = _working_directory()
        self._log = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        # The user's settings for their own numba code, NUMBA_DISABLE_JIT say, are not for us.
        environment = {k: v for k, v in os.environ.items() if not k.startswith("NUMBA_")}
        paths = map(os.path.abspath, filter(None, [packages, *sys.path, _package_root()]))
        self.process: Any = subprocess.Popen(
            [sys.executable, "-W", "ignore", "-c", _START, *paths],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            cwd=self._directory,
            env={**environment, "_SYCLTEN_DIALECT": dialect, "_SYCLTEN_TARGET": target},
        )

    def compile(self, launch: Launch) -> Binary:
        request = pickle.dumps(launch), TIME_LIMIT_SECONDS
        self.requests, self.is_ready = self.requests + 1, False
        try:
            pickle.dump(request, self.process.stdin)
            self.process.stdin.flush()
            reply = pickle.load(self.process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise self._cause_of_death() from None
        self.is_ready = True
        if isinstance(reply, str):
            raise CompileError(_with_absolute_paths(reply, self._directory))
        return Binary(*reply)

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        self.disown()

    def disown(self) -> None:
        """Close this process's ends of the pipes, and leave unsent whatever is in their buffers."""
        for file in (self.process.stdin.raw, self.process.stdout.raw, self._log):
            file.close()
        self.process.poll()  # a forked process learns here that it has nothing to wait for

    def _cause_of_death(self) -> Exception:
        self._log.seek(0)
        log = self._log.read().decode(errors="replace")
        if re.search(r"^Timeout \(", log, re.MULTILINE):  # faulthandler's report
            return CompileError(f"a kernel took over {TIME_LIMIT_SECONDS:g} s to compile")
        causes = re.findall(r"^LLVM ERROR.*", log, re.MULTILINE)  # which a long dump may follow
        return ChildDiedError("\n".join(causes or log.splitlines()[-12:]))


def _working_directory() -> str:
    with contextlib.suppress(FileNotFoundError):  # it was deleted
        return os.getcwd()
    return os.sep


def _package_root() -> str:
    return os.path.dirname(os.path.dirname(os.path.dirname(__file__)))


def _with_absolute_paths(message: str, directory: str) -> str:
    """numba's paths are relative to its directory, but a notebook's cell is known by its full path.

    Names such as <stdin> are not paths.
    """
    return re.sub(
        r'(?<=File ")[^<].*(?=", line \d+:)',
        lambda path: os.path.normpath(os.path.join(directory, path[0])),
        message,
    )
