"""The few things that differ between compilers. A compiler process speaks one dialect for life."""

import os
from typing import TYPE_CHECKING

_name = os.environ["_SYCLTEN_DIALECT"]

if TYPE_CHECKING or _name == "sycl":
    from syclten._device.dialect.sycl import *  # noqa: F403
elif _name == "cuda":
    from syclten._device.dialect.cuda import *  # noqa: F403
elif _name == "native":
    from syclten._device.dialect.native import *  # noqa: F403
else:
    raise ImportError(f"there is no dialect named {_name!r}")
