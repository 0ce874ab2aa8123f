"""What a sensor says about one file."""

from dataclasses import dataclass


class CouldNotRun(Exception):
    """Neither a pass nor a failure. The message gives the cause and a remedy."""


@dataclass(frozen=True)
class Hit:
    line: int
    message: str
    """Plain text with no line number in it, since it helps to identify the finding."""
    suggestion: str | None = None
    """A replacement for the whole line."""


Reading = list[Hit] | CouldNotRun
"""No hits is a pass."""
