"""NVIDIA GPUs, reached through CuPy, with its arrays, streams and memory pool."""
