"""Upsampling, a filter and downsampling as one operation, which computes only what is kept."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from syclten._core.boundaries import CONSTANT, WRAP
from syclten._core.hardware import Hardware
from syclten._core.launches import Plan, Scalar
from syclten._core.operations import Result
from syclten._core.patterns import Gathering
from syclten._core.views import Shape, Source, ceil_div, memory_order, with_entry
from syclten._ops.polyphase.planning import plan_polyphase
from syclten._ops.polyphase.specs import LINE, Bank, Ends

Host = np.ndarray[Any, Any]


def columns_of(taps: Host, up: int, down: int, offset: int, outputs: int) -> Host:
    """Each has the taps of one output, until they repeat."""
    count = max(1, min(outputs, up // math.gcd(up, down)))
    phases = (offset % up + np.arange(count) * (down % up)) % up
    places = np.arange(0, len(taps), up)[:, None] + phases
    return np.append(taps, taps.dtype.type(0))[np.minimum(places, len(taps))]


@dataclass(frozen=True)
class Polyphase(Gathering):
    """The second input has the columns of the taps, in the result's dtype."""

    reads_others_whole: ClassVar[bool] = True

    axis: int
    up: int
    down: int
    taps: int
    offset: int
    """Where the first output lies, on the finer grid."""
    mode: int
    fill: complex
    source_shape: Shape
    shape: Shape
    turn: int = 0
    """The first output's column."""

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        return (Result(self.shape, inputs[1].dtype, memory_order(inputs[0])),)

    def plan(self, hardware: Hardware, inputs: Sequence[Source], outputs: Sequence[Source]) -> Plan:
        (source, table), mode = inputs, self.mode if inputs[0].size else CONSTANT
        depth, period = table.shape
        deep = self.taps - (depth - 1) * self.up
        rates = self.up, self.down, self.offset
        bank = Bank(table.arguments().data, period, self.turn, *rates, depth, deep)
        is_silent = int(mode == CONSTANT and self.fill == 0)
        ends = Ends(source.shape[self.axis], mode, Scalar.of(self.fill, table.dtype), is_silent)
        return plan_polyphase(hardware, source, table, outputs[0], self.axis, bank, ends)

    def block_shape(self, source_block: Shape) -> Shape:
        length = source_block[self.axis]
        return with_entry(
            source_block, self.axis, min(ceil_div(length * self.up, self.down), 4 * length)
        )

    def box(self, outputs: tuple[range, ...]) -> tuple[range, ...]:
        """Past an end, it holds what the mode mirrors or brings from the other end."""
        wanted, length = outputs[self.axis], self.source_shape[self.axis]
        low = (wanted[0] * self.down + self.offset) // self.up - ceil_div(self.taps, self.up) + 1
        high = (wanted[-1] * self.down + self.offset) // self.up + 1
        if self.mode in (WRAP, LINE) and (low < 0 or high > length):
            low, high = 0, length
        low, high = min(low, 2 * length - high - 2), max(high, 2 - low)
        box = list(outputs)
        box[self.axis] = range(max(0, low), min(length, high))
        return tuple(box)

    def of_block(self, outputs: tuple[range, ...], box: tuple[range, ...]) -> "Polyphase":
        first = outputs[self.axis].start
        offset = self.offset + first * self.down - box[self.axis].start * self.up
        return replace(self, offset=offset, turn=first, shape=tuple(map(len, outputs)))
