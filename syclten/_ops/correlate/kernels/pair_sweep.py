"""Takes a line's mirrored taps a pair at a time, from the middle outwards.

A block is `count` neighbouring outputs on one line, or else one output on each of `lines`. The
`r`th on line `i` finds a tap at `read(line, i, r + tap)`.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from syclten._device.language import (
    Kernel,
    Memory,
    PacketType,
    device_func,
    in_32_bits,
    load,
    registers,
    rolled,
    splat,
    unrolled,
    where,
)
from syclten._device.language.vectors import part_dtype
from syclten._ops.correlate.kernels.weighted_sum import scaled_sum
from syclten._ops.window.kernels.bodies import LineBody
from syclten._ops.window.specs import Window, WindowSpec


class Block(NamedTuple):
    packet: PacketType
    lines: int
    count: int  # type: ignore[assignment]
    read: Kernel

    @property
    def size(self) -> int:
        return self.lines * self.count

    @property
    def real(self) -> PacketType:
        """Of a weight."""
        return PacketType(part_dtype(self.packet.element))


def in_blocks(spec: WindowSpec, stage: Kernel, summer: Callable[[Block], Kernel]) -> LineBody:
    """`summer` builds (totals, line, own, memory, taps)."""
    packet, tiling = PacketType(spec.operands.working, spec.tiling.lanes), spec.tiling

    def slider(count: int, read: Kernel) -> Kernel:
        return summer(Block(packet, 1, count, device_func(lambda line, _, n: read(line, n))))

    # Rows share no values, and each takes three registers. So half of them go at a time.
    lines = tiling.rows if tiling.rows % 2 else tiling.rows // 2
    parts, pitch, dilation = tiling.rows // lines, tiling.row_distance, spec.dilation
    read = device_func(lambda line, i, n: load(packet, line[0], line[1] + n * line[2] + i * pitch))
    sum_lines = summer(Block(packet, lines, 1, read))

    @device_func
    def along_rows(
        totals: Memory, values: Memory, at: int, window: Window, own: Any, memory: Any
    ) -> None:
        some, step = registers(packet, lines), dilation or window.dilation[-1]
        for part in unrolled(parts):
            sum_lines(some, (values, at + part * lines * pitch, step), own, memory, window.taps[-1])
            for i in unrolled(lines):
                totals[part * lines + i] = some[i]

    return LineBody(stage, slider, along_rows)


def pair_adder(
    block: Block, gap: int, pair_of: Kernel, slopes: bool = False, weighted: bool = True
) -> Kernel:
    """Adds each `pair_of(low, high, base)` to its total, perhaps times a factor from `memory`.

    Two windows of terms slide apart, each in a ring of registers, so that a value is loaded once
    for all the totals of its line. A term is a value, or else the slope from one to the next.
    `gap` is 1 if two taps share the middle.
    """
    (packet, lines, count, read), size, real = block, block.size, block.real
    span, turns, shares = count + gap, count if count > 1 else 4, count > 1

    @device_func
    def add_pairs(totals: Memory, line: Any, bases: Memory, memory: Any, pairs: int) -> None:
        lows, lowest = registers(packet, size), registers(packet, lines)
        highs, highest = registers(packet, size), registers(packet, lines)
        if slopes:
            for i in unrolled(lines):
                lowest[i], highest[i] = read(line, i, pairs), read(line, i, pairs + span - 1)
        if shares:  # and so there is one line
            middles = registers(packet, span)
            for r in unrolled(span):
                middles[r] = read(line, 0, pairs + r)
            for r in unrolled(count - 1):
                lows[r], highs[r + 1] = middles[r], middles[r + gap + 1]
                if slopes:
                    lows[r] -= middles[r + 1]
                    highs[r + 1] = middles[r + gap] - highs[r + 1]
        for first in rolled(0, pairs, turns):
            present = in_32_bits((1 << min(turns, pairs - first)) - 1)
            for j in unrolled(turns):
                if not present & (1 << j):
                    return
                step, turn = first + j, j % count
                factor = load(real, memory[0], step) if weighted else splat(real, 1)
                for i in unrolled(lines):
                    low, high = read(line, i, pairs - 1 - step), read(line, i, pairs + span + step)
                    if slopes:
                        low, lowest[i] = low - lowest[i], low
                        high, highest[i] = highest[i] - high, high
                    lows[i + count - 1 - turn], highs[i + turn] = low, high
                    for r in unrolled(count):
                        left, right = (r + count - 1 - turn) % count, (r + turn + 1) % count
                        pair = pair_of(lows[i + left], highs[i + right], bases[i + r])
                        totals[i + r] = scaled_sum(pair, factor, totals[i + r])

    return add_pairs


def tap_reader(block: Block) -> Kernel:
    """(line, n, tap) -> a value of the block's `n`th total."""
    read = block.read
    if block.count > 1:
        return device_func(lambda line, n, tap: read(line, 0, n + tap))
    return read


def mender(block: Block, is_sound: Kernel, sum_again: Kernel) -> Kernel:
    """Replaces each total that is not sound by `sum_again(total, line, n, own, taps)`.

    This is rare, so it is one rolled loop. Indexing the totals by it would put them in memory.
    """
    size, flag = block.size, PacketType(bool)

    @device_func
    def mend(totals: Memory, line: Any, own: Any, taps: int) -> None:
        for n in rolled(size):
            total = totals[0]
            for other in unrolled(size):
                total = where(splat(flag, other == n), totals[other], total)
            if not is_sound(total, own):
                total = sum_again(total, line, n, own, taps)
                for other in unrolled(size):
                    totals[other] = where(splat(flag, other == n), total, totals[other])

    return mend
