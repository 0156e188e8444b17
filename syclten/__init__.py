"""Fast tensor operations for dpnp arrays, with NumPy's and SciPy's meaning."""

from syclten._backends.placement import devices
from syclten._backends.sycl.discovery import announce_cpu_driver as _announce_cpu_driver
from syclten._ops.convolution import convolve, correlate

__all__ = ["convolve", "correlate", "devices"]
__version__ = "0.1.0"

_announce_cpu_driver()
