"""A family of one body, which a test adds to a copy of the package as `syclten._ops.census`."""
