"""Changes of rate by a rational factor."""
