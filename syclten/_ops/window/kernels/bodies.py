"""What the kernels ask of a body: device functions, which the factory in its spec builds.

In their signatures, `own` is what `Body.bind` gave as arguments, and `memory` what `Body.memory`
asked for. An entry is whatever an accumulator needs to know of one tap, in a packet of one lane.
"""

import dataclasses
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from syclten._core.access import ArrayArguments, ArraySpec, Border
from syclten._core.dtypes import DType
from syclten._device.access import fetcher, reader
from syclten._device.borders import border_reader
from syclten._device.factories import factory
from syclten._device.language import (
    Index,
    Kernel,
    Packet,
    PacketType,
    device_func,
    load,
    splat,
)
from syclten._ops.window.specs import Operands, Window, WindowSpec


class Entries(NamedTuple):
    read: Kernel
    """(own, tap) -> its entry."""
    stage: Kernel
    """(own, tap, memory, at): keeps the entry in local memory, as number `at`."""
    load: Kernel
    """(memory, at) -> a packet of the `at_once` entries from `at`, a multiple of that."""


@device_func
def every_tap(entry: Packet) -> bool:
    return True


class Accumulator(NamedTuple):
    """Built by `factory(body_spec, packet, at_once)`. Totals and values are whole packets."""

    entries: Entries
    empty: Kernel
    """() -> the total of no taps."""
    include: Kernel
    """(total, value, entry) -> total."""
    merge: Kernel
    """(total, total) -> total."""
    counts: Kernel = every_tap
    """(entry) -> whether its tap takes part at all."""


class BlockBody(NamedTuple):
    """Built by `factory(window_spec)`."""

    prepare: Kernel
    """(own, window, corner, plane, memory, worker) -> a value for `block`.

    The whole group calls it while it stages the tile whose first output is `corner`.
    """
    block: Kernel
    """(results, tile, top, plane, own, window, memory, prepared): fills a register block.

    Its row `r` finds a tap at `tile[top + distance(window, tap, plane) + r*tiling.row_distance]`.
    """
    single: Kernel = None
    """(own, window, around) -> one output, from `read_tap(around, tap)` and no local memory.

    None for a body that only a `Method` offers, in tiles.
    """


class LineBody(NamedTuple):
    """Built by `factory(window_spec)`, for a window of one dimension."""

    stage: Kernel
    """(own, memory, taps, worker): the whole group calls it first."""
    slider: Callable[[int, Kernel], Kernel]
    """Takes `count` and `read`, and builds (results, line, own, memory, taps).

    That fills `count` results, the `r`th from the values `read(line, r + tap)`.
    """
    along_rows: Kernel
    """(results, values, at, window, own, memory): fills a register block, from taps along x.

    Its row `r` finds the first at `values[at + r*tiling.row_distance]`.
    """


class BoxBody(NamedTuple):
    """Built by `factory(total_spec, packet)`. Totals may be of another dtype than the values."""

    empty: Kernel
    """() -> the total of no taps."""
    include: Kernel
    """(total, value, own) -> total."""
    merge: Kernel
    """(total, total) -> total."""
    repeat: Kernel
    """(total, times) -> the total of so many copies of its taps."""
    finish: Kernel
    """(total, own) -> a result, in the dtype of the values."""


def accumulator(spec: WindowSpec, at_once: int = 1) -> Accumulator:
    packet = PacketType(spec.operands.working, spec.tiling.lanes)
    return factory(spec.body.factory)(spec.body, packet, at_once)


def block_body(spec: WindowSpec) -> BlockBody:
    return factory(spec.body.factory)(spec)


def line_body(spec: WindowSpec, axis: int = -1) -> LineBody:
    """`axis` picks one of joined passes."""
    body = (*spec.outer_bodies, spec.body)[axis]
    return factory(body.factory)(dataclasses.replace(spec, body=body, outer_bodies=()))


@cache
def table_entries(spec: ArraySpec, dtype: DType, at_once: int, conjugated: bool = False) -> Entries:
    """For a body whose arguments are a `TapTable`'s, and whose memory is one array of `dtype`."""
    scalar, several = PacketType(dtype), PacketType(dtype, at_once)
    fetch = fetcher(spec, scalar, conjugated)
    return Entries(
        read=reader(spec, scalar, conjugated),
        stage=device_func(lambda table, tap, memory, at: fetch(table, tap, memory[0], at)),
        load=device_func(lambda memory, at: load(several, memory[0], at, True)),
    )


@cache
def no_entries(at_once: int) -> Entries:
    """For a body that treats all taps alike. The compiler drops these zeros."""
    scalar, several = PacketType("i4"), PacketType("i4", at_once)
    return Entries(
        read=device_func(lambda own, tap: splat(scalar, 0)),
        stage=device_func(lambda own, tap, memory, at: None),
        load=device_func(lambda memory, at: splat(several, 0)),
    )


@cache
def tap_locator(pitch: int) -> Kernel:
    """How far from a window's first tap another lies, in a staged tile."""

    @device_func
    def distance(window: Window, tap: Index, plane: int) -> int:
        cell = tap * window.dilation
        return cell[-3] * plane + cell[-2] * pitch + cell[-1]

    return distance


@cache
def tap_reader(operands: Operands) -> Kernel:
    """The value at one tap, straight from the source or from past its edge."""
    scalar = PacketType(operands.working)
    read = border_reader(operands.source, scalar, operands.conjugated, operands.rank)

    @device_func
    def read_tap(around: tuple[ArrayArguments, Border, Index, Index], tap: Index) -> Packet:
        source, border, corner, dilation = around
        return read(source, border, corner + tap * dilation)

    return read_tap
