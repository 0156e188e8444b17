"""Recursive filters whose memory is so short that each piece of a line can start afresh."""
