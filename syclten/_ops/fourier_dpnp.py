"""What dpnp's transforms need that CuPy's do not. Import it only for a call on a SYCL device."""

from typing import Any

import dpctl
import dpnp
from dpctl.utils import SequentialOrderManager

from syclten._backends.protocol import Array, Placement
from syclten._backends.sycl import engine
from syclten._backends.sycl.placement import QueuePlacement
from syclten._core.views import Shape


def with_device_arrays(on_host: Any) -> Placement:
    """NumPy's data is transformed by dpnp, on the queue that runs the kernels."""
    return QueuePlacement(on_host.queue, "device")


def transform(name: str, blocks: Array, sizes: Shape, axes: Shape, norm: str) -> Array:
    """Complex `blocks` are overwritten, which spares a CPU the page faults of a new array."""
    out = blocks if name in ("fftn", "ifftn") else None
    # dpnp holds the GIL while it waits for a plan from SYCL's pool of host threads. The tasks that
    # free our launches' arguments need the GIL, so enough of them in that pool would hang it.
    with engine._ordering:
        _drain(blocks.sycl_queue)
        result = getattr(dpnp.fft, name)(blocks, sizes, axes, norm, out)
        _drain(blocks.sycl_queue)
    return result


def _drain(queue: dpctl.SyclQueue) -> None:
    """`queue.wait()` can return before a host task ends, if another thread is waiting too."""
    order = SequentialOrderManager[queue]
    for event in (*order.submitted_events, *order.host_task_events):
        event.wait()
