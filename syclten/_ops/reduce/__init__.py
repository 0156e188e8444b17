"""Reductions: with any operator, and under NumPy's names."""
