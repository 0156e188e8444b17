"""The kernel cache as a store of files, and the versions that key it."""

import errno
import importlib.metadata
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import pytest

from syclten._compiler import cache, packages

pytestmark = pytest.mark.no_device

BINARY = cache.Binary("entry", bytes(range(250)) * 4)
NAME, *OTHERS = (cache.key(str(number)) for number in range(6))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SYCLTEN_CACHE_DIR", str(tmp_path))
    return tmp_path


def names(folder):
    return {entry.name for entry in folder.iterdir()}


@pytest.mark.parametrize(
    "damage", [lambda b: b[:-1], lambda b: b"", lambda b: b[:99] + b"?" + b[100:]]
)
def test_a_damaged_entry_is_a_miss(folder, damage):
    cache.write(NAME, BINARY)
    assert cache.read(NAME) == BINARY
    assert names(folder) == {NAME}
    (folder / NAME).write_bytes(damage((folder / NAME).read_bytes()))
    assert cache.read(NAME) is None


def test_an_entry_under_another_name_is_a_miss(folder):
    cache.write(OTHERS[0], BINARY)
    (folder / OTHERS[0]).rename(folder / NAME)
    assert cache.read(NAME) is None


def test_the_least_recently_used_entries_make_room(folder, monkeypatch):
    monkeypatch.setenv("SYCLTEN_CACHE_MB", "0.0045")  # four entries
    for age, name in enumerate([NAME, *OTHERS[:3]]):
        cache.write(name, BINARY)
        os.utime(folder / name, (age, age))
    cache.read(NAME)
    cache.write(OTHERS[3], BINARY)
    assert names(folder) == {NAME, *OTHERS[1:4]}


def test_a_large_cache_keeps_near_its_limit_without_a_listing_at_each_write(folder, monkeypatch):
    monkeypatch.setenv("SYCLTEN_CACHE_MB", "1")
    with mock.patch.object(cache, "entries", wraps=cache.entries) as listing:
        for number in range(1200):
            cache.write(cache.key(str(number)), BINARY)
    assert listing.call_count < 300
    assert 0.99e6 < sum(entry.nbytes for entry in cache.entries(folder)) < 1.02e6


def test_stale_files_of_ours_are_dropped_but_not_the_users(folder, monkeypatch):
    monkeypatch.setenv("SYCLTEN_CACHE_MB", "0.002")
    for name in ("thesis.tex", OTHERS[0], f"{OTHERS[1]}.0123.draft"):
        (folder / name).write_bytes(bytes(5000))
        os.utime(folder / name, (0, 0))
    cache.write(NAME, BINARY)
    assert names(folder) == {NAME, "thesis.tex"}


@pytest.mark.parametrize("limit", ["1GB", "-1", "nan"])
def test_a_limit_that_is_no_size_is_an_error(folder, monkeypatch, limit):
    monkeypatch.setenv("SYCLTEN_CACHE_MB", limit)
    with pytest.raises(ValueError, match="SYCLTEN_CACHE_MB"):
        cache.write(NAME, BINARY)
    assert not names(folder)


def test_readers_never_see_part_of_an_entry(folder):
    large = cache.Binary("entry", bytes(300_000))

    def write_and_read(_):
        cache.write(NAME, large)
        return cache.read(NAME)

    assert set(ThreadPoolExecutor(8).map(write_and_read, range(100))) == {large}
    assert names(folder) == {NAME}


@pytest.mark.parametrize(
    ("code", "refused"),
    [
        (errno.EROFS, ["pathlib.Path.touch", "os.utime", "os.remove"]),
        (errno.ENOSPC, ["pathlib.Path.write_bytes"]),
    ],
    ids=["read-only", "full"],
)
def test_a_folder_that_takes_nothing_still_serves(folder, monkeypatch, code, refused):
    def refuse(*arguments, **options):
        raise OSError(code, os.strerror(code))

    cache.write(NAME, BINARY)
    with monkeypatch.context() as staged:  # as the superuser can write anywhere
        for function in refused:
            staged.setattr(function, refuse)
        cache.write(OTHERS[0], BINARY)
        assert cache.read(NAME) == BINARY
    assert names(folder) == {NAME}


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
def test_a_folder_that_others_can_write_to_is_not_trusted(folder):
    cache.write(NAME, BINARY)
    folder.chmod(0o777)
    with pytest.warns(RuntimeWarning, match="other users can write"):
        assert cache.read(NAME) is None


def test_a_folder_that_cannot_be_made_only_warns(folder, monkeypatch):
    (folder / "file").touch()
    monkeypatch.setenv("SYCLTEN_CACHE_DIR", str(folder / "file" / "cache"))
    with pytest.warns(RuntimeWarning, match="cannot be created"):
        cache.write(NAME, BINARY)


@pytest.mark.parametrize("package", ["numpy", "numba", "llvmlite", "pytest-timeout"])
def test_versions_are_those_of_the_standard_library(package):
    assert packages.installed_version(package) == importlib.metadata.version(package)


def test_the_first_package_on_the_path_counts(folder, monkeypatch):
    assert packages.installed_version("absent") is None
    (folder / "numba-0.1-py3.11.egg-info").mkdir()
    monkeypatch.syspath_prepend(folder)
    assert packages.installed_version("numba") == "0.1"
