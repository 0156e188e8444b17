"""Lazy expressions: trees of operations, and their fusion into few launches."""
