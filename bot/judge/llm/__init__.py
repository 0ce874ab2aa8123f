"""Reach the language model that the operator chose."""
