"""What each kernel is specialised on, and the named tuples in which it takes arguments."""
