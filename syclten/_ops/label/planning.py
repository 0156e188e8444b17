"""Plans the passes of a labelling or a flood, whose number is the same for any shapes."""

import math
from collections.abc import Sequence

import numpy as np

from syclten._core.dtypes import DType
from syclten._core.hardware import Hardware
from syclten._core.launches import Argument, Index, Launch, Pointer, Scalar
from syclten._core.operations import Result
from syclten._core.views import Axis, Shape, Source, View, ceil_div
from syclten._ops.label import specs, tuning
from syclten._ops.label.specs import WORD, Flood, LabelSpec, Links, Rows
from syclten._ops.lines.planning import LinePlanner
from syclten._ops.lines.specs import Algebra
from syclten._ops.tuning import group_size

BITS = np.dtype(np.uint32)


def number_dtype(size: int) -> DType:
    return np.dtype(np.int32 if size < 2**31 - 2 else np.int64)


class Layout:
    """An array's axes in an order, without those of length 1, as rows of words."""

    def __init__(self, shape: Shape, order: Shape, structure: bytes) -> None:
        kept = [Axis(shape[axis], axis) for axis in order if shape[axis] > 1]
        self.axes = [*[Axis(1)] * (2 - len(kept)), *kept]
        *rows, self.length = (axis.extent for axis in self.axes)
        self.shape, self.number = (
            (*rows, ceil_div(self.length, WORD)),
            number_dtype(math.prod(shape)),
        )
        self.structure = np.frombuffer(structure, bool).reshape((3,) * len(shape))
        along = tuple(0 if axis == self.axes[-1].source else 1 for axis in range(len(shape)))
        self.joins_row = bool(self.structure[along])

    def arrays(self) -> tuple[Result, ...]:
        """Those of `Rows`, and each run's parent."""
        *rows, words = self.shape
        runs = math.prod(rows) * ceil_div(self.length, 1 + self.joins_row)
        lengths = [*[math.prod(rows) * words] * 3, runs + 1]
        dtypes = BITS, BITS, self.number, self.number
        return tuple(Result.in_c_order((n,), x) for n, x in zip(lengths, dtypes, strict=True))

    def reaches(self, axis: int) -> bool:
        return bool(self.structure.take(0, axis).any())


class ForestPlanner(LinePlanner):
    def __init__(self, hardware: Hardware, layout: Layout, arrays: Sequence[Source] = ()) -> None:
        """`arrays` are the layout's, unless temporaries will do."""
        super().__init__(hardware, Algebra("add", layout.number), Scalar(0, 0))
        self.layout = layout
        arrays = arrays or self._temporaries()
        self.words, self.parents = arrays[:-1], arrays[-1]

    def grow(self, region: Source, structure: Source, seeds: Source | None, border: bool) -> View:
        """Unites the runs, and returns how many roots each word has."""
        layout, roots = self.layout, self._temporaries()[2]
        dropped = [axis for axis in range(len(region.shape)) if region.shape[axis] == 1]
        taps = structure.remap(
            [Axis(3, x.source) for x in layout.axes],
            [int(i in dropped) for i in range(len(region.shape))],
        )
        self.links = Links(taps.arguments(), int(layout.joins_row))
        self._pack(region, self.words)
        self.scan([self.words[2]], self.words[2], 0, layout.number, exclusive=True)
        seeded = self._temporaries()[:3] if seeds else self.words
        if seeds:
            self._pack(seeds, seeded)
        faces = Index(
            int(border and x.source is not None and layout.reaches(x.source)) for x in layout.axes
        )
        everywhere = border and any(map(layout.reaches, dropped))
        self.flood = Flood(_pointer(seeded[0]), int(bool(seeds)), faces, int(everywhere))
        self._pass(roots, specs.PLANT, specs.UNITE, specs.FLATTEN)
        return roots

    def number(self, roots: View, count: Source) -> None:
        self.reduce([roots], count, 0, count.dtype)
        self.scan([roots], roots, 0, roots.dtype, exclusive=True)
        self._pass(roots, specs.NUMBER_ROOTS, specs.NUMBER_OTHERS)

    def paint(self, target: Source, floods: bool = False, flips: bool = False) -> None:
        (lanes, turns), target = tuning.painting(self.hardware), target.remap(self.layout.axes)
        spec = self._spec(specs.PAINT, target.spec(), lanes, turns, floods)
        arguments = target.arguments(), self._rows(self.words), _pointer(self.parents), int(flips)
        self._share_out(spec, WORD // lanes, arguments)

    def _pack(self, source: Source, words: Sequence[Source]) -> None:
        source, turns = source.remap(self.layout.axes), tuning.words_for_each_item(self.hardware)
        spec = self._spec(specs.PACK, source.spec(), tuning.PACKED_LANES, turns)
        self._share_out(spec, 1, (source.arguments(), self._rows(words), self.links))

    def _pass(self, roots: View, *tasks: int) -> None:
        spec = self._spec(specs.FOREST, None, 1, tuning.words_for_each_item(self.hardware))
        common = self._rows(self.words), self.links, self.flood, _pointer(self.parents)
        for task in tasks:
            self._share_out(spec, 1, (*common, _pointer(roots), task))

    def _spec(
        self, kernel: str, array: object, lanes: int, turns: int, floods: bool = False
    ) -> LabelSpec:
        number, rank, items = self.layout.number, len(self.layout.axes), group_size(self.hardware)
        return LabelSpec(kernel, array, number, rank, lanes, items, turns, floods)

    def _share_out(self, spec: LabelSpec, per_word: int, arguments: tuple[Argument, ...]) -> None:
        groups = ceil_div(math.prod(self.layout.shape) * per_word, spec.items * spec.turns)
        self.launches.append(Launch(spec, groups, spec.items, arguments))

    def _rows(self, words: Sequence[Source]) -> Rows:
        return Rows(Index(self.layout.shape), self.layout.length, *map(_pointer, words))

    def _temporaries(self) -> list[View]:
        return [self.scratch(shape, order, dtype) for shape, dtype, order in self.layout.arrays()]


def _pointer(array: Source) -> Pointer:
    return array.views[0].arguments().data
