"""What the modules with SciPy's spellings share."""
