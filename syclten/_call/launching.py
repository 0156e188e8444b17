"""Runs a planned operation on buffers, from a cache of loaded plans."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from syclten._arrays.protocol import Placement
from syclten._core.buffers import Array, Buffer
from syclten._core.dtypes import DType
from syclten._core.numbers import keeping_numbers
from syclten._core.operations import Planned, Result
from syclten._core.planning import with_scratch_slots
from syclten._core.views import Shape, View, dense_strides
from syclten._runtimes.protocol import Engine, Runnable

BYTE = np.dtype(np.uint8)
MAX_BYTES = 2**60  # allocators wrap around beyond 64 bits
MAX_GROUPS = 2**60
SLACK = 63  # bytes, within which scratch moves up to the start of a cache line


class Loaded(NamedTuple):
    """A plan whose kernels are all on the device, so that no failure can come after a write."""

    runnables: list[Runnable]
    scratch_bytes: list[int]

    def run(self, placement: Placement, buffers: Sequence[Buffer], words: Sequence[int]) -> None:
        """`buffers` are the inputs, and then the outputs."""
        arrays, addresses = [x.array for x in buffers], [x.address for x in buffers]
        for nbytes in self.scratch_bytes:
            arrays.append(scratch := scratch_allocator(placement, nbytes)())
            addresses.append(placement.address(scratch) + SLACK & ~SLACK)
        for runnable in self.runnables:
            runnable(placement, arrays, addresses, words)


def allocate(placement: Placement, result: Result) -> Buffer:
    return buffer_maker(placement, result)()


def scratch_allocator(placement: Placement, nbytes: int) -> Callable[[], Array]:
    _check_room((nbytes,), BYTE)
    return placement.allocator((nbytes + SLACK,), BYTE, (1,))


def _check_room(shape: Shape, dtype: DType) -> None:
    if math.prod(shape) * dtype.itemsize > MAX_BYTES:
        raise MemoryError(f"there is no room for a {dtype} array of shape {shape}")


def buffer_maker(placement: Placement, result: Result) -> Callable[[], Buffer]:
    shape, dtype, order = result
    _check_room(shape, dtype)
    strides = dense_strides(shape, order)
    new_array = placement.allocator(shape, dtype, strides)

    def make() -> Buffer:
        array = new_array()
        return Buffer(array, dtype, shape, strides, placement.address(array))

    return make


def views_of(buffers: Sequence[Buffer], first_slot: int = 0) -> tuple[View, ...]:
    return tuple([buffer.view(slot) for slot, buffer in enumerate(buffers, first_slot)])


def launch(
    placement: Placement,
    operation: Planned,
    inputs: Sequence[Buffer],
    outputs: Sequence[Buffer],
    words: Sequence[int] = (),
) -> Loaded:
    """It does not wait. `words` are what the plan's `Word`s stand for."""
    loaded = load(placement.engine, operation, views_of(inputs), views_of(outputs, len(inputs)))
    loaded.run(placement, [*inputs, *outputs], words)
    return loaded


@functools.lru_cache(maxsize=1024)
def load(
    engine: Engine, operation: Planned, inputs: tuple[View, ...], outputs: tuple[View, ...]
) -> Loaded:
    if not any(output.size for output in outputs):
        return Loaded([], [])
    plan = operation.plan(engine.hardware, inputs, outputs)
    launches, scratch_bytes = with_scratch_slots(plan, first_slot=len(inputs) + len(outputs))
    if any(launch.groups > MAX_GROUPS for launch in launches):
        raise ValueError(f"this {operation.name} has more elements than a device can count")
    launches = [keeping_numbers(launch, engine.hardware.has_float64) for launch in launches]
    return Loaded(list(map(engine.load, launches)), scratch_bytes)
