"""Totals for each label."""
