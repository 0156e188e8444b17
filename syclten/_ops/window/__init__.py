"""Slides a window over an array, and lets a body compute each output from what it covers."""
