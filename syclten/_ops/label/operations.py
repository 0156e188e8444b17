"""Labelling and flooding as operations. The last input of each is the structure."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from syclten._call.stages import Staged, Stages
from syclten._core.buffers import Buffer
from syclten._core.dtypes import DType
from syclten._core.hardware import Hardware
from syclten._core.launches import Plan
from syclten._core.operations import Planned, Result
from syclten._core.patterns import Halo, Windowed
from syclten._core.sources import converted, filled_like, mapped
from syclten._core.views import Axis, Shape, Source, memory_order
from syclten._ops.label.planning import ForestPlanner, Layout

BOOL, INT64 = np.dtype(bool), np.dtype(np.int64)


def most_labels(dtype: DType) -> int:
    if dtype.kind in "iu":
        return int(np.iinfo(dtype).max)
    return 1 if dtype.kind == "b" else 2 ** (int(np.finfo(dtype).nmant) + 1)


def check_room(count: int, dtype: DType) -> None:
    if count > most_labels(dtype):
        raise RuntimeError(
            f"there are {count} objects, and {dtype} has too few bits to number them"
        )


@dataclass(frozen=True)
class Labelling(Staged):
    """Its results are the labels, in C order of their first elements, and their count."""

    structure: bytes
    dtype: DType

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        return Result.in_c_order(inputs[0].shape, self.dtype), Result((), INT64, ())

    def run(self, stages: Stages) -> Sequence[Buffer]:
        shape, first = (
            stages.inputs[0].shape,
            stages._replace(results=stages.results[:1], offered=stages.offered[:1]),
        )
        if 0 in shape:
            return stages.outputs()
        *forest, found = stages.compute(_Numbering(self.structure), *stages.inputs)
        if most_labels(self.dtype) < math.prod(shape):
            check_room(int(stages.temporaries.download(found.array)), self.dtype)
        return *first.finish(_Painting(self.structure, stages.results[0]), *forest), found


@dataclass(frozen=True)
class _Numbering(Planned):
    structure: bytes

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        return *_in_c_order(inputs[0].shape, self.structure).arrays(), Result((), INT64, ())

    def plan(self, hardware: Hardware, inputs: Sequence[Source], outputs: Sequence[Source]) -> Plan:
        (source, structure), (*arrays, count) = inputs, outputs
        planner = ForestPlanner(hardware, _in_c_order(source.shape, self.structure), arrays)
        planner.number(planner.grow(source, structure, None, border=False), count.remap([Axis(1)]))
        return planner.plan()


@dataclass(frozen=True)
class _Painting(Planned):
    structure: bytes
    result: Result

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        return (self.result,)

    def plan(self, hardware: Hardware, inputs: Sequence[Source], outputs: Sequence[Source]) -> Plan:
        planner = ForestPlanner(hardware, _in_c_order(self.result.shape, self.structure), inputs)
        planner.paint(outputs[0])
        return planner.plan()


def _in_c_order(shape: Shape, structure: bytes) -> Layout:
    return Layout(shape, tuple(range(len(shape))), structure)


@dataclass(frozen=True)
class Flooding(Windowed):
    """All that the seeds reach, and perhaps the outside. The inputs are they, and any mask."""

    structure: bytes
    axes: Shape
    """Along which the structure leads."""
    within: Literal["mask", "all", "background"]
    """In the last there are no seeds, and the result is all that the flood does not reach."""
    from_border: bool

    @property
    def name(self) -> str:
        return "flood"

    @property
    def companions(self) -> int:
        return int(self.within == "mask")

    def halos(self, inputs: Sequence[Source]) -> dict[int, Halo]:
        return {axis: Halo(inputs[0].shape[axis], inputs[0].shape[axis]) for axis in self.axes}

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        return (Result(inputs[0].shape, BOOL, memory_order(inputs[0])),)

    def plan(self, hardware: Hardware, inputs: Sequence[Source], outputs: Sequence[Source]) -> Plan:
        source, *masks = (converted(x, BOOL) for x in inputs[:-1])
        planner = ForestPlanner(
            hardware, Layout(source.shape, memory_order(source), self.structure)
        )
        fills = self.within == "background"
        region = mapped("logical_not", BOOL, source) if fills else filled_like(source, True)
        region = mapped("logical_or", BOOL, source, *masks) if masks else region
        planner.grow(region, inputs[-1], None if fills else source, self.from_border)
        planner.paint(outputs[0], floods=True, flips=fills)
        return planner.plan()
