"""Calls on Dask arrays, as graphs whose tasks run our kernels. Only `entry` needs no Dask."""
