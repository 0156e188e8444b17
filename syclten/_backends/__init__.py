"""Devices: where arrays live, and how kernels are compiled, cached and launched there."""
