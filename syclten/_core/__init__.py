"""Plain data shared by every layer: views, dtypes, boundaries, kernel specs and errors."""
