"""Stages the panels of a product's operands in local memory, whatever their layout."""

from functools import cache
from typing import NamedTuple

from syclten._core.access import ArrayArguments
from syclten._core.dtypes import DType
from syclten._core.launches import Radix
from syclten._device.access import fetcher, prefetcher
from syclten._device.language import (
    Index,
    Kernel,
    Memory,
    PacketType,
    batched,
    device_func,
    divide,
    joined,
    moved,
    rolled,
    unravel,
    unravel_by,
    unrolled,
)
from syclten._ops.contract.specs import Blocking, Panel

Range = tuple[Radix, int, int]
"""The shape of a group of axes, the first flat index to take, and how many remain from there."""

CACHE_LINE = 64


class Pitches(NamedTuple):
    """Distances in local memory, with padding that spreads a column over banks and cache sets."""

    free: int
    k: int


def pitches(blocking: Blocking, panel: Panel, side: int) -> Pitches:
    # Packets run along the free axis, except on a CPU's left, which is splatted from any layout.
    if side == 0 and blocking.group_size == 1 and panel.k_is_fast:
        return Pitches(free=blocking.depth + blocking.lanes, k=1)
    return Pitches(free=1, k=blocking.tile[side] + blocking.lanes)


def _slow_and_fast(panel: Panel, free: int, k: int) -> tuple[int, int]:
    return (free, k) if panel.k_is_fast else (k, free)


def _unraveller(panel: Panel) -> Kernel:
    return unravel_by if panel.short else device_func(lambda n, radix: unravel(n, radix.shape))


@cache
def panel_stager(blocking: Blocking, panel: Panel, side: int, dtype: DType) -> Kernel:
    """Neighbouring work-items take neighbours along the fast group."""
    k_is_fast, items = panel.k_is_fast, blocking.group_size
    slow_size, fast_size = _slow_and_fast(panel, blocking.tile[side], blocking.depth)
    slow_pitch, fast_pitch = _slow_and_fast(panel, *pitches(blocking, panel, side))
    # Eight along k and four along the free axis fall into 32 different banks.
    across = min(8 if k_is_fast else 32, items, fast_size)
    down, lanes = items // across, blocking.lanes
    has_packets = items == 1 and panel.packed and fast_pitch == 1
    runs_on = has_packets and panel.rows_adjoin
    unrolls = items > 1 and slow_size % down == 0 and fast_size % across == 0
    unflattened = _unraveller(panel)
    fetch, fetch_packet = (fetcher(panel.array, PacketType(dtype, n)) for n in (1, lanes))

    @device_func
    def stage_panel(
        array: ArrayArguments,
        batch: Index,
        free: Range,
        k: Range,
        local: Memory,
        at: int,
        worker: int,
    ) -> None:
        slow_shape, slow_first, slow_left = free if k_is_fast else k
        fast_shape, fast_first, fast_left = k if k_is_fast else free
        my_slow, my_fast = divide(worker, across), worker % across
        if unrolls and slow_left >= slow_size and fast_left >= fast_size:
            at += my_slow * slow_pitch + my_fast * fast_pitch
            for i in unrolled(slow_size // down):
                row = joined(batch, unflattened(slow_first + my_slow + i * down, slow_shape))
                for j in unrolled(fast_size // across):
                    index = joined(row, unflattened(fast_first + my_fast + j * across, fast_shape))
                    fetch(array, index, local, at + i * down * slow_pitch + j * across * fast_pitch)
            return

        width = min(fast_left, fast_size)
        for s in rolled(my_slow, min(slow_left, slow_size), down):
            row, row_at = (
                joined(batch, unflattened(slow_first + s, slow_shape)),
                at + s * slow_pitch,
            )
            if runs_on and s + lanes < slow_left:  # enough rows follow, however short
                fetch_packet(array, joined(row, unflattened(fast_first, fast_shape)), local, row_at)
                continue
            if items > 1:
                for turn in batched(divide(width - my_fast + across - 1, across)):
                    f = my_fast + turn * across
                    index = joined(row, unflattened(fast_first + f, fast_shape))
                    fetch(array, index, local, row_at + f * fast_pitch)
                continue
            f = 0
            while f < width:  # by runs along the last axis, which take no divisions
                start = joined(row, unflattened(fast_first + f, fast_shape))
                run, to = min(width - f, fast_shape.shape[-1] - start[-1]), row_at + f * fast_pitch
                if has_packets and run >= lanes:
                    for i in rolled(0, run, lanes):
                        back = min(i, run - lanes)
                        fetch_packet(array, moved(start, back), local, to + back)
                else:
                    for i in batched(run):
                        fetch(array, moved(start, i), local, to + i * fast_pitch)
                f += run

    return stage_panel


@cache
def panel_prefetcher(blocking: Blocking, panel: Panel, side: int) -> Kernel:
    """Asks for one register block's share of a panel."""
    k_is_fast, ask_for, unflattened = panel.k_is_fast, prefetcher(panel.array), _unraveller(panel)
    slow_size, fast_size = _slow_and_fast(panel, blocking.tile[side], blocking.depth)
    blocks, line = blocking.blocks[0] * blocking.blocks[1], CACHE_LINE // panel.array.dtype.itemsize

    @device_func
    def prefetch_panel(
        array: ArrayArguments, batch: Index, free: Range, k: Range, block: int
    ) -> None:
        slow_shape, slow_first, slow_left = free if k_is_fast else k
        fast_shape, fast_first, fast_left = k if k_is_fast else free
        stop = min(slow_left, divide((block + 1) * slow_size, blocks))
        for s in rolled(divide(block * slow_size, blocks), stop):
            row = joined(batch, unflattened(slow_first + s, slow_shape))
            for f in rolled(0, min(fast_left, fast_size), line):
                ask_for(array, joined(row, unflattened(fast_first + f, fast_shape)))

    return prefetch_panel
