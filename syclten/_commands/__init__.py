"""The subcommands of `python -m syclten`. Each has a `run` that returns the exit status."""
