"""The CPU itself: machine code from plain numba, run on a pool of threads."""
