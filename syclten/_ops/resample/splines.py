"""The coefficients of the B-splines that pass through an array's values, as an operation."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.fft import irfft

from syclten._core.boundaries import CONSTANT, EDGE, WRAP
from syclten._core.dtypes import DType
from syclten._core.hardware import Hardware
from syclten._core.launches import Plan, Scalar
from syclten._core.operations import Result
from syclten._core.padding import Margin, padded
from syclten._core.patterns import Halo, Windowed
from syclten._core.planning import PlanBuilder
from syclten._core.sources import converted
from syclten._core.views import Axis, Shape, Source, View, memory_order, real_parts, with_entry
from syclten._ops.copy.planning import plan_copy
from syclten._ops.fading.planning import Recursion, plan_recursion, state_dtype
from syclten._ops.fading.specs import Extension
from syclten._ops.resample.real_parts import as_array, real_targets
from syclten._ops.window.cascades import Cascades, plan_cascades

# By order: a B-spline at its centre, and one and two steps away, up to a factor.
SAMPLES = {2: (6, 1, 0), 3: (4, 1, 0), 4: (230, 76, 1), 5: (66, 26, 1)}


@functools.cache
def inverse_of_samples(order: int) -> Recursion:
    """Its response is `sum(A * z**abs(n))` over two poles, so half goes each way in one section."""
    centre, near, far = SAMPLES[order]
    # With s = z + 1/z the samples are a quadratic, whose roots are here as 1/s.
    root = math.sqrt(near * near - 4 * far * (centre - 2 * far))
    inverses = -(near + root) / (2 * (centre - 2 * far)), -2 * far / (near + root)
    z, w = (2 * x / (1 + math.sqrt(1 - 4 * x * x)) for x in inverses)
    gain = ((1 - z) * (1 - w)) ** 2 / ((z - w) * (1 - z * w))
    of_z, of_w = gain * z / (1 - z * z), -gain * w / (1 - w * w)
    half, a1, a2 = (of_z + of_w) / 2, -(z + w), z * w
    return Recursion(((half, -of_z * w - of_w * z - half * a1, -half * a2, a1, a2),), -z, True)


def response(order: int, result: DType) -> np.ndarray[Any, Any]:
    """The same filter as weights, without those that add under a sixteenth of a result's ulp."""
    centre, near, far = SAMPLES[order]
    reach, angles = inverse_of_samples(order).warm_up(result), np.linspace(0, np.pi, 129)
    gains = centre + 2 * near * np.cos(angles) + 2 * far * np.cos(2 * angles)
    side = irfft(gains[0] / gains)[1 : reach + 1]
    return np.concatenate([side[::-1], [1 - 2 * side.sum()], side])  # which keeps a plateau


@dataclass(frozen=True)
class SplineFilter(Windowed):
    order: int
    axes: Shape
    boundary: int
    dtype: DType
    """Of the result, and between the axes."""
    pad: int = 0
    """Elements that are added at each end of the axes, before the boundary."""
    fill: complex | None = None
    """Of those. Without one, they repeat the nearest."""
    windows: Cascades | None = None
    """Of the `response`, in place of the recursions. Their table is the last input."""

    @property
    def name(self) -> str:
        return "spline filter"

    def results(self, inputs: Sequence[Source]) -> tuple[Result, ...]:
        shape = (n + 2 * self.pad * (i in self.axes) for i, n in enumerate(inputs[0].shape))
        return (Result(tuple(shape), self.dtype, memory_order(inputs[0])),)

    def halos(self, inputs: Sequence[Source]) -> dict[int, Halo]:
        reach = inverse_of_samples(self.order).warm_up(np.result_type(self.dtype, "f4"))
        return dict.fromkeys(self.axes, Halo(reach + self.pad, reach, wraps=self.boundary == WRAP))

    def plan(self, hardware: Hardware, inputs: Sequence[Source], outputs: Sequence[Source]) -> Plan:
        planner, fill = PlanBuilder(), complex(self.fill or 0)
        source, target = inputs[0], outputs[0]
        if self.windows:  # which would find the pads anew for each halo that holds them
            source = as_array(hardware, planner, self._padded(source, fill.real))
            planner.include(plan_cascades(hardware, [source, inputs[-1]], target, self.windows))
            return planner.plan()
        if source.dtype.kind != "c":
            self._plan_axes(hardware, planner, source, target, fill.real)
            return planner.plan()
        parts = real_parts(as_array(hardware, planner, source))
        with real_targets(hardware, planner, target, self.dtype) as targets:
            for part in zip(parts, targets, (fill.real, fill.imag), strict=True):
                self._plan_axes(hardware, planner, *part)
        return planner.plan()

    def _padded(self, source: Source, fill: float) -> Source:
        margin = Margin(self.pad, self.pad, (Scalar.of(fill, self.dtype),) * 2)
        margins = [margin if i in self.axes else Margin(0, 0) for i in range(len(source.shape))]
        if self.fill is None:
            return padded(source, margins, EDGE)
        return padded(converted(source, self.dtype), margins, CONSTANT)

    def _plan_axes(
        self, hardware: Hardware, planner: PlanBuilder, source: Source, target: Source, fill: float
    ) -> None:
        """All passes but the first are in place: in the target, if it can hold their floats."""
        own = np.finfo(self.dtype).dtype if self.dtype.kind == "c" else self.dtype
        state, order = state_dtype(hardware), memory_order(target)
        floats = own if own.kind == "f" and own.itemsize > 2 else state
        is_direct = isinstance(target, View) and target.dtype == floats == own
        axes = [axis for axis in self.axes if source.shape[axis] + self.pad > 1]
        whole = target if is_direct else planner.scratch(target.shape, order, floats)
        for turn, axis in enumerate(axes):
            length = source.shape[axis]
            shape = with_entry(source.shape, axis, length + 2 * self.pad)
            result = whole.remap([Axis(n, i) for i, n in enumerate(shape)])
            filling = int(self.fill is not None), Scalar.of(fill, state)
            line = Extension(length, self.pad, *filling, self.boundary)
            recursion = inverse_of_samples(self.order)
            planner.include(
                plan_recursion(hardware, source, result, axis, recursion, line, turn > 0)
            )
            source = converted(converted(result, np.dtype("u1") if own.kind == "b" else own), own)
        if not (is_direct and axes):
            planner.include(plan_copy(hardware, converted(source, own), target))
