"""The compiler's child process, and the cache of what it has compiled."""
