"""Lets numba 0.63, the first for Python 3.14, run on the llvmlite that numba-dpex needs.

Later ones bring an LLVM without typed pointers or the old pass manager. This must precede numba.
"""

import sys

import llvmlite
from llvmlite import binding

if sys.version_info >= (3, 14):
    llvmlite.__version__ = "0.46.0"
    binding.initialize()
    binding.newpassmanagers.dump_refprune_stats = binding.passmanagers.dump_refprune_stats
