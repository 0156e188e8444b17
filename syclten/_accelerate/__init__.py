"""Serves the calls that other code makes to `scipy.ndimage` and `scipy.signal`."""
