"""Distance transforms, one axis at a time."""
