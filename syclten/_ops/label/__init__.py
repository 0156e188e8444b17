"""Connected components, by a union-find over runs."""
