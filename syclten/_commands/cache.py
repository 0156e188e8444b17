"""Show the kernel cache, or empty it."""

from argparse import ArgumentParser
from pathlib import Path

from syclten._compiler import cache


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--clear", action="store_true", help="remove every compiled kernel")


def run(clear: bool = False) -> int:
    folder = cache.directory()
    print(f"Kernel cache\n  {folder}")
    if cause := cache.problem(folder):
        print(f"  not used, as {cause}; set SYCLTEN_CACHE_DIR to a folder of your own")
        return 1
    print(f"  {contents(folder)}; the limit is {cache.limit_bytes() / 1e6:g} MB")
    if clear:
        cache.shrink(folder, 0)
        if cache.entries(folder):
            print(f"  {contents(folder)} could not be removed, or are new")
            return 1
        print("  cleared")
    return 0


def contents(folder: Path) -> str:
    entries = cache.entries(folder)
    return f"{len(entries)} entries, {sum(entry.nbytes for entry in entries) / 1e6:.1f} MB"
