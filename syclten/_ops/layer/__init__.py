"""Convolution layers, which mix channels."""
