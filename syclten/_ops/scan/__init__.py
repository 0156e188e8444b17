"""Scans: with any operator, in segments, as a recurrence, and under NumPy's names."""
