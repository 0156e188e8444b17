"""A convolution as an operation, and its choice between the direct sum and the FFT."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass

from syclten._core.dtypes import working
from syclten._core.hardware import Hardware
from syclten._core.launches import Scalar
from syclten._core.operations import Operation
from syclten._core.views import (
    Shape,
    Source,
    View,
    dense_strides,
)
from syclten._ops.contract.specs import Semiring
from syclten._ops.correlate.direct import DirectSum
from syclten._ops.correlate.fourier.blocks import Layout, lay_out, result_axes
from syclten._ops.correlate.fourier.magnitudes import keeps_digits, rounds_exactly
from syclten._ops.correlate.fourier.moves import Blocking
from syclten._ops.correlate.fourier.products import Untransformed, Zeros
from syclten._ops.correlate.fourier.stages import FourierSum, Test, transformed_dtype
from syclten._ops.correlate.fourier.tuning import direct_cost, fourier_cost
from syclten._ops.correlate.planning import direct_cycles

METHODS = {"direct": "direct", "fft": "fft", "auto": "auto"}


@dataclass(frozen=True)
class Convolution(DirectSum):
    method: str = "direct"
    matched: Shape = ()
    """Axes along which each index of the input has a filter of its own. Only the FFT has these."""

    @property
    def matched_axes(self) -> Shape:
        return self.matched

    def over(self, semiring: Semiring, identity: Scalar, leaves_out: bool) -> DirectSum:
        """The same with other operators."""
        empty = Scalar.of(identity.value(semiring.total), semiring.common)
        fill = empty if leaves_out else self.correlation.fill
        correlation = self.correlation._replace(
            fill=fill, leaves_out=leaves_out, semiring=semiring, empty=empty
        )
        return DirectSum(correlation, self.shape, self.order)

    def resolved(self, hardware: Hardware, inputs: Sequence[Source], at_hand: bool) -> Operation:
        (a, v), (result,), correlation = inputs, self.results(inputs), self.correlation
        if 0 in v.shape or (0 in a.shape and correlation.leaves_out):
            return Zeros(result)
        direct = DirectSum(correlation, self.shape, self.order)

        def by_fft(layout: Layout, test: Test | None) -> FourierSum:
            dtype = transformed_dtype(hardware, correlation.dtype)
            conjugates_v = correlation.conjugate and v.dtype.kind == "c"
            return FourierSum(direct, Blocking(layout, dtype, conjugates_v), test)

        if self.method == "auto" and (layout := _faster_layout(hardware, a, v, self)):
            return by_fft(layout, keeps_digits)
        if self.method == "fft" and (layout := _layout(hardware, a, v, self)):
            return by_fft(layout, None if result.dtype.kind in "fc" else rounds_exactly)
        if self.matched:
            axes = result_axes(a.shape, v.shape, correlation, self.shape, self.matched)
            return Untransformed(result, axes)
        return direct


@functools.lru_cache(maxsize=1024)
def _layout(hardware: Hardware, a: Source, v: Source, work: Convolution) -> Layout | None:
    """None if there is nothing to transform."""
    correlation = work.correlation
    axes = result_axes(a.shape, v.shape, correlation, work.shape, work.matched)
    if 0 in work.shape or not any(axis.transformed for axis in axes):
        return None
    dtype, is_real = transformed_dtype(hardware, correlation.dtype), correlation.dtype.kind == "f"
    return lay_out(hardware, axes, work.order, correlation.flip, dtype, is_real)


@functools.lru_cache(maxsize=1024)
def _faster_layout(hardware: Hardware, a: Source, v: Source, work: Convolution) -> Layout | None:
    """None if the direct sum should be the faster, or the data is not floating-point."""
    dtype = work.correlation.dtype
    layout = _layout(hardware, a, v, work) if dtype.kind in "fc" else None
    if layout is None:
        return None
    batch = math.prod(line.outputs for line in layout.batch)
    faster_axes = work.order[work.order.index(layout.transformed[-1].axis) + 1 :]
    scattered = math.prod(work.shape[axis] for axis in faster_axes) >= 16
    cost = fourier_cost(hardware, working(dtype), layout.cuts, batch, scattered)
    return layout if cost < direct_cost(hardware, _direct_cycles(hardware, a, v, work)) else None


def _direct_cycles(hardware: Hardware, a: Source, v: Source, work: Convolution) -> float:
    dtype = working(work.correlation.dtype)
    target = View(2, dtype, work.shape, dense_strides(work.shape, work.order))
    return direct_cycles(hardware, a, v, target, work.correlation)
