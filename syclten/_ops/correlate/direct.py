"""A convolution by the direct sum, as an operation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from syclten._core.boundaries import CONSTANT, WRAP
from syclten._core.hardware import Hardware
from syclten._core.launches import Plan, Scalar
from syclten._core.operations import Alignment, HostValues, Operation, Result, Splits
from syclten._core.padding import Margin
from syclten._core.patterns import Halo, Windowed, broadcasting
from syclten._core.views import Shape, Source, memory_order
from syclten._ops.correlate.planning import Correlation, plan_correlation
from syclten._ops.window.axes import advanced


@dataclass(frozen=True)
class DirectSum(Windowed):
    """The inputs are the source and the filter."""

    correlation: Correlation
    shape: Shape
    order: Shape

    @property
    def name(self) -> str:
        return "correlation"

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        return (Result(self.shape, self.correlation.dtype, self.order),)

    def plan(self, hardware: Hardware, inputs: Sequence[Source], outputs: Sequence[Source]) -> Plan:
        return plan_correlation(hardware, inputs, outputs[0], self.correlation)

    def knowing(self, values: HostValues) -> "DirectSum":
        """Terms that are left out need no repair under finite weights."""
        weights = values(1) if self.correlation.leaves_out else None
        if weights is None or not np.isfinite(weights).all():
            return self
        return self._with(finite=True)

    def halos(self, inputs: Sequence[Source]) -> dict[int, Halo]:
        if not inputs[1].size:
            raise ValueError("the filter cannot be empty in a call on Dask arrays")
        return {
            axis: Halo(
                -slide.origin,
                self._reach(inputs, axis) + slide.origin,
                slide.stride,
                slide.boundary == WRAP,
            )
            for axis, slide in enumerate(self.correlation.slides)
            if slide.dimension is not None and axis not in self.matched_axes
        }

    def of_block(self, block: Source, first: Shape, shape: Shape) -> tuple[Operation, Shape]:
        correlation = self.correlation._replace(slides=advanced(self.correlation.slides, first))
        own = replace(self, correlation=correlation, shape=shape, order=memory_order(block))
        return own, (0,) * len(shape)

    def alignment(self, shapes: Sequence[Shape]) -> Alignment | None:
        slides = enumerate(self.correlation.slides)
        filtered = tuple(axis for axis, slide in slides if slide.dimension is not None)
        return broadcasting(shapes[:1], filtered) if shapes[0] else None

    def on_joint_axes(self, splits: Splits) -> "DirectSum":
        pairs = zip(self.correlation.slides, splits, strict=True)
        return self._with(slides=tuple(slide for slide, lengths in pairs for _ in lengths))

    def sliced(self, axis: int, part: range) -> "DirectSum":
        slides, slide = list(self.correlation.slides), self.correlation.slides[axis]
        origin = slide.origin + part.start * slide.stride
        slides[axis] = slide._replace(origin=origin, stride=slide.stride * part.step)
        return self._with(slides=tuple(slides))

    def with_padding(
        self, inputs: Sequence[Source], margins: Sequence[Margin], boundary: int
    ) -> "DirectSum | None":
        """The padding becomes the border, which costs nothing in interior tiles."""
        source, slides, fills = inputs[0], [], set[Scalar]()
        for axis, (slide, margin) in enumerate(zip(self.correlation.slides, margins, strict=True)):
            length, reach = source.shape[axis], self._reach(inputs, axis)
            last = slide.origin + (self.shape[axis] - 1) * slide.stride + reach
            if slide.origin < 0 or last >= length:
                return None  # it has a border of its own
            if margin.before or margin.after:
                if not reach or length == margin.before + margin.after:
                    return None
                fills.update(margin.fills)
                slide = slide._replace(origin=slide.origin - margin.before, boundary=boundary)
            slides.append(slide)
        if len(fills) > 1:
            return None
        fill = fills.pop().value(source.dtype) if boundary == CONSTANT else 0
        border = Scalar.of(fill, self.correlation.working)
        return self._with(slides=tuple(slides), fill=border, leaves_out=False)

    def _reach(self, inputs: Sequence[Source], axis: int) -> int:
        """From the first tap to the last."""
        slide = self.correlation.slides[axis]
        taps = 1 if slide.dimension is None else (inputs[1].shape or (1,))[slide.dimension]
        return (taps - 1) * slide.dilation

    def _with(self, **changes: Any) -> "DirectSum":
        return replace(self, correlation=self.correlation._replace(**changes))
