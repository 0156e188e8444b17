"""The summaries of tiles. Only a compiler imports these."""
