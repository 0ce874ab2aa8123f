"""Measures the conflict check. Run `python -m benchmarks --help`."""
