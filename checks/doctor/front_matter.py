"""The settings at the top of a memory file."""

from dataclasses import dataclass

from memory.document import Document
from memory.fields import front_matter_length


@dataclass(frozen=True)
class Setting:
    line: int
    value: str


def settings(document: Document) -> dict[str, Setting]:
    """The valid ones by key. An invalid one is a `format` finding."""
    invalid = {problem.line for problem in document.problems}
    lines = document.lines[: front_matter_length(document.lines)]
    pairs = ((number, *line.partition(":")[::2]) for number, line in enumerate(lines, start=1))
    return {
        key.rstrip(): Setting(number, value.partition(" #")[0].strip().strip("\"'"))
        for number, key, value in pairs
        if number not in invalid
    }
