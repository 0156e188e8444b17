"""What every operation does around its kernels: place the operands, check `out`, run a plan."""

import functools
import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, Literal

import numpy as np

from syclten._arrays.placement import is_on_host, place
from syclten._arrays.protocol import Placement, is_plain
from syclten._call.aliasing import coincide, may_overlap, overlaps_itself
from syclten._call.operands import host_array, with_weak_scalars
from syclten._core import dtypes
from syclten._core.buffers import Array, Buffer
from syclten._core.dtypes import DType
from syclten._core.hardware import Hardware
from syclten._core.launches import Plan
from syclten._core.planning import with_scratch_slots
from syclten._core.views import Shape, View, dense_strides, memory_order
from syclten._ops.copy.planning import plan_copy
from syclten._runtimes.protocol import Engine, Runnable

Planner = Callable[[Hardware, Sequence[Any], Any, Any], Plan]
"""Takes the inputs, the target and the operation's own settings. It sees `Source`s, never data."""

Casting = Literal["same_kind", "unsafe"]

BYTE = np.dtype(np.uint8)
MAX_BYTES = 2**60  # allocators wrap around beyond 64 bits


class Call:
    """What an operation sees of a call: the device and the operands' layouts, but no data.

    That is enough to check arguments and settle a result, whether or not it is computed now.
    """

    inputs: tuple[View, ...]
    yields_scalars = False
    """Whether a 0-d NumPy result becomes a scalar, as a reduction's does."""

    def __init__(self, out: Array | None, placed: Mapping[str, Any]) -> None:
        """The `placed` arrays decide where it runs."""
        self.out, self.placement = out, place(placed)
        self.hardware = self.placement.engine.hardware
        self.hosts: dict[str, np.ndarray[Any, Any]] = {}
        """The operands whose values an operation may read at once."""

    @property
    def has_device_arrays(self) -> bool:
        """Whether the array library could take every operand where it lies."""
        return False

    def narrowed(self, dtype: DType) -> DType:
        return dtypes.narrowed(dtype, self.hardware.has_float64)

    def run(
        self,
        planner: Planner,
        settings: Hashable,
        shape: Shape,
        dtype: DType,
        order: Shape,
        casting: Casting = "same_kind",
        in_place: bool = False,
    ) -> Array:
        """Fill `out`, or a new array whose axes lie in memory in `order`, and return it.

        `in_place` says that the plan reads each element before it writes the same one.
        """
        raise NotImplementedError

    def delegate(self, compute: Callable[..., Array], shape: Shape, dtype: DType) -> Array:
        """Let the array library `compute(*operands, out)`, on operands of the result's dtype."""
        raise NotImplementedError

    def fill(self, function: Callable[..., Any], shape: Shape, dtype: DType) -> Array:
        """Let a user's `function(*operands, out)` write the result: to `out` itself, if it can."""
        raise NotImplementedError

    def _allocate(self, shape: Shape, dtype: DType, order: Shape) -> Buffer:
        return allocate(self.placement, shape, dtype, order)


class EagerCall(Call):
    """A call that runs now, with its operands as buffers on the device."""

    words: Sequence[int] = ()
    """What the plan's `Word`s stand for."""

    def __init__(
        self, out: Array | None, weak: bool = False, beside: Array | None = None, **operands: Any
    ) -> None:
        """With `weak`, Python scalars take the dtype of the arrays beside them.

        `beside` is no operand, but has a say in where the call runs.
        """
        placed = operands if out is None else {**operands, "out": out}
        if beside is not None and not is_on_host(beside):
            placed = {**placed, "beside": beside}
        super().__init__(out, placed)
        self.all_on_host = all(map(is_on_host, placed.values()))
        if weak:
            operands = with_weak_scalars(operands)
        self.buffers = [self._buffer(operand, name) for name, operand in operands.items()]
        self.inputs = tuple([buffer.view(slot) for slot, buffer in enumerate(self.buffers)])

    @property
    def has_device_arrays(self) -> bool:
        return not self.hosts

    def run(
        self,
        planner: Planner,
        settings: Hashable,
        shape: Shape,
        dtype: DType,
        order: Shape,
        casting: Casting = "same_kind",
        in_place: bool = False,
    ) -> Array:
        target = None if self.out is None else self.check_out(shape, dtype, casting)
        if target is not None and not any(
            may_overlap(target, buffer) and not (in_place and coincide(target, buffer))
            for buffer in self.buffers
        ):
            self._launch(planner, settings, self.buffers, self.inputs, target)
            return self._deliver(target, target)
        result = self._allocate(shape, dtype, order)
        self._launch(planner, settings, self.buffers, self.inputs, result)
        return self._deliver(result, target)

    def delegate(self, compute: Callable[..., Array], shape: Shape, dtype: DType) -> Array:
        """Libraries mishandle odd layouts: it gets no broadcast operand, and only a plain `out`."""
        placement, c_order = self.placement, tuple(range(len(shape)))
        target = None if self.out is None else self.check_out(shape, dtype, "same_kind")
        operands = [self._for_library(buffer, dtype).array for buffer in self.buffers]
        placement.finish()
        plain = View(0, dtype, shape, dense_strides(shape, c_order))
        offered = target and target.view(0) == plain and not self._overlaps_an_operand(target)
        with placement.selected():
            result = compute(*operands, self.out if offered else None)
        if offered and result is self.out:
            return result
        result = np.asarray(result) if self.all_on_host else result  # NumPy's may be a scalar
        return self._deliver(placement.describe(result), target)

    def fill(self, function: Callable[..., Any], shape: Shape, dtype: DType) -> Array:
        target = None if self.out is None else self.check_out(shape, dtype, "same_kind")
        operands = [self._for_library(buffer, buffer.dtype).array for buffer in self.buffers]
        if target and target.dtype == dtype and not self._overlaps_an_operand(target):
            result = target
        else:
            result = self._allocate(shape, dtype, tuple(range(len(shape))))
        self.placement.finish()
        with self.placement.selected():
            returned = function(*operands, result.array)
        if isinstance(returned, self.placement.library.ndarray):
            astray = returned.size and not may_overlap(self.placement.describe(returned), result)
        else:
            astray = hasattr(returned, "dtype")
        if astray:
            raise TypeError("fn returned its result; it must write to out, its last argument")
        return self._deliver(result, target)

    def _overlaps_an_operand(self, target: Buffer) -> bool:
        return any(may_overlap(target, buffer) for buffer in self.buffers)

    def _for_library(self, buffer: Buffer, dtype: DType) -> Buffer:
        view, its_own = buffer.view(0), isinstance(buffer.array, self.placement.library.ndarray)
        if its_own and view.dtype == dtype and not view.is_broadcast:
            return buffer
        copy = self._allocate(view.shape, dtype, memory_order(view))
        self._copy(buffer, copy)
        return copy

    def _copy(self, source: Buffer, target: Buffer) -> None:
        self._launch(plan_copy, None, [source], (source.view(0),), target)

    def _deliver(self, result: Buffer, target: Buffer | None) -> Array:
        if target is not None and target is not result:
            self._copy(result, target)
        self.placement.finish()
        if self.out is None:
            scalar = self.all_on_host and self.yields_scalars and not result.shape
            return result.array[()] if scalar else result.array
        if target is None:
            np.copyto(self.out, self.placement.download(result.array), casting="unsafe")
        return self.out

    def _buffer(self, operand: Any, name: str) -> Buffer:
        if not is_on_host(operand):
            dtypes.check_supported(operand.dtype, name)
            return self.placement.describe(operand)
        host = host_array(operand, name)
        native = host.dtype.newbyteorder("=")
        dtypes.check_supported(native, name)
        self.hosts[name] = host.astype(self.narrowed(native), copy=False)
        return self.placement.upload(self.hosts[name])

    def check_out(self, shape: Shape, dtype: DType, casting: Any) -> Buffer | None:
        """The checked buffer of `out`, or None for a NumPy array that kernels cannot write."""
        out: Any = self.out
        if not hasattr(out, "flags") or isinstance(out, np.generic):
            raise TypeError(f"out must be an array, not {type(out).__name__}")
        if out.shape != shape:
            raise ValueError(f"out has shape {out.shape}, but the result has shape {shape}")
        dtypes.check_supported(out.dtype.newbyteorder("="), "out")
        if out.dtype != dtype and not np.can_cast(dtype, out.dtype, casting):
            raise TypeError(f"out: cannot cast the {dtype} result to {out.dtype} as 'same_kind'")
        on_host = is_on_host(out)
        if not (out.flags.writeable if on_host else self.placement.is_writable(out)):
            raise ValueError("out is read-only")
        reachable = not on_host or (self.all_on_host and is_plain(out))
        target = self.placement.describe(out) if reachable else None
        if overlaps_itself(shape, out.strides if target is None else target.strides):
            raise ValueError("out is broadcast, or its elements share memory in some other way")
        return target

    def _launch(
        self,
        planner: Planner,
        settings: Hashable,
        buffers: Sequence[Buffer],
        inputs: tuple[View, ...],
        target: Buffer,
    ) -> None:
        if 0 in target.shape:
            return
        placement = self.placement
        runnables, scratch_bytes = _load(
            placement.engine, planner, settings, inputs, target.view(len(inputs))
        )
        scratch = [self._allocate((nbytes,), BYTE, (0,)) for nbytes in scratch_bytes]
        slots = [*buffers, target, *scratch]
        for runnable in runnables:
            runnable(placement, slots, self.words)


class Deferred:
    """An operand that stands for an array yet to be computed, and takes over calls on it."""

    @staticmethod
    def _begin(out: Array | None, weak: bool, operands: dict[str, Any]) -> Call:
        raise NotImplementedError


def allocate(placement: Placement, shape: Shape, dtype: DType, order: Shape) -> Buffer:
    if math.prod(shape) * dtype.itemsize > MAX_BYTES:
        raise MemoryError(f"there is no room for a {dtype} array of shape {shape}")
    return placement.allocate(shape, dtype, dense_strides(shape, order))


def begin(out: Array | None, weak: bool = False, **operands: Any) -> Call:
    for operand in operands.values():
        if isinstance(operand, Deferred):
            return operand._begin(out, weak, operands)
    return EagerCall(out, weak, **operands)


@functools.lru_cache(maxsize=1024)
def _load(
    engine: Engine, planner: Planner, settings: Hashable, inputs: tuple[View, ...], target: View
) -> tuple[list[Runnable], list[int]]:
    """Every kernel of a plan is loaded before any runs, so a failure leaves `out` untouched."""
    plan = planner(engine.hardware, inputs, target, settings)
    launches, scratch_bytes = with_scratch_slots(plan, first_slot=len(inputs) + 1)
    return [engine.load(launch) for launch in launches], scratch_bytes
