"""Arrays as kernels see them."""

from typing import Any, NamedTuple

from syclten._core.dtypes import DType
from syclten._core.views import Shape, View

Array = Any
"""A dpnp, CuPy or NumPy array."""


class Buffer(NamedTuple):
    """An array as a kernel sees it. Strides count elements."""

    array: Array
    dtype: DType
    shape: Shape
    strides: Shape
    address: int
    """Of the first element."""

    def view(self, slot: int) -> View:
        return View(slot, self.dtype, self.shape, self.strides)
