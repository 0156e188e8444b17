"""The operations that make an FFT convolution's blocks, weight them, and store them."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from syclten._core.dtypes import DType
from syclten._core.hardware import Hardware
from syclten._core.launches import Plan, Scalar
from syclten._core.operations import Planned, Result
from syclten._core.sources import Constant, mapped, with_number
from syclten._core.views import (
    Axis,
    Shape,
    Source,
    broadcast,
    ceil_div,
    joint_shape,
    real_parts,
)
from syclten._ops.copy.planning import plan_copy
from syclten._ops.correlate.fourier.blocks import Layout, ResultAxis
from syclten._ops.correlate.fourier.tuning import Cut


@dataclass(frozen=True)
class Blocking(Planned):
    """Both operands -> the stack of their blocks."""

    layout: Layout
    dtype: DType
    conjugates_v: bool

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        count = sum(map(math.prod, self.layout.grids))
        dtype = np.result_type(self.dtype, np.complex64) if self.layout.paired else self.dtype
        return (Result.in_c_order((count, *self.layout.sizes), dtype),)

    def plan(self, hardware: Hardware, inputs: Sequence[Source], outputs: Sequence[Source]) -> Plan:
        (a, v), layout = inputs, self.layout
        operands = a, mapped("conjugate", v.dtype, v) if self.conjugates_v else v
        signal, filter = (x.of(operands[x.slot]) for x in (layout.signal, layout.filter))
        of_signal, of_filter = layout.unstacked(outputs[0])
        copies = self._in_pairs(signal, of_signal) if layout.paired else [(signal, of_signal)]
        return _plan_copies(hardware, [*copies, (filter, of_filter)])

    def _in_pairs(self, blocks: Source, target: Source) -> list[tuple[Source, Source]]:
        pair_axis = len(self.layout.batch)
        axes = [Axis(n, i, 2 if i == pair_axis else 1) for i, n in enumerate(target.shape)]
        starts = [[part * (i == pair_axis) for i in range(len(axes))] for part in (0, 1)]
        parts = zip(starts, real_parts(target), strict=True)
        return [(blocks.remap(axes, start), part) for start, part in parts]


@dataclass(frozen=True)
class Weighting(Planned):
    """The stack of spectra -> their products, with the inverse transform's scale."""

    layout: Layout

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        return (Result.in_c_order(joint_shape(self.layout.unstacked(inputs[0])), inputs[0].dtype),)

    def plan(self, hardware: Hardware, inputs: Sequence[Source], outputs: Sequence[Source]) -> Plan:
        (target,), scale = outputs, 1 / math.prod(self.layout.sizes)
        spectra, response = (broadcast(x, target.shape) for x in self.layout.unstacked(inputs[0]))
        product = mapped(
            "multiply", target.dtype, spectra, with_number("multiply", response, scale)
        )
        return plan_copy(hardware, product, target)


@dataclass(frozen=True)
class Spreading(Planned):
    """A filter -> the same with zeros between its taps."""

    steps: Shape
    dtype: DType

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        pairs = zip(inputs[0].shape, self.steps, strict=True)
        return (Result.in_c_order(tuple((n - 1) * step + 1 for n, step in pairs), self.dtype),)

    def plan(self, hardware: Hardware, inputs: Sequence[Source], outputs: Sequence[Source]) -> Plan:
        (filter,), (spread,) = inputs, outputs
        taps = spread.remap(list(map(Axis, filter.shape, itertools.count(), self.steps)))
        zeros = Constant(self.dtype, Scalar(0, 0), spread.shape)
        return _plan_copies(hardware, [(zeros, spread), (filter, taps)])


@dataclass(frozen=True)
class Scattering(Planned):
    """The convolved blocks -> the result, with what each has to give in its place."""

    layout: Layout
    result: Result

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        return (self.result,)

    def plan(self, hardware: Hardware, inputs: Sequence[Source], outputs: Sequence[Source]) -> Plan:
        layout, (target,) = self.layout, outputs
        (blocks,), batch, rank = inputs, layout.batch, len(layout.cuts)
        parts, copies = real_parts(blocks) if layout.paired else [blocks], []
        for part, view in enumerate(parts):
            runs = [
                _runs(line, cut, *((part, len(parts)) if i == 0 else (0, 1)))
                for i, (line, cut) in enumerate(zip(layout.transformed, layout.cuts, strict=True))
            ]
            for box in itertools.product(*runs):
                read = [Axis(line.outputs, i) for i, line in enumerate(batch)]
                written = [Axis(line.outputs, line.axis) for line in batch]
                read_from, written_from = [0] * len(view.shape), [0] * len(target.shape)
                for i, run in enumerate(box):
                    line, counter = layout.transformed[i], len(batch) + i
                    read += [
                        Axis(run.blocks, counter),
                        Axis(run.outputs, counter + rank, line.stride),
                    ]
                    written += [Axis(run.blocks, line.axis, run.hop), Axis(run.outputs, line.axis)]
                    read_from[counter], read_from[counter + rank] = (
                        run.block,
                        layout.cuts[i].spoiled,
                    )
                    written_from[line.axis] = run.output
                copies.append((view.remap(read, read_from), target.remap(written, written_from)))
        return _plan_copies(hardware, copies)


class _Run(NamedTuple):
    """Blocks from `block` on, whose `outputs` each go to places `hop` apart from `output` on."""

    block: int
    blocks: int
    output: int
    outputs: int
    hop: int


def _runs(line: ResultAxis, cut: Cut, part: int, parts: int) -> Iterator[_Run]:
    """Among every `parts`-th block, those that the result takes whole, and its ragged last."""
    (whole, rest), hop = divmod(line.outputs, cut.kept), parts * cut.kept
    if whole > part:
        yield _Run(0, ceil_div(whole - part, parts), part * cut.kept, cut.kept, hop)
    if rest and whole % parts == part:
        yield _Run(whole // parts, 1, whole * cut.kept, rest, hop)


def _plan_copies(hardware: Hardware, copies: Sequence[tuple[Source, Source]]) -> Plan:
    plans = (plan_copy(hardware, source, target) for source, target in copies)
    return Plan(tuple(launch for plan in plans for launch in plan.launches))
