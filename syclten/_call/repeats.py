"""The short way for a call that was made before: no checks and no planning, only the launches.

A call is the same if its arrays have the same layouts and its other arguments the same values. An
array whose values mattered to the plan, such as a filter on the host, must hold the same bytes.
"""

import contextlib
import itertools
import types
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from syclten._arrays.protocol import LAYOUTS, Placement, describe_host
from syclten._call.launching import SLACK, scratch_allocator
from syclten._call.recording import StagedTrace, Trace, notes
from syclten._call.stages import Staged, Stages
from syclten._core.buffers import Array, Buffer
from syclten._core.errors import CompileError
from syclten._core.forks import after_fork
from syclten._core.user_functions import UserFunction, capture
from syclten._runtimes.protocol import Runnable, forced_family

MOST_REPLAYS = 256
MOST_MEMBERS = 64  # of a list or a tuple
MOST_BYTES = 64 << 10  # of an array that is compared or kept

# Unlike True and 1.0, none of these equals a value of another type.
_PLAIN = {int, str, types.NoneType, type, np.ufunc, types.BuiltinFunctionType}


class _Unrepeatable(Exception):
    pass


@dataclass(slots=True)
class _Replay:
    """Slots count the plan's buffers, and positions the arrays among the arguments."""

    placement: Placement
    runnables: list[Runnable]
    arrays: list[Array]
    addresses: list[int]
    """Of the arrays that never change, in their slots."""
    given: list[tuple[int, int]]
    """A slot, and the position of its array."""
    fresh: list[tuple[int, Callable[[], Array], int]]
    """A slot, what allocates its array, and the slack of that."""
    same_bytes: list[tuple[int, bytes]]
    same_array: list[tuple[int, int]]
    clashes: list[tuple[int, int, int, int, bool]]
    """Two slots, the distances between which they overlap, and whether they may coincide."""
    results: list[tuple[int, bool]]
    """A slot, and whether it is given as a scalar."""
    is_tuple: bool

    def run(self, arguments: Sequence[Array], words: Sequence[int]) -> Array | None:
        """None if the call differs after all. Nothing has run then."""
        for position, data in self.same_bytes:
            if arguments[position].tobytes() != data:
                return None
        for position, other in self.same_array:
            if arguments[position] is not arguments[other]:
                return None
        placement, arrays, addresses = self.placement, self.arrays.copy(), self.addresses.copy()
        for slot, position in self.given:
            arrays[slot] = array = arguments[position]
            addresses[slot] = placement.address(array)
        for slot, other, low, high, may_coincide in self.clashes:
            distance = addresses[other] - addresses[slot]
            if low < distance < high and (distance or not may_coincide):
                return None
        for slot, allocate, slack in self.fresh:
            arrays[slot] = array = allocate()
            addresses[slot] = placement.address(array) + slack & ~slack
        for runnable in self.runnables:
            runnable(placement, arrays, addresses, words)
        placement.finish()
        found = []
        for slot, scalar in self.results:
            found.append(arrays[slot][()] if scalar else arrays[slot])
        return tuple(found) if self.is_tuple else found[0]


@dataclass(slots=True)
class _StagedReplay:
    """It skips only the checks and the choice of a method."""

    operation: Staged
    stages: Stages

    @classmethod
    def of(cls, trace: StagedTrace, arrays: Sequence[Array], result: Array) -> "_StagedReplay":
        operation, stages, delivered = trace
        given = list(map(id, arrays))
        are_inputs = given == [id(x.array) for x in stages.inputs] and len(set(given)) == len(given)
        if not are_inputs or result is not delivered:
            raise _Unrepeatable
        return cls(operation, stages._replace(inputs=()))

    def run(self, arguments: Sequence[Array], words: Sequence[int]) -> Array | None:
        if not self.operation.still_holds():
            return None
        placement = self.stages.placement
        stages = self.stages._replace(inputs=list(map(placement.describe, arguments)))
        (result,) = stages.run(self.operation)
        placement.finish()
        return result.array


replays: dict[Hashable, _Replay | _StagedReplay] = {}
after_fork(replays.clear)  # a child must find out for itself which runtimes still work


def repeated(
    work: Hashable, values: Iterable[Any], long_way: Callable[[], Array], words: Sequence[int] = ()
) -> Array:
    """The result of `long_way`, which must launch through one call and do nothing else that shows.

    `work` names what it does with the `values`. Its `words` may differ each time.
    """
    arrays: list[Array] = []
    try:
        key = work, forced_family(), *_parts(values, arrays)
    except _Unrepeatable:
        key = None
    if key is None:  # outside the handler, which would head the traceback of the user's error
        return long_way()
    replay = replays.get(key)
    result = None if replay is None else replay.run(arrays, words)
    return _recorded(key, arrays, long_way) if result is None else result


def _parts(values: Iterable[Any], arrays: list[Array]) -> list[object]:
    """What the values must share with those of another call. It collects the arrays."""
    parts: list[object] = []
    for value in values:
        kind = type(value)
        if kind in LAYOUTS:
            parts.append(LAYOUTS[kind](value))
            arrays.append(value)
        elif kind in _PLAIN:
            parts.append(value)
        elif kind in (float, bool, complex):
            may_hold_zero = not value or kind is complex  # whose sign == overlooks
            parts.append((kind, repr(value) if may_hold_zero else value))
        elif kind in (tuple, list) and len(value) <= MOST_MEMBERS:
            parts.append((kind, *_parts(value, arrays)))
        elif isinstance(value, np.dtype):
            parts.append((kind, value))
        elif isinstance(value, np.number | np.bool_):
            parts.append((kind, value.tobytes()))
        elif kind is types.FunctionType:
            parts.append(_captured(value))
        else:
            raise _Unrepeatable
    return parts


def _captured(function: types.FunctionType) -> UserFunction:
    try:
        return capture(function)
    except (TypeError, ValueError, CompileError):  # which the long way raises, in its turn
        raise _Unrepeatable from None


def _recorded(key: Hashable, arrays: Sequence[Array], call: Callable[[], Array]) -> Array:
    values = [x.tobytes() if _is_small_host_array(x) else None for x in arrays]  # before any write
    outer, traces = notes.traces, list[Trace | StagedTrace | None]()
    notes.traces = traces
    try:
        result = call()
    finally:
        notes.traces = outer
    if len(traces) == 1 and (trace := traces[0]):
        with contextlib.suppress(_Unrepeatable):
            if isinstance(trace, StagedTrace):
                replays[key] = _StagedReplay.of(trace, arrays, result)
            else:
                replays[key] = _replay(trace, arrays, values, result)
        if len(replays) > MOST_REPLAYS:
            replays.clear()  # one step, whatever other threads do; those in use are soon back
    return result


def _replay(
    trace: Trace, arrays: Sequence[Array], values: Sequence[bytes | None], result: Array
) -> _Replay:
    returned = result if type(result) is tuple else (result,)
    if list(map(id, returned)) != list(map(id, trace.results)):
        raise _Unrepeatable
    buffers, count = [*trace.inputs, *trace.outputs], len(trace.inputs)
    identities = [id(array) for array in arrays]
    given = {
        slot: identities.index(id(buffer.array))
        for slot, buffer in enumerate(buffers)
        if id(buffer.array) in identities
    }
    kept = {slot: _kept(x) for slot, x in enumerate(trace.inputs) if slot not in given}
    allocator = trace.placement.allocator
    fresh = [
        (slot, allocator(x.shape, x.dtype, x.strides), 0)
        for slot, x in enumerate(trace.outputs, count)
        if slot not in given
    ]
    scratch = enumerate(trace.loaded.scratch_bytes, len(buffers))
    fresh += [(slot, scratch_allocator(trace.placement, n), SLACK) for slot, n in scratch]
    slots = range(len(kept) + len(given) + len(fresh))

    same_bytes, same_array = [], []
    for position, (identity, data) in enumerate(zip(identities, values, strict=True)):
        first = identities.index(identity)
        same_array += [(position, first)] * (position != first)
        unseen = [slot for slot in given if given[slot] == first and slot not in trace.inspected]
        if len(unseen) < identities.count(identity):
            if data is None:
                raise _Unrepeatable
            same_bytes.append((position, data))

    pairs = (pair for pair in itertools.combinations(given, 2) if pair[1] >= count)
    return _Replay(
        trace.placement,
        trace.loaded.runnables,
        [kept[slot].array if slot in kept else None for slot in slots],
        [kept[slot].address if slot in kept else 0 for slot in slots],
        list(given.items()),
        fresh,
        same_bytes,
        same_array,
        [_clash(buffers, *pair, trace.may_overwrite and pair[0] < count) for pair in pairs],
        [(slot, x is not buffers[slot].array) for slot, x in enumerate(returned, count)],
        type(result) is tuple,
    )


def _clash(
    buffers: Sequence[Buffer], slot: int, other: int, may_overwrite: bool
) -> tuple[int, int, int, int, bool]:
    a, b = buffers[slot].view(0), buffers[other].view(0)
    (a_start, a_stop), (b_start, b_stop) = a.byte_bounds(), b.byte_bounds()
    return slot, other, a_start - b_stop, a_stop - b_start, may_overwrite and a == b


def _kept(buffer: Buffer) -> Buffer:
    """An input that the call made for itself. On the host it may yet be a view of an argument."""
    if buffer.array.nbytes > MOST_BYTES:
        raise _Unrepeatable
    if not isinstance(buffer.array, np.ndarray):
        return buffer
    own = describe_host(buffer.array.copy(order="K"))
    if own.strides != buffer.strides:
        raise _Unrepeatable
    return own


def _is_small_host_array(array: Array) -> bool:
    return type(array) is np.ndarray and array.nbytes <= MOST_BYTES and not array.dtype.hasobject
