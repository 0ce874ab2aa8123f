"""The values that AI-DLC reads by machine, and refuses a file for."""

import re
from collections.abc import Iterator, Sequence
from datetime import date

from memory.errors import FileError
from memory.rule import Form, Rule

METHODOLOGIES = ("tdd", "bdd", "atdd", "test-after", "custom")

_SETTING = re.compile(r"(pairing|status|stale_after)[ \t]*:(.*)")
_METHODOLOGY = re.compile(r"\*\*Methodology(?:\*\*:|:\*\*)(.*)", re.IGNORECASE)


def front_matter_length(lines: Sequence[str]) -> int:
    """How many lines the front matter takes, with both of its fences."""
    fences = (index for index, line in enumerate(lines) if line.rstrip() == "---")
    return next(fences, -1) + 1 if next(fences, None) == 0 else 0


def is_setting(line: str) -> bool:
    return bool(_SETTING.match(line))


def front_matter_problems(path: str, lines: Sequence[str]) -> Iterator[FileError]:
    # Line by line and not as YAML: AI-DLC ignores other keys, however they are written.
    for number, line in enumerate(lines, start=1):
        if match := _SETTING.match(line):
            value = match[2].partition(" #")[0].strip().strip("\"'")
            if expected := _expected_instead(match[1], value):
                problem = f"AI-DLC cannot load a file whose {match[1]} is {value!r}."
                yield FileError(path, number, f"{problem} Use {expected}, or remove the line.")


def _expected_instead(key: str, value: str) -> str | None:
    if key == "status":
        valid = value in ("active", "deprecated", "draft")
        return None if valid else "active, deprecated or draft"
    if key == "pairing":
        valid = bool(re.fullmatch(r"feedforward-only|aidlc-\S+", value))
        return None if valid else "feedforward-only or aidlc-<sensor id>"
    try:
        valid = date.fromisoformat(value).isoformat() == value
    except ValueError:
        valid = False
    return None if valid else "a real date as YYYY-MM-DD"


def methodology(rule: Rule) -> str | None:
    """The value, if the rule is Testing Posture's `Methodology` field."""
    if rule.form is not Form.ITEM or rule.heading.casefold() != "testing posture":
        return None
    match = _METHODOLOGY.match(rule.text)
    return match[1].strip(" `*").casefold() if match else None


def methodology_problems(rules: Sequence[Rule]) -> Iterator[FileError]:
    for rule in rules:
        if methodology(rule) not in (None, *METHODOLOGIES):
            # As written: in another case, a credential in it would no longer be recognised.
            value = rule.text.partition(":")[2].strip(" `*")
            problem = f"AI-DLC cannot load the methodology {value!r}."
            yield FileError(rule.path, rule.line, f"{problem} Use {', '.join(METHODOLOGIES)}.")
