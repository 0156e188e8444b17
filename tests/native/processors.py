"""Processors that may not be at hand."""

import functools

from syclten._arrays.numpy import HostPlacement
from syclten._runtimes.native.discovery import Processor
from syclten._runtimes.native.engine import NativeEngine, describe_processor

X86 = Processor("x86_64-unknown-linux-gnu", "x86-64", "")
PROCESSORS = {
    "avx2": X86.at_level("avx2"),
    "avx512": X86.at_level("avx512")._replace(name="skylake-avx512"),  # which prefers 256 bits
    "neon": Processor("aarch64-unknown-linux-gnu", "neoverse-n1", "+neon"),
}


def planning_for(processor):
    """In place of `_native_placement`. Its packets run here too, as LLVM splits or pads them."""

    @functools.cache
    def native_placement(forced):
        engine = NativeEngine(forced)
        engine.hardware = describe_processor(processor, forced)
        return HostPlacement(engine)

    return native_placement
