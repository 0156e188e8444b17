"""Erodes a binary array with many elements to a word.

One axis is cut into as many strips as a word has bits, and each strip takes one bit of every word.
So neighbours stay neighbouring words, and an erosion is a window's AND, for which every kernel of
the minimum filter serves. Each strip has a halo, which is renewed before its staleness gets in.
"""

import functools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from syclten._core.dtypes import DType
from syclten._core.hardware import Hardware
from syclten._core.launches import Index, Launch, Plan, Scalar
from syclten._core.operations import Result
from syclten._core.planning import PlanBuilder
from syclten._core.sources import Constant, mapped, stored
from syclten._core.views import (
    Axis,
    Shape,
    Source,
    View,
    broadcast,
    ceil_div,
    merged,
    sliced,
    with_entry,
)
from syclten._ops.copy.planning import plan_copy
from syclten._ops.morphology import specs, tuning
from syclten._ops.morphology.bodies import Extreme, ExtremeOfBox
from syclten._ops.morphology.specs import BitsSpec, Cutting, Recoding
from syclten._ops.tuning import group_size, item_lanes
from syclten._ops.window.axes import Slide, Sliding
from syclten._ops.window.bodies import TapTable
from syclten._ops.window.boxes.unions import Cover, Union, covers_of
from syclten._ops.window.cascades import Cascades, Pass, plan_cascades
from syclten._ops.window.footprints import Footprint

ROW_OVERHEAD = 64  # a row costs as much as so many more words


class Structure(NamedTuple):
    """A structuring element, with a dimension for each axis of the array."""

    shape: Shape
    before: Shape
    """Its taps before the element that is computed."""
    table: TapTable | None
    """None for a full box."""
    covers: tuple[tuple[Cover, ...], ...]
    has_centre: bool = True
    """If so, erosions only ever remove, and no pattern can blink."""

    @classmethod
    def of(cls, present: Footprint, before: Shape, table: list[Any]) -> "Structure":
        """It appends to the `table`."""
        if present.all():
            return cls(present.shape, before, None, ())
        flags = TapTable.packed(present.shape, len(table))
        table += present.ravel().tolist()
        covers = covers_of(present, table) if present.any() else ()
        return cls(present.shape, before, flags, covers, bool(present[before]))

    def reach(self, axis: int) -> tuple[int, int]:
        return self.before[axis], self.shape[axis] - 1 - self.before[axis]

    def as_cascades(self, word: DType, border: bool) -> Cascades:
        box, fill = ExtremeOfBox("bitwise_and", word), _filled(word, border)
        body, every = Extreme("bitwise_and", word, self.table), range(len(self.shape))

        def sliding(axes: Sequence[int]) -> Sliding:
            slides = (
                Slide(axes.index(i), -self.before[i]) if i in axes else Slide() for i in every
            )
            return Sliding(tuple(self.shape[i] for i in axes), tuple(slides), word, word, fill)

        if self.table:
            union = Union(box, self.covers) if self.covers else None
            passes = [Pass(sliding(every), body, method=union)]
        else:
            passes = [Pass(sliding([i]), body, box) for i in every if self.shape[i] > 1]
        return Cascades((tuple(passes),), "sum", word, word, commute=True)


class Strips(NamedTuple):
    shape: Shape
    order: Shape
    """Both of the binary array."""
    word: DType
    axis: int
    height: int
    before: int
    after: int
    steps: int
    """The erosions that the halo lasts for."""

    @classmethod
    def of(
        cls, hardware: Hardware, shape: Shape, order: Shape, each: Sequence[Structure]
    ) -> "Strips":
        """For an erosion by `each`, along the axis that leaves the least work."""
        word = tuning.word_dtype(hardware)

        def along(axis: int) -> Strips:
            before, after = map(max, zip(*(one.reach(axis) for one in each), strict=True))
            height = max(ceil_div(shape[axis], 8 * word.itemsize), before, after)
            lasting = max(1, height // (4 * (before + after))) if before + after else len(each)
            steps = min(len(each), lasting)
            return cls(shape, order, word, axis, height, steps * before, steps * after, steps)

        def work(strips: Strips) -> float:
            words = strips.words.shape
            return math.prod(words) * (1 + ROW_OVERHEAD / words[order[-1]])

        return min(map(along, order), key=work)

    @property
    def words(self) -> Result:
        length = self.before + self.height + self.after
        return Result(with_entry(self.shape, self.axis, length), self.word, self.order)


class StripPlanner(PlanBuilder):
    def __init__(self, hardware: Hardware, strips: Strips) -> None:
        super().__init__()
        self.hardware, self.strips = hardware, strips

    def new_words(self, shape: Shape | None = None) -> View:
        return self.scratch(shape or self.strips.words.shape, self.strips.order, self.strips.word)

    def pack(self, source: Source, words: Source, how: Recoding) -> None:
        self._move(specs.PACK, source, words, self.strips.before, how)

    def unpack(self, words: Source, target: Source, flipped: bool) -> None:
        middle = self._rows(words, self.strips.before, self.strips.height)
        self._move(specs.UNPACK, target, middle, 0, Recoding(-flipped))

    def erode(
        self,
        words: Source,
        free: Source,
        table: Source,
        steps: Sequence[tuple[Structure, bool]],
        border: bool,
    ) -> Source:
        """Only the `free` bits change. A step may then flip all of them, and the `border`."""
        free, spares = broadcast(free, words.shape), (self.new_words(), self.new_words())
        step, renewal = functools.cache(self._step), functools.cache(self._renewal)
        for turn, (structure, flips) in enumerate(steps):
            if turn and turn % self.strips.steps == 0:
                self.include(renewal(words, border))
            self.include(step(words, spares[turn % 2], free, table, structure, border, flips))
            words, border = spares[turn % 2], border ^ flips
        return words

    def renew_halos(self, words: Source, border: bool) -> None:
        self.include(self._renewal(words, border))

    def _step(
        self,
        words: Source,
        target: Source,
        free: Source,
        table: Source,
        structure: Structure,
        border: bool,
        flips: bool,
    ) -> Plan:
        word, eroded = self.strips.word, self.new_words()
        changes = mapped("bitwise_and", word, mapped("bitwise_xor", word, eroded, words), free)
        flipping = Constant(word, _filled(word, flips), words.shape)
        value = mapped("bitwise_xor", word, mapped("bitwise_xor", word, words, changes), flipping)
        cascades = structure.as_cascades(word, border)
        return plan_cascades(self.hardware, [words, table], stored(target, value, eroded), cascades)

    def _renewal(self, words: Source, border: bool) -> Plan:
        """Each strip's halo is taken from the next bit down, or up."""
        word, (height, before, after) = self.strips.word, self.strips[4:7]
        launches: list[Launch] = []
        for shift, edge, rows, start, place in [
            ("left_shift", 1, before, height, 0),
            ("right_shift", 1 << 8 * word.itemsize - 1, after, before, before + height),
        ]:
            if rows:
                inner = self._rows(words, start, rows)
                one, end = (
                    Constant(word, Scalar.of(n, word), inner.shape) for n in (1, edge * border)
                )
                halo = mapped("add", word, mapped(shift, word, inner, one), end)
                launches += plan_copy(self.hardware, halo, self._rows(words, place, rows)).launches
        return Plan(tuple(launches))

    def _rows(self, words: Source, start: int, count: int) -> Source:
        return sliced(words, self.strips.axis, start, count)

    def _move(self, kernel: str, array: Source, words: Source, before: int, how: Recoding) -> None:
        """`words` may be thinner than the array along the other axes."""
        shape, order, word, axis, height = self.strips[:5]
        turn, length = order.index(axis), words.shape[axis]
        whole = self.new_words()
        slower, faster = (
            merged(axes, [array, whole]) for axes in (order[:turn], order[turn + 1 :])
        )
        axes = [*[Axis(1)] * (2 - len(slower) - len(faster)), *slower, Axis(length, axis), *faster]
        is_thin = words.size == length
        extents = Index(1 if is_thin and x.source != axis else x.extent for x in axes)
        cut = Cutting(extents, len(axes) - 1 - len(faster), shape[axis], height, before)
        array = array.remap([Axis(shape[axis], axis) if x.source == axis else x for x in axes])
        words = words.remap(axes)
        lanes, items = item_lanes(self.hardware, word), group_size(self.hardware)
        turns = tuning.packing_turns(self.hardware)
        spec = BitsSpec(kernel, array.spec(lanes > 1), word, len(axes), lanes, items, turns)
        stretches = math.prod(extents[:-1]) * ceil_div(extents[-1], lanes * turns)
        arguments = array.arguments(), words.arguments(), cut, how
        self.launches.append(Launch(spec, ceil_div(stretches, items), items, arguments))


def _filled(word: DType, bit: bool) -> Scalar:
    return Scalar.of(np.iinfo(word).max * bit, word)
