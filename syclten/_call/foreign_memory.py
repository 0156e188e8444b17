"""Keeps from dpnp the arrays whose memory it does not own, such as those from DLPack.

It lets go of one in a SYCL host task, which waits for the GIL. Its other functions hold the GIL
while they wait for such tasks, so that threads hang.
"""

from syclten._call.eager import EagerCall
from syclten._core.buffers import Array
from syclten._ops.copy.operation import Copy


def has_foreign_memory(array: Array | None) -> bool:
    usm_array = getattr(array, "get_array", None)  # which only dpnp's arrays have
    return usm_array is not None and usm_array().usm_data.reference_obj is not None


def in_own_memory(array: Array) -> Array:
    """The array itself, or else a copy by our own kernel."""
    if not has_foreign_memory(array):
        return array
    return EagerCall(None, {"array": array}).run(Copy(array.dtype))
