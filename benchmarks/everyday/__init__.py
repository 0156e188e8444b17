"""The calls that people make every day, swept over dtypes, sizes and windows."""
