"""Readers and writers. A kernel never indexes an array: it asks for the packet at an index.

A packet's lanes are neighbours along the last axis.
"""

from functools import cache

from syclten._core.dtypes import DType
from syclten._core.specs.access import ArrayArguments, ArraySpec
from syclten._kernels.language import (
    Index,
    Kernel,
    Memory,
    Packet,
    PacketType,
    conjugate,
    convert,
    copy_async,
    device_func,
    dot,
    gather,
    load,
    prefetch,
    replace,
    steps,
    store,
)


@cache
def locator(contiguous: bool) -> Kernel:
    @device_func
    def locate(array: ArrayArguments, index: Index) -> int:
        return dot(index, replace(array.strides, -1, 1) if contiguous else array.strides)

    return locate


@cache
def reader(spec: ArraySpec, packet: PacketType, conjugated: bool = False) -> Kernel:
    stored, locate = PacketType(spec.dtype, packet.lanes), locator(spec.contiguous)
    contiguous = spec.contiguous

    @device_func
    def read(array: ArrayArguments, index: Index) -> Packet:
        if contiguous:
            value = load(stored, array.data, locate(array, index))
        else:
            value = gather(stored, array.data, locate(array, index), array.strides[-1])
        return conjugate(convert(packet, value)) if conjugated else convert(packet, value)

    return read


@cache
def fetcher(spec: ArraySpec, packet: PacketType, conjugated: bool = False) -> Kernel:
    """Reads into local memory, where the packet is sure to be only after `await_copies()`."""
    read, locate = reader(spec, packet, conjugated), locator(spec.contiguous)
    verbatim = spec.dtype == packet.element and not conjugated
    verbatim &= spec.contiguous or packet.lanes == 1

    @device_func
    def fetch(array: ArrayArguments, index: Index, local: Memory, at: int) -> None:
        if verbatim:
            copy_async(packet, local, at, array.data, locate(array, index))
        else:
            store(local, at, read(array, index))

    return fetch


@cache
def prefetcher(spec: ArraySpec) -> Kernel:
    stored, locate = PacketType(spec.dtype), locator(spec.contiguous)

    @device_func
    def ask_for(array: ArrayArguments, index: Index) -> None:
        prefetch(stored, array.data, locate(array, index))

    return ask_for


@cache
def writer(spec: ArraySpec, result: DType, lanes: int) -> Kernel:
    """Writes the first `count` lanes, rounded to the `result` dtype on their way to the array's."""
    rounded, stored = PacketType(result), PacketType(spec.dtype)
    locate, whole = locator(spec.contiguous), spec.contiguous or lanes == 1

    @device_func
    def write(array: ArrayArguments, index: Index, packet: Packet, count: int) -> None:
        value, at = convert(stored, convert(rounded, packet)), locate(array, index)
        if whole and count >= lanes:
            store(array.data, at, value)
        else:
            for lane in steps(min(count, lanes)):
                store(array.data, at + lane * array.strides[-1], value[lane])

    return write
