"""Totals that pass between calls. No array library has records, so those travel as words."""

import numpy as np

from syclten._core.dtypes import DType
from syclten._core.operations import Result
from syclten._core.views import Shape, Source, View


def totals_result(shape: Shape, element: DType) -> Result:
    """A record's words lie along a further last axis."""
    if not element.names:
        return Result.in_c_order(shape, element)
    word = np.dtype(f"u{element.alignment}")
    return Result.in_c_order((*shape, element.itemsize // word.itemsize), word)


def totals_shape(array: Source, element: DType) -> Shape:
    return array.shape[:-1] if element.names else array.shape


def as_totals(array: Source, element: DType) -> Source:
    """Such an array as what its words stand for."""
    if not element.names:
        return array
    assert isinstance(array, View)
    strides = tuple(stride // array.shape[-1] for stride in array.strides[:-1])
    return View(array.slot, element, array.shape[:-1], strides)
