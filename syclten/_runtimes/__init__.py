"""One package for each runtime: it describes the hardware, and loads and launches kernels."""
