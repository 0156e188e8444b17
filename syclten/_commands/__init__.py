"""The subcommands of `python -m syclten`.

Each has a `run` that returns the exit status, and may have an `add_arguments` for its parameters.
"""
