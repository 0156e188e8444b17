"""The minimum and maximum filters, as a body of `window`."""
