"""The stages of an FFT convolution. Kernels move the blocks, and the library transforms them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from syclten._arrays.protocol import Transformer
from syclten._call.stages import Staged, Stages
from syclten._core.buffers import Array, Buffer
from syclten._core.dtypes import DType, narrowed, working
from syclten._core.hardware import Hardware
from syclten._core.operations import Result
from syclten._core.views import Source
from syclten._ops.correlate.direct import DirectSum
from syclten._ops.correlate.fourier import tuning
from syclten._ops.correlate.fourier.blocks import Layout
from syclten._ops.correlate.fourier.magnitudes import Magnitudes, Measuring, of_operands
from syclten._ops.correlate.fourier.moves import Blocking, Scattering, Spreading, Weighting

Test = Callable[[Magnitudes, Magnitudes, Layout, DType], bool]


def transformed_dtype(hardware: Hardware, result: DType) -> DType:
    if result.kind in "fc":
        return working(result)
    return narrowed(np.dtype("f8"), hardware.has_float64)


@dataclass(frozen=True)
class FourierSum(Staged):
    direct: DirectSum
    """What it computes, and what it falls back on."""
    blocking: Blocking
    test: Test | None
    """Whether the data suits the FFT."""

    @property
    def name(self) -> str:
        return "the array library"

    @property
    def layout(self) -> Layout:
        return self.blocking.layout

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        return self.direct.results(inputs)

    def run(self, stages: Stages) -> Sequence[Buffer]:
        device = stages.placement.for_transforms()
        stages = stages.keeping_in(device)
        held = [self._gather(stages)]
        passes = self._judge(stages, held[0])
        is_hasty = tuning.transforms_while_judging(device.engine.hardware)
        if is_hasty or passes():
            try:
                convolved = device.describe(self._convolve(stages, device, held))
            finally:
                has_passed = not is_hasty or passes()
            if has_passed:
                return stages.finish(Scattering(self.layout, stages.results[0]), convolved)
        held.clear()
        return stages.finish(self.direct, *stages.inputs)

    def suits(self, stages: Stages) -> bool:
        """Whether `run` would keep to the FFT."""
        stages = stages.keeping_in(stages.placement.for_transforms())
        return self._judge(stages, self._gather(stages))()

    def _gather(self, stages: Stages) -> Buffer:
        return stages.compute(self.blocking, self._extended(stages), self._spread(stages))[0]

    def _extended(self, stages: Stages) -> Buffer:
        """`a` with all of its boundary that is read: its correlation with one tap of 1."""
        a, correlation = stages.inputs[0], self.direct.correlation
        if correlation.leaves_out:
            return a
        shape = tuple(
            axis.lengths[0] for axis in sorted(self.layout.batch + self.layout.transformed)
        )
        slides = tuple(slide._replace(stride=1) for slide in correlation.slides)
        extension = DirectSum(correlation._replace(slides=slides), shape, self.direct.order)
        return stages.compute(
            extension, a, stages.placement.upload(np.ones((), correlation.dtype))
        )[0]

    def _spread(self, stages: Stages) -> Buffer:
        v, slides = stages.inputs[1], self.direct.correlation.slides
        dilations = {slide.dimension: slide.dilation for slide in slides if slide.dilation > 1}
        if not dilations:
            return v
        steps = tuple(dilations.get(i, 1) for i in range(len(v.shape)))
        return stages.compute(Spreading(steps, self.blocking.dtype), v)[0]

    def _judge(self, stages: Stages, stack: Buffer) -> Callable[[], bool]:
        """A function that waits for the blocks' magnitudes, and says whether they pass the test."""
        test = self.test
        if test is None:
            return lambda: True
        report = stages.report(Measuring(self.layout), stack)

        def passes() -> bool:
            measured = report()
            signal, filter = of_operands(measured)
            return test(signal, filter, self.layout, measured.dtype)

        return passes

    def _convolve(self, stages: Stages, device: Transformer, held: list[Buffer]) -> Array:
        """Takes the stack out of `held`, so that each array is freed once it is spent."""
        is_complex, sizes = held[0].dtype.kind == "c", self.layout.sizes
        forward, inverse = ("fftn", "ifftn") if is_complex else ("rfftn", "irfftn")
        spectra = device.describe(device.transform(forward, held.pop().array, sizes))
        (products,) = stages.compute(Weighting(self.layout), spectra)
        del spectra
        results = device.transform(inverse, products.array, sizes)
        if self.direct.correlation.dtype.kind in "fc":
            return results
        return device.library.rint(results, out=results).astype(np.int64)  # wraps when it is stored
