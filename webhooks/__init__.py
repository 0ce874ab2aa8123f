"""A signed delivery in, a small job value out. Nothing here knows about rules."""
