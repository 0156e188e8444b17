"""Schedules: the shapes of work-groups, tiles and register blocks. They change speed only."""
