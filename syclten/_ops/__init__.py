"""The operations, with a folder for each family."""
