"""Compiled kernels on disk. The cache is disposable, so no failure of it fails a call."""

import contextlib
import hashlib
import os
import re
import stat
import warnings
from pathlib import Path
from typing import NamedTuple

import platformdirs

DEFAULT_MEGABYTES = 500
CHECKS_PER_FILLING = 200  # listing a full cache takes a fifth of a compilation

_DIGEST_BYTES = hashlib.sha256().digest_size
_OUR_FILE = re.compile(r"[0-9a-f]{64}(\.\w+\.draft)?")  # the folder may hold the user's too


class Binary(NamedTuple):
    entry: str
    """The name of the kernel within the code."""
    code: bytes


class Entry(NamedTuple):
    last_used: float
    nbytes: int
    path: str


def directory() -> Path:
    chosen = os.environ.get("SYCLTEN_CACHE_DIR")
    return Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("syclten")


def limit_bytes() -> float:
    chosen = os.environ.get("SYCLTEN_CACHE_MB") or str(DEFAULT_MEGABYTES)
    if not re.fullmatch(r"\d+(\.\d+)?", chosen):
        raise ValueError(f"SYCLTEN_CACHE_MB must be a number of megabytes, not {chosen!r}")
    return 1e6 * float(chosen)


def key(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()


def problem(folder: Path) -> str | None:
    """Why kernels may not be read from `folder`. They run in this process, so trust matters."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        status = folder.stat()
    except OSError as error:
        return f"it cannot be created ({error.strerror})"
    if not hasattr(os, "geteuid"):
        return None  # on Windows, owners and modes say nothing of who has access
    if status.st_uid not in (os.geteuid(), 0):
        return "it belongs to another user"
    shared_group = status.st_mode & stat.S_IWGRP and status.st_gid != os.getegid()
    if status.st_mode & stat.S_IWOTH or shared_group:
        return "other users can write to it"
    return None


def read(name: str) -> Binary | None:
    folder = _trusted_directory()
    if folder is None:
        return None
    try:
        stored = (folder / name).read_bytes()
    except OSError:
        return None
    checksum, payload = stored[:_DIGEST_BYTES], stored[_DIGEST_BYTES:]
    if checksum != _checksum(name, payload):
        return None  # damaged code can crash a driver
    with contextlib.suppress(OSError):
        os.utime(folder / name)  # many file systems keep no time of access
    entry, _, code = payload.partition(b"\0")
    return Binary(entry.decode(), code)


def write(name: str, binary: Binary) -> None:
    folder, limit = _trusted_directory(), limit_bytes()
    if folder is None:
        return
    payload = binary.entry.encode() + b"\0" + binary.code
    checksum, draft = _checksum(name, payload), folder / f"{name}.{os.urandom(8).hex()}.draft"
    try:
        draft.touch(mode=0o644)
        draft.write_bytes(checksum + payload)
        os.replace(draft, folder / name)  # so that other processes see all of it or none
    except OSError:
        _remove(draft)
    # The checksum draws lots, so that processes need no count in common.
    if int.from_bytes(checksum[:4], "big") / 2**32 * limit <= CHECKS_PER_FILLING * len(payload):
        shrink(folder, limit)


def entries(folder: Path) -> list[Entry]:
    """The least recently used come first. Other processes may be removing them meanwhile."""
    found = []
    with contextlib.suppress(OSError), os.scandir(folder) as files:
        for file in files:
            if _OUR_FILE.fullmatch(file.name):
                with contextlib.suppress(OSError):
                    status = file.stat()
                    found.append(Entry(status.st_mtime, status.st_size, file.path))
    return sorted(found)


def shrink(folder: Path, nbytes: float) -> None:
    """Keep the most recently used entries that take less than `nbytes`."""
    total = 0
    for entry in reversed(entries(folder)):
        total += entry.nbytes
        if total >= nbytes:
            _remove(entry.path)


def _remove(path: str | Path) -> None:
    with contextlib.suppress(OSError):
        os.remove(path)


def _trusted_directory() -> Path | None:
    folder = directory()
    cause = problem(folder)
    if cause is None:
        return folder
    warnings.warn(
        f"syclten is not caching kernels in {folder}: {cause}. Set SYCLTEN_CACHE_DIR to a "
        "folder of your own, or every process will compile them again.",
        RuntimeWarning,
        stacklevel=1,
    )
    return None


def _checksum(name: str, payload: bytes) -> bytes:
    return hashlib.sha256(name.encode() + payload).digest()
