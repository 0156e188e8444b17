"""A layer as an operation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, TypeVar

from syclten._core.dtypes import DType
from syclten._core.hardware import Hardware
from syclten._core.launches import Plan
from syclten._core.operations import Result
from syclten._core.patterns import Gathering
from syclten._core.views import Axis, Shape, Source, ceil_div, memory_order
from syclten._ops.layer.planning import plan_layer
from syclten._ops.layer.specs import Slides

T = TypeVar("T")


@dataclass(frozen=True)
class Layer(Gathering):
    """The inputs are the source and the weights, whose shapes it keeps."""

    reads_others_whole: ClassVar[bool] = True

    slides: Slides
    groups: int
    channel_axis: int
    source: Shape
    weights: Shape
    dtype: DType

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        shape = self._joined(inputs[0].shape[0], self.weights[0], self.slides.outputs)
        return (Result(shape, self.dtype, memory_order(inputs[0])),)

    def plan(self, hardware: Hardware, inputs: Sequence[Source], outputs: Sequence[Source]) -> Plan:
        """The axes of space are put in the source's order, and the channels are split by group."""
        space = self._space(range(len(self.source)))
        order = [space.index(axis) for axis in memory_order(inputs[0]) if axis in space]

        def grouped(x: Source, axis: int) -> list[Axis]:
            each = x.shape[axis] // self.groups
            return [Axis(self.groups, axis, each), Axis(each, axis)]

        def whole(x: Source, *axes: int) -> list[Axis]:
            return [Axis(x.shape[axis], axis) for axis in axes]

        source, target = (
            x.remap(
                whole(x, 0) + grouped(x, self.channel_axis) + whole(x, *(space[i] for i in order))
            )
            for x in (inputs[0], outputs[0])
        )
        weights = inputs[1].remap(
            grouped(inputs[1], 0) + whole(inputs[1], 1, *(2 + i for i in order))
        )
        slides = Slides(*(tuple(field[i] for i in order) for field in self.slides))
        return plan_layer(hardware, source, weights, target, slides, self.dtype)

    def block_shape(self, source_block: Shape) -> Shape:
        sides = map(ceil_div, self._space(source_block), self.slides.stride)
        return self._joined(source_block[0], self.weights[0], tuple(sides))

    def box(self, outputs: tuple[range, ...]) -> tuple[range, ...]:
        along = zip(
            self._space(outputs),
            self._space(self.source),
            self.weights[2:],
            *self.slides[1:],
            strict=True,
        )
        box = []
        for part, length, taps, stride, dilation, before in along:
            ends = part.start * stride, (part.stop - 1) * stride + (taps - 1) * dilation + 1
            box.append(range(*(min(max(end - before, 0), length) for end in ends)))
        return self._joined(outputs[0], range(self.source[self.channel_axis]), box)

    def of_block(self, outputs: tuple[range, ...], box: tuple[range, ...]) -> "Layer":
        parts, slides = self._space(outputs), self.slides
        along = zip(parts, self._space(box), slides.stride, slides.before, strict=True)
        before = tuple(n + read.start - part.start * stride for part, read, stride, n in along)
        slides = slides._replace(outputs=tuple(map(len, parts)), before=before)
        return replace(self, slides=slides, source=tuple(map(len, box)))

    def _space(self, entries: Sequence[T]) -> list[T]:
        return [x for axis, x in enumerate(entries) if axis not in (0, self.channel_axis)]

    def _joined(self, batch: T, channels: T, space: Sequence[T]) -> tuple[T, ...]:
        return (batch, channels, *space) if self.channel_axis == 1 else (batch, *space, channels)
