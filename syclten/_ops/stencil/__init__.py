"""A user's own function of a window."""
