"""Spline interpolation at new positions."""
