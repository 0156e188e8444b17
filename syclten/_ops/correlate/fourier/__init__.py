"""Convolution through the array library's FFT."""
