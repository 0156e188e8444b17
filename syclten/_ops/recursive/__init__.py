"""Recursive filters along an axis."""
