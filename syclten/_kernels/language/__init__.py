"""What kernels are written in, beyond numba-dpex's own API: packets, indices and hinted loops."""

from syclten._kernels.dialect import device_func, group_barrier, kernel
from syclten._kernels.language.indices import (
    clip,
    divide,
    dot,
    inside,
    moved,
    replace,
    uniform,
    unravel,
    volume,
)
from syclten._kernels.language.loops import steps, unrolled
from syclten._kernels.language.memory import (
    await_copies,
    copy_async,
    gather,
    load,
    prefetch,
    registers,
    store,
)
from syclten._kernels.language.packets import (
    conjugate,
    constant,
    convert,
    fma,
    integer,
    is_finite,
    shifted,
    splat,
)
from syclten._kernels.language.types import Index, Item, Kernel, Memory, Packet, PacketType

__all__ = [
    "Index",
    "Item",
    "Kernel",
    "Memory",
    "Packet",
    "PacketType",
    "await_copies",
    "clip",
    "conjugate",
    "constant",
    "convert",
    "copy_async",
    "device_func",
    "divide",
    "dot",
    "fma",
    "gather",
    "group_barrier",
    "inside",
    "integer",
    "is_finite",
    "kernel",
    "load",
    "moved",
    "prefetch",
    "registers",
    "replace",
    "shifted",
    "splat",
    "steps",
    "store",
    "uniform",
    "unravel",
    "unrolled",
    "volume",
]
