"""Sensors: the deterministic second opinion on the files that a change touches."""
