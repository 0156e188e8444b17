"""The kernel language, its dialects, and readers and writers. Only a compiler imports these."""
