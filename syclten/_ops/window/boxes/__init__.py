"""Windows whose taps count alike, at a cost that does not grow with their width."""
