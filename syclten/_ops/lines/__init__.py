"""Sweeps along lines with an associative operator: what scans and reductions run on."""
