"""What every call does around its kernels: operands, `out`, overlap, scratch, cached plans."""
