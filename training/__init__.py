"""Rebuilds the local judge's adapters. Needs the `training` extra; users never run it."""
