"""The few things that differ between compilers. A compiler process speaks one dialect for life."""

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING or os.environ["_SYCLTEN_DIALECT"] == "sycl":
    from syclten._device.dialect.sycl import *  # noqa: F403
else:
    from syclten._device.dialect.cuda import *  # noqa: F403
