"""Calls the user's function for a packet of outputs."""

import contextlib
from typing import Any, NoReturn, cast

from llvmlite import ir

from syclten._core.dtypes import record_dtype
from syclten._core.launches import Argument
from syclten._core.launches import Index as HostIndex
from syclten._core.numbers import Kept
from syclten._device.dialect import compile_kernel
from syclten._device.kept_numbers import Recalled
from syclten._device.language import (
    Index,
    Item,
    Kernel,
    Packet,
    PacketType,
    device_func,
    in_lanes,
    kernel,
    members,
    registers,
    splat,
    unrolled,
    with_lane,
)
from syclten._device.language.primitives import primitive
from syclten._device.language.types import argument_type
from syclten._device.user_functions import STENCIL, scalar_function
from syclten._ops.stencil.kernels import summaries  # noqa: F401 (it defines NumPy's functions)
from syclten._ops.stencil.kernels.values import Footprint, values_in
from syclten._ops.stencil.kernels.windows import Looks, Notes, windows_at
from syclten._ops.stencil.specs import Computation, Reach, Recipe


def applier(recipe: Recipe, lanes: int, notes: Notes | None = None) -> Kernel:
    """(memories, centre, steps, reach, elements) -> what the function returns."""
    function = scalar_function(recipe.function, len(recipe.order), STENCIL)
    looks, footprint = Looks(recipe.windows, lanes, notes), Footprint(recipe.footprint)
    numbers = tuple(Recalled(cast(Kept, number)) for number in recipe.numbers)
    spare, gathers = len(recipe.windows) + len(recipe.elements), bool(recipe.footprint)
    in_order = _picker(tuple(place + (place >= spare) for place in recipe.order))

    @device_func
    def apply(memories: Any, centre: int, steps: Index, reach: Reach, elements: Packet) -> Any:
        windows = windows_at(looks, memories, centre, steps, reach)
        if gathers:
            return function(values_in(footprint, windows[0]))
        return function(*in_order(windows + members(elements) + numbers))

    return apply


def _picker(places: tuple[int, ...]) -> Kernel:
    """A primitive would turn Python's numbers into packets, so numba does this."""
    last = places[-1]
    if places == tuple(range(count := len(places))):
        return device_func(lambda given: given[:count])
    if count == 1:
        return device_func(lambda given: (given[last],))
    earlier = _picker(places[:-1])
    return device_func(lambda given: earlier(given) + (given[last],))  # noqa: RUF005


class _Returned(BaseException):
    """Not an Exception, which numba would take for a failed overload."""


@primitive
def _stop_with(builder: ir.IRBuilder, value: Any) -> NoReturn:
    raise _Returned(value)


def returned(recipe: Recipe, apply: Kernel, rank: int, memory: Argument) -> Any:
    """What a primitive would get from `apply`. numba types it, and is then stopped."""
    elements = PacketType(record_dtype(*recipe.elements, cast(Any, "?")))

    @kernel
    def ask(item: Item, memories: Any, centre: int, steps: Index, reach: Reach) -> None:
        _stop_with(apply(memories, centre, steps, reach, splat(elements, 0)))

    index = HostIndex((0,) * rank)
    arguments = (memory,) * len(recipe.windows), 0, index, Reach(index, index)
    try:
        compile_kernel(ask, list(map(argument_type, arguments)), 1, 1)
    except _Returned as stop:
        return stop.args[0]


def computer(computation: Computation, memory: Argument) -> Kernel:
    """The same as `applier`, but it gives a packet of records. `memory` is of the memories' kind.

    A function that branches on its data cannot take whole packets, and is called for each lane.
    """
    recipe, lanes, is_tuple = computation.recipe, computation.lanes, computation.is_tuple

    def as_records(width: int) -> Kernel:
        apply, packet = applier(recipe, width), PacketType(computation.results, width)

        @device_func
        def compute(memories: Any, centre: int, steps: Index, reach: Reach, elements: Any) -> Any:
            value = apply(memories, centre, steps, reach, elements)
            if is_tuple:
                return splat(packet, value)
            return splat(packet, (value,))

        return compute

    at_once = as_records(lanes)
    if lanes == 1:
        return at_once
    with contextlib.suppress(Exception):
        returned(recipe, at_once, computation.window_rank, memory)
        return at_once
    one, single = as_records(1), PacketType(computation.results)
    packet = PacketType(computation.results, lanes)

    @device_func
    def lane_by_lane(memories: Any, centre: int, steps: Index, reach: Reach, elements: Any) -> Any:
        each, results = registers(single, lanes), splat(packet, 0)
        for lane in in_lanes(lanes):
            each[lane] = one(memories, centre + lane, steps, reach, elements)
        for lane in unrolled(lanes):
            results = with_lane(results, lane, each[lane])
        return results

    return lane_by_lane
