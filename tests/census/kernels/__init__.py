"""Only a compiler imports these."""
