"""Element by element, from any source to any layout. Every other family may plan a copy."""
