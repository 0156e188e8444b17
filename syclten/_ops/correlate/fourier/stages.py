"""Convolution through the array library's FFT, and the choice between that and the direct sum."""

import functools
import itertools
import math
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from syclten._call.call import Call, Deferred, EagerCall, Planner, allocate
from syclten._core.buffers import Array, Buffer
from syclten._core.dtypes import DType, narrowed, working
from syclten._core.hardware import Hardware
from syclten._core.views import Shape, View, dense_strides
from syclten._ops.correlate import costs as correlation_costs
from syclten._ops.correlate import tuning
from syclten._ops.correlate.axes import arrangements
from syclten._ops.correlate.fourier.blocks import (
    Layout,
    lay_out,
    plan_blocks,
    plan_multiply,
    plan_outputs,
    plan_untransformed,
    plan_zeros,
    result_axes,
)
from syclten._ops.correlate.fourier.magnitudes import (
    MAGNITUDES_SHAPE,
    Magnitudes,
    keeps_digits,
    plan_magnitudes,
    rounds_exactly,
)
from syclten._ops.correlate.fourier.tuning import direct_cost, fourier_cost
from syclten._ops.correlate.planning import Correlation, plan_correlation

METHODS = {"direct": "direct", "fft": "fft", "auto": "auto"}

Test = Callable[[Magnitudes, Magnitudes, Layout, DType], bool]


class Convolution(NamedTuple):
    """All that is settled about a call before its method is."""

    correlation: Correlation
    shape: Shape
    order: Shape
    matched: Shape = ()
    """Axes along which each index of the input has a filter of its own. Only the FFT has these."""


def convolve_by(method: str, call: Call, work: Convolution) -> Array:
    (correlation, shape, order, matched), (a, v) = work, call.inputs
    if 0 in v.shape or (0 in a.shape and correlation.leaves_out):
        return call.run(plan_zeros, correlation.dtype, shape, correlation.dtype, order)
    if method != "direct":
        find_layout = _layout if method == "fft" else _faster_layout
        if layout := find_layout(call.hardware, a, v, work):
            compute = functools.partial(_compute, work, layout, _test_for(method, work))
            return call.delegate(compute, shape, correlation.dtype)
    if matched:
        lines = result_axes(a.shape, v.shape, correlation, shape, matched)
        return call.run(
            plan_untransformed, (lines, correlation.dtype), shape, correlation.dtype, order
        )
    return call.run(plan_correlation, correlation, shape, correlation.dtype, order)


def automatic_method(call: Call, work: Convolution, a: Any, v: Any) -> str:
    """What "auto" would take. Operands that have yet to be computed are judged by their sizes."""
    layout = _faster_layout(call.hardware, *call.inputs, work)
    if layout and not isinstance(a, Deferred) and not isinstance(v, Deferred):
        transforms = _Transforms(work, layout, a, v, None)
        with call.placement.selected():
            return "fft" if transforms.measure(keeps_digits, transforms.gather())() else "direct"
    return "fft" if layout else "direct"


def _test_for(method: str, work: Convolution) -> Test | None:
    if method == "auto":
        return keeps_digits
    return None if work.correlation.dtype.kind in "fc" else rounds_exactly


def _transformed_dtype(hardware: Hardware, result: DType) -> DType:
    if result.kind in "fc":
        return working(result)
    return narrowed(np.dtype("f8"), hardware.has_float64)


@functools.lru_cache(maxsize=1024)
def _layout(hardware: Hardware, a: View, v: View, work: Convolution) -> Layout | None:
    """None if there is nothing to transform."""
    correlation, shape, order, matched = work
    lines = result_axes(a.shape, v.shape, correlation, shape, matched)
    if 0 in shape or not any(line.transformed for line in lines):
        return None
    dtype, is_real = _transformed_dtype(hardware, correlation.dtype), correlation.dtype.kind == "f"
    return lay_out(hardware, lines, order, correlation.flip, dtype, is_real)


@functools.lru_cache(maxsize=1024)
def _faster_layout(hardware: Hardware, a: View, v: View, work: Convolution) -> Layout | None:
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


def _direct_cycles(hardware: Hardware, a: View, v: View, work: Convolution) -> float:
    dtype = working(work.correlation.dtype)
    target = View(2, dtype, work.shape, dense_strides(work.shape, work.order))
    problems = arrangements(a, v, target, work.correlation)
    cycles = [correlation_costs.direct_cost(hardware, target.size, problems[0].terms)]
    for problem, tiling in itertools.product(problems, tuning.tilings(hardware, dtype)):
        window = problem.window
        if not tiling.streamed and (schedule := tuning.fit(hardware, dtype, tiling, window)):
            packed = window.stride[-1] == 1, True
            cycles.append(correlation_costs.tiled_cost(hardware, schedule, window.outputs, *packed))
    return min(cycles)


def _compute(
    work: Convolution, layout: Layout, test: Test | None, a: Array, v: Array, out: Array | None
) -> Array:
    transforms = _Transforms(work, layout, a, v, out)
    blocks = transforms.gather()
    passes = transforms.measure(test, blocks) if test else lambda: True
    # A GPU would idle while the host judges, so it starts on the transforms meanwhile.
    if transforms.hardware.family == "gpu" or passes():
        results = transforms.convolve(blocks)
        if passes():
            return transforms.store(results)
    blocks.clear()
    return convolve_by("direct", transforms, work)


class _Transforms(EagerCall):
    """The steps of one convolution. Kernels move the blocks, and the library transforms them."""

    def __init__(
        self, work: Convolution, layout: Layout, a: Array, v: Array, out: Array | None
    ) -> None:
        super().__init__(out, a=a, v=v)
        self.work, self.layout = work, layout
        self.dtype = _transformed_dtype(self.hardware, work.correlation.dtype)
        self.device = self.placement.for_transforms()

    def gather(self) -> list[Buffer]:
        """The blocks of the longer operand, and the one block of the other."""
        layout, operands = self.layout, [self._extended(), self._spread()]
        dtype = np.result_type(self.dtype, np.complex64) if layout.paired else self.dtype
        pair_axis = len(layout.batch) if layout.paired else None
        blocks = [
            self._made(
                plan_blocks, (layout.signal, pair_axis), operands, layout.signal_shape, dtype
            ),
            self._made(plan_blocks, (layout.filter, None), operands, layout.filter.shape, dtype),
        ]
        if self.work.correlation.conjugate:
            of_v = blocks[layout.filter.slot == 1].array
            self.device.library.conjugate(of_v, out=of_v)
        return blocks

    def measure(self, test: Test, blocks: Sequence[Buffer]) -> Callable[[], bool]:
        """A function that waits for their magnitudes, and says whether the blocks pass the test."""
        real = np.finfo(self.dtype).dtype
        rows = self.device.download_later(
            self._made(plan_magnitudes, None, blocks, MAGNITUDES_SHAPE, real).array
        )

        @functools.cache
        def passes() -> bool:
            signal, filter = map(Magnitudes.of, rows())
            return test(signal, filter, self.layout, real)

        return passes

    def convolve(self, blocks: list[Buffer]) -> Array:
        """Takes the `blocks` out of their list, so that each array is freed once it is spent."""
        library, is_complex = self.device.library, blocks[0].dtype.kind == "c"
        forward, inverse = ("fftn", "ifftn") if is_complex else ("rfftn", "irfftn")
        transform, sizes = self.device.transform, self.layout.sizes
        # Only the filter is scaled, since it is the smallest.
        response = transform(forward, blocks.pop().array, sizes, "forward")
        spectra = self._multiply(
            transform(forward, blocks.pop().array, sizes, "backward"), response
        )
        results = transform(inverse, spectra, sizes, "forward")
        if self.work.correlation.dtype.kind in "fc":
            return results
        return library.rint(results, out=results).astype(np.int64)  # which wraps when it is stored

    def store(self, results: Array) -> Array:
        correlation, shape, order, _ = self.work
        if self.out is None:
            target = self._allocate(shape, correlation.dtype, order)
        else:
            target = self.placement.describe(self.out)
        blocks = self.device.describe(results)
        self._launch(plan_outputs, self.layout, [blocks], (blocks.view(0),), target)
        return self._deliver(target, target)

    def _extended(self) -> Buffer:
        """`a` with all of its boundary that is read: its correlation with one tap of 1."""
        a, correlation = self.buffers[0], self.work.correlation
        if correlation.leaves_out:
            return a
        lines = sorted(self.layout.batch + self.layout.transformed)
        one = self.placement.upload(np.ones((), correlation.dtype))
        slides = tuple(slide._replace(stride=1) for slide in correlation.slides)
        shape = tuple(line.lengths[0] for line in lines)
        settings = correlation._replace(slides=slides)
        return self._made(plan_correlation, settings, [a, one], shape, self.dtype, self.work.order)

    def _spread(self) -> Buffer:
        """`v` with zeros between its taps."""
        v, slides = self.buffers[1], self.work.correlation.slides
        dilations = {slide.dimension: slide.dilation for slide in slides}
        steps = [dilations[dimension] for dimension in range(len(v.shape))]
        shape = tuple((n - 1) * step + 1 for n, step in zip(v.shape, steps, strict=True))
        if shape == v.shape:
            return v
        spread = self._scratch(shape, self.dtype)
        spread.array.fill(0)
        taps = spread.array[tuple(slice(None, None, step) for step in steps)]
        self._copy(v, self.device.describe(taps))
        return spread

    def _multiply(self, spectra: Array, response: Array) -> Array:
        shape = np.broadcast_shapes(spectra.shape, response.shape)
        if self.hardware.family == "gpu":
            out = spectra if shape == spectra.shape else None
            return self.device.library.multiply(spectra, response, out=out)
        # On a CPU, dpnp is several times slower at this as soon as it has to broadcast.
        factors = [self.device.describe(spectra), self.device.describe(response)]
        return self._made(plan_multiply, spectra.dtype, factors, shape, spectra.dtype).array

    def _made(
        self,
        planner: Planner,
        settings: Hashable,
        buffers: Sequence[Buffer],
        shape: Shape,
        dtype: DType,
        order: Shape | None = None,
    ) -> Buffer:
        target = self._scratch(shape, dtype, order)
        inputs = tuple([buffer.view(slot) for slot, buffer in enumerate(buffers)])
        self._launch(planner, settings, buffers, inputs, target)
        return target

    def _scratch(self, shape: Shape, dtype: DType, order: Shape | None = None) -> Buffer:
        return allocate(self.device, shape, dtype, order or tuple(range(len(shape))))
