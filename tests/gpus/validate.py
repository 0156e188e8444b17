"""Runs spirv-val on every SPIR-V module in the kernel cache, such as a run of the tests leaves."""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from syclten._compiler import cache
from tests.gpus.intel import faults

SPIRV_MAGIC = bytes([0x03, 0x02, 0x23, 0x07])


def main():
    binaries = (cache.read(Path(entry.path).name) for entry in cache.entries(cache.directory()))
    modules = [binary for binary in binaries if binary and binary.code.startswith(SPIRV_MAGIC)]
    with ThreadPoolExecutor() as pool:
        found = pool.map(faults, (module.code for module in modules))
    invalid = [f"{m.entry}\n{fault}" for m, fault in zip(modules, found, strict=True) if fault]
    print(*invalid, f"{len(invalid)} of {len(modules)} SPIR-V modules are invalid.", sep="\n")
    return 1 if invalid or not modules else 0


if __name__ == "__main__":
    sys.exit(main())
