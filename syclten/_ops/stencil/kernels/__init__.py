"""One algorithm to a module. Only a compiler imports these."""
