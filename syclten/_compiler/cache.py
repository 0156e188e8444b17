"""Compiled kernels on disk. The cache is disposable, so no failure of it fails a call."""

import contextlib
import hashlib
import os
import stat
import tempfile
import warnings
from pathlib import Path
from typing import NamedTuple

import platformdirs

_DIGEST_BYTES = hashlib.sha256().digest_size


class Binary(NamedTuple):
    entry: str
    """The name of the kernel within the code."""
    code: bytes


def directory() -> Path:
    chosen = os.environ.get("SYCLTEN_CACHE_DIR")
    return Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("syclten")


def key(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()


def problem(folder: Path) -> str | None:
    """Why kernels may not be read from `folder`. They run in this process, so trust matters."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        status = folder.stat()
    except OSError as error:
        return f"it cannot be created ({error.strerror})"
    if status.st_uid not in (os.geteuid(), 0):
        return "it belongs to another user"
    shared_group = status.st_mode & stat.S_IWGRP and status.st_gid != os.getegid()
    if status.st_mode & stat.S_IWOTH or shared_group:
        return "other users can write to it"
    return None


def read(name: str) -> Binary | None:
    folder = _trusted_directory()
    try:
        stored = (folder / name).read_bytes() if folder else b""
    except OSError:
        return None
    checksum, payload = stored[:_DIGEST_BYTES], stored[_DIGEST_BYTES:]
    if checksum != _checksum(name, payload):
        return None  # damaged code can crash a driver
    entry, _, code = payload.partition(b"\0")
    return Binary(entry.decode(), code)


def write(name: str, binary: Binary) -> None:
    folder = _trusted_directory()
    if folder is None:
        return
    payload = binary.entry.encode() + b"\0" + binary.code
    with contextlib.suppress(OSError), tempfile.NamedTemporaryFile(dir=folder) as draft:
        draft.write(_checksum(name, payload) + payload)
        draft.flush()
        os.replace(draft.name, folder / name)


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
