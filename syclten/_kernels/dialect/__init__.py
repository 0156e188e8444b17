"""The few things that differ between compilers. A compiler process speaks one dialect for life."""

from syclten._kernels.dialect.sycl import *  # noqa: F403
