"""Einstein's notation, as a chain of contractions and reductions."""
