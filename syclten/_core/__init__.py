"""Plain data shared by every layer: views, dtypes, operations, launches and errors."""
