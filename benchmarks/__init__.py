"""Times syclten beside its peers. See docs/performance.md."""

import os

# Some systems pin OpenBLAS to an older processor's kernels, which would flatter us.
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)
