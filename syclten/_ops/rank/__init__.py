"""Rank filters: the value at one place in the order of each window."""
