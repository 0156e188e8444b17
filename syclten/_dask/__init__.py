"""Calls on Dask arrays: a graph for each access pattern, whose tasks run our kernels."""
