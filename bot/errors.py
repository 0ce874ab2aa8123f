"""Failures that are nobody's bad input."""


class Unavailable(Exception):
    """Git or GitHub did not do its part. Trying again may help; the message holds no secret."""
