"""The stages of an FFT convolution. Kernels move the blocks, and the library transforms them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from syclten._arrays.protocol import Transformer
from syclten._call.stages import Staged, Stages
from syclten._core.buffers import Array, Buffer
from syclten._core.dtypes import DType, narrowed, working
from syclten._core.hardware import Hardware
from syclten._core.operations import (
    Result,
)
from syclten._core.views import (
    Source,
)
from syclten._ops.correlate.direct import DirectSum
from syclten._ops.correlate.fourier import tuning
from syclten._ops.correlate.fourier.blocks import Layout
from syclten._ops.correlate.fourier.magnitudes import Magnitudes, Measuring
from syclten._ops.correlate.fourier.moves import Blocking, Scattering, Spreading
from syclten._ops.correlate.fourier.products import Multiplication

Test = Callable[[Magnitudes, Magnitudes, Layout, DType], bool]


def transformed_dtype(hardware: Hardware, result: DType) -> DType:
    if result.kind in "fc":
        return working(result)
    return narrowed(np.dtype("f8"), hardware.has_float64)


@dataclass(frozen=True)
class FourierSum(Staged):
    direct: DirectSum
    """What it computes, and what it falls back on."""
    layout: Layout
    test: Test | None
    """Whether the data suits the FFT."""

    @property
    def name(self) -> str:
        return "the array library"

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        return self.direct.results(inputs)

    def run(self, stages: Stages) -> Sequence[Buffer]:
        device = stages.placement.for_transforms()
        stages = stages._replace(temporaries=device)
        blocks = self._gather(stages)
        passes = self._judge(stages, blocks)
        is_hasty = tuning.transforms_while_judging(device.engine.hardware)
        if is_hasty or passes():
            convolved = device.describe(self._convolve(stages, device, blocks))
            if not is_hasty or passes():
                return stages.finish(Scattering(self.layout, stages.results[0]), convolved)
        blocks.clear()
        return stages.finish(self.direct, *stages.inputs)

    def suits(self, stages: Stages) -> bool:
        """Whether `run` would keep to the FFT."""
        stages = stages._replace(temporaries=stages.placement.for_transforms())
        return self._judge(stages, self._gather(stages))()

    def _gather(self, stages: Stages) -> list[Buffer]:
        """The blocks of the longer operand, and the one block of the other."""
        layout, correlation = self.layout, self.direct.correlation
        dtype = transformed_dtype(stages.placement.engine.hardware, correlation.dtype)
        operands = self._extended(stages), self._spread(stages, dtype)
        dtype = np.result_type(dtype, np.complex64) if layout.paired else dtype
        pair_axis = len(layout.batch) if layout.paired else None
        blocks = stages.compute(Blocking(layout.signal, dtype, pair_axis), *operands)
        blocks += stages.compute(Blocking(layout.filter, dtype), *operands)
        if correlation.conjugate:
            of_v = blocks[layout.filter.slot == 1].array
            stages.temporaries.library.conjugate(of_v, out=of_v)
        return blocks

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

    def _spread(self, stages: Stages, dtype: DType) -> Buffer:
        v = stages.inputs[1]
        dilations = {slide.dimension: slide.dilation for slide in self.direct.correlation.slides}
        steps = tuple(dilations[i] if n > 1 else 1 for i, n in enumerate(v.shape))
        return stages.compute(Spreading(steps, dtype), v)[0] if max(steps) > 1 else v

    def _judge(self, stages: Stages, blocks: Sequence[Buffer]) -> Callable[[], bool]:
        """A function that waits for the blocks' magnitudes, and says whether they pass the test."""
        test = self.test
        if test is None:
            return lambda: True
        (measured,) = stages.compute(Measuring(), *blocks)
        rows = stages.read_back(measured)

        def passes() -> bool:
            signal, filter = map(Magnitudes.of, rows())
            return test(signal, filter, self.layout, measured.dtype)

        return passes

    def _convolve(self, stages: Stages, device: Transformer, blocks: list[Buffer]) -> Array:
        """Takes the `blocks` out of their list, so that each array is freed once it is spent."""
        is_complex, sizes = blocks[0].dtype.kind == "c", self.layout.sizes
        forward, inverse = ("fftn", "ifftn") if is_complex else ("rfftn", "irfftn")
        # Only the filter is scaled, since it is the smallest.
        response = device.transform(forward, blocks.pop().array, sizes, "forward")
        spectra = _multiply(
            stages, device.transform(forward, blocks.pop().array, sizes, "backward"), response
        )
        results = device.transform(inverse, spectra, sizes, "forward")
        if self.direct.correlation.dtype.kind in "fc":
            return results
        return device.library.rint(results, out=results).astype(np.int64)  # wraps when it is stored


def _multiply(stages: Stages, spectra: Array, response: Array) -> Array:
    device, shape = stages.temporaries, tuple(map(max, spectra.shape, response.shape))
    if tuning.library_multiplies(device.engine.hardware):
        return device.library.multiply(
            spectra, response, out=spectra if shape == spectra.shape else None
        )
    product = Multiplication(Result.in_c_order(shape, spectra.dtype))
    return stages.compute(product, device.describe(spectra), device.describe(response))[0].array
