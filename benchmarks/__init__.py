"""Times syclten beside its peers. See docs/performance.md."""

import os

# Some systems pin OpenBLAS to an older processor's kernels, which would flatter us.
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)

# A processor with nothing wider would hold the peers to AVX2 as well.
if os.environ.get("SYCLTEN_CPU_FEATURES") == "avx2":
    os.environ.update(
        OPENBLAS_CORETYPE="Haswell", ATEN_CPU_CAPABILITY="avx2", ONEDNN_MAX_CPU_ISA="AVX2"
    )
