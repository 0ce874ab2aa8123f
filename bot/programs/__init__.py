"""Sensors that run a repository's code: for `rulekeeper sense`, and never for the server."""
