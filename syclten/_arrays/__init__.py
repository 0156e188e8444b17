"""One adapter for each array library: it describes, allocates and orders that library's arrays."""
