"""Binary morphology as operations."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from syclten._call.stages import Staged, Stages
from syclten._core.buffers import Buffer
from syclten._core.hardware import Hardware
from syclten._core.launches import Plan, Scalar
from syclten._core.operations import Operation, Planned, Result
from syclten._core.patterns import Halo, Windowed
from syclten._core.sources import mapped
from syclten._core.views import Axis, Source, memory_order, with_entry
from syclten._ops.copy.planning import plan_copy
from syclten._ops.lines.planning import LinePlanner
from syclten._ops.lines.specs import Algebra
from syclten._ops.morphology.specs import Recoding
from syclten._ops.morphology.strips import StripPlanner, Strips, Structure

BOOL = np.dtype(bool)
MOST_PLANNED = 48  # erosions by one structure: of more, the last may well change nothing
BATCH = 24  # a multiple of the periods with which a pattern is likely to blink
MOST_BATCHES = 32  # between two waits


class Sense(NamedTuple):
    """What is eroded. A dilation erodes the complement."""

    complemented: bool
    border: bool
    """Past the edges of what is eroded first."""
    flips_result: bool
    fills: bool = False
    """Whether all starts as true, and the input's complement is the mask."""


@dataclass(frozen=True)
class Erosions(Windowed):
    """The inputs are the source, a mask if it `is_masked`, and the structures' table."""

    structures: tuple[Structure, ...]
    """Each after the first erodes the complement of what the one before has left."""
    times: int
    """For each. 0 is until nothing changes. Beyond `MOST_PLANNED` there is only one structure."""
    sense: Sense
    is_masked: bool

    @property
    def name(self) -> str:
        return "binary morphology"

    @property
    def companions(self) -> int:
        return int(self.is_masked)

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        return (Result(inputs[0].shape, BOOL, memory_order(inputs[0])),)

    def resolved(self, hardware: Hardware, inputs: Sequence[Source], at_hand: bool) -> Operation:
        return self if 0 < self.times <= MOST_PLANNED or not inputs[0].size else _Iteration(self)

    def halos(self, inputs: Sequence[Source]) -> dict[int, Halo]:
        halos = {}
        for axis, length in enumerate(inputs[0].shape):
            before, after = map(sum, zip(*(x.reach(axis) for x in self.structures), strict=True))
            times = self.times or length
            halos[axis] = Halo(min(length, times * before), min(length, times * after))
        return halos

    def plan(self, hardware: Hardware, inputs: Sequence[Source], outputs: Sequence[Source]) -> Plan:
        *arrays, target = map(_with_an_axis, [*inputs[:-1], *outputs])
        each = [one for one in self.structures for _ in range(self.times)]
        planner = StripPlanner(hardware, self.strips(hardware, arrays[0], each))
        words, free = (planner.new_words(x.shape) for x in self.packed(planner.strips))
        self.pack(planner, arrays, words, free)
        steps = [
            (one, turn % self.times == 0 and turn < len(each)) for turn, one in enumerate(each, 1)
        ]
        eroded = planner.erode(words, free, inputs[-1], steps, self.sense.border)
        planner.unpack(eroded, target, self.sense.flips_result)
        return planner.plan()

    def strips(self, hardware: Hardware, source: Source, each: Sequence[Structure]) -> Strips:
        return Strips.of(hardware, source.shape, memory_order(source), each)

    def packed(self, strips: Strips) -> tuple[Result, Result]:
        """The words, and which of their bits may change: without a mask, all within the array."""
        words, axis = strips.words, strips.axis
        thin = words._replace(shape=with_entry((1,) * len(words.shape), axis, words.shape[axis]))
        return words, words if self.is_masked or self.sense.fills else thin

    def pack(
        self, planner: StripPlanner, arrays: Sequence[Source], words: Source, free: Source
    ) -> None:
        complemented, border, _, fills = self.sense
        planner.pack(arrays[0], words, Recoding(-complemented, -fills, -border))
        planner.pack(arrays[-1], free, Recoding(-fills, -(not (self.is_masked or fills))))


def _with_an_axis(array: Source) -> Source:
    return array if array.shape else array.remap([Axis(1)])


@dataclass(frozen=True)
class _Iteration(Staged):
    """It looks for a change after ever more batches of erosions."""

    erosions: Erosions

    @property
    def name(self) -> str:
        return self.erosions.name

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        return self.erosions.results(inputs)

    def run(self, stages: Stages) -> Sequence[Buffer]:
        (*arrays, table), erosions = stages.inputs, self.erosions
        hardware, source = stages.placement.engine.hardware, _with_an_axis(arrays[0].view(0))
        strips = erosions.strips(hardware, source, erosions.structures * BATCH)
        words, free = stages.compute(_Packing(erosions, strips), *arrays)

        def eroded(words: Buffer, times: int) -> Buffer:
            return stages.compute(_Batch(erosions, strips, times), words, free, table)[0]

        def are_equal(a: Buffer, b: Buffer) -> bool:
            return not stages.report(_Difference(), a, b)().any()

        batches, rest = divmod(erosions.times, BATCH)
        done, between_waits, mark, marked_at = 0, 2, words, 0
        while done < batches or not erosions.times:
            count = min(between_waits, batches - done) if erosions.times else between_waits
            for _ in range(count):
                earlier, words = words, eroded(words, BATCH)
            done, between_waits = done + count, min(MOST_BATCHES, done + count)
            if are_equal(earlier, words):
                break
            # A longer period, by Brent's method.
            if not erosions.structures[0].has_centre and are_equal(mark, words):
                if not erosions.times:
                    break
                done = batches - (batches - done) % (done - marked_at)
            if done >= 2 * marked_at:
                mark, marked_at = words, done
        if rest:
            words = eroded(words, rest)
        elif not erosions.times and not are_equal(words, eroded(words, 1)):
            raise ValueError(
                "the result never stops changing, as the structure lacks its centre; "
                "give a number of iterations"
            )
        return stages.finish(_Unpacking(erosions, strips, stages.results[0]), words)


@dataclass(frozen=True)
class _Packing(Planned):
    erosions: Erosions
    strips: Strips

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        return self.erosions.packed(self.strips)

    def plan(self, hardware: Hardware, inputs: Sequence[Source], outputs: Sequence[Source]) -> Plan:
        planner = StripPlanner(hardware, self.strips)
        self.erosions.pack(planner, list(map(_with_an_axis, inputs)), *outputs)
        return planner.plan()


@dataclass(frozen=True)
class _Batch(Planned):
    """The words, their free bits and the table -> the words later on, with their halos renewed."""

    erosions: Erosions
    strips: Strips
    times: int

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        return (self.strips.words,)

    def plan(self, hardware: Hardware, inputs: Sequence[Source], outputs: Sequence[Source]) -> Plan:
        planner, border = StripPlanner(hardware, self.strips), self.erosions.sense.border
        (words, free, table), steps = inputs, [(self.erosions.structures[0], False)] * self.times
        eroded = planner.erode(words, free, table, steps, border)
        planner.include(plan_copy(hardware, eroded, outputs[0]))
        planner.renew_halos(outputs[0], border)
        return planner.plan()


@dataclass(frozen=True)
class _Difference(Planned):
    """Two dense arrays of words -> the bits in which any two differ."""

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        return (Result.in_c_order((1,), inputs[0].dtype),)

    def plan(self, hardware: Hardware, inputs: Sequence[Source], outputs: Sequence[Source]) -> Plan:
        word = inputs[0].dtype
        flat = (x.views[0]._replace(shape=(math.prod(x.shape),), strides=(1,)) for x in inputs)
        planner = LinePlanner(hardware, Algebra("bitwise_or", word), Scalar(0, 0))
        planner.reduce([mapped("bitwise_xor", word, *flat)], outputs[0], 0, word)
        return planner.plan()


@dataclass(frozen=True)
class _Unpacking(Planned):
    erosions: Erosions
    strips: Strips
    result: Result

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        return (self.result,)

    def plan(self, hardware: Hardware, inputs: Sequence[Source], outputs: Sequence[Source]) -> Plan:
        planner = StripPlanner(hardware, self.strips)
        planner.unpack(inputs[0], _with_an_axis(outputs[0]), self.erosions.sense.flips_result)
        return planner.plan()
