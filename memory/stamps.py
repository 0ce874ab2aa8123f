"""The dates and markers that AI-DLC puts at the end of a line."""

import re
from dataclasses import dataclass
from datetime import date

import regex

from memory.rule import content_hash

UNSCOPED = "unscoped"

_DATE = r"\d{4}-\d\d-\d\d"
# Matched backwards, so that the cost does not grow with the line.
_LAST_STAMP = regex.compile(rf"(?r)\((learned|affirmed|amended) ({_DATE})\)[ \t]*")
_CID = re.compile(r"<!-- ?cid:([^\s>]+?) ?-->")
_LEARNED = re.compile(rf"<!-- learned ({_DATE}) -->")
_USUAL_CID = re.compile(r"([\w.-]{1,80}:){0,2}([0-9a-f]{64}|[\w.-]{1,24})", re.ASCII)
_LEARNED_TAIL = regex.compile(rf"(?r) \(learned {_DATE}\) <!-- cid:\S+:([0-9a-f]{{64}}) -->\s*")
_MAX_GLUE_POINTS = 100


@dataclass(frozen=True)
class Stamp:
    learned: str | None = None
    cid: str | None = None
    dated: bool = False
    """Whether the line carries any date: learned, affirmed or amended."""

    def __or__(self, other: "Stamp") -> "Stamp":
        return Stamp(
            self.learned or other.learned, self.cid or other.cid, self.dated or other.dated
        )


def learned_line(text: str, *, day: date, intent: str, stage: str) -> str:
    return f"- {text} (learned {day}) <!-- cid:{intent}:{stage}:{content_hash(text)} -->"


def read_marker(comment: str) -> Stamp | None:
    """What an HTML comment says, if it is one of AI-DLC's markers."""
    if match := _CID.fullmatch(comment):
        return Stamp(cid=match[1])
    if match := _LEARNED.fullmatch(comment):
        return Stamp(learned=match[1], dated=True)
    return None


def is_routine(marker: Stamp) -> bool:
    """Whether a marker has a shape that AI-DLC writes, with no room for a message."""
    return marker.cid is None or bool(_USUAL_CID.fullmatch(marker.cid))


def strip_dates(line: str) -> tuple[str, Stamp]:
    stamp, end = Stamp(), len(line.rstrip())
    while match := _LAST_STAMP.match(line, 0, end):
        stamp = Stamp(match[2] if match[1] == "learned" else None, dated=True) | stamp
        end = match.start()
    return line[:end].rstrip(), stamp


def unglue(line: str) -> list[str]:
    """Split off a rule that AI-DLC appended to a last line that had no line end."""
    if line.lstrip().startswith("<!--") or "<!-- cid:" in line:
        before, glue, after = line.partition("-->- ")
        if glue:
            return [f"{before}-->", f"- {after}"]
    if tail := _LEARNED_TAIL.match(line):
        # Only the hash can tell a glued bullet from a dash in the text.
        bullets = [match.start() for match in re.finditer("- ", line[: tail.start()])]
        for start in bullets[:_MAX_GLUE_POINTS]:
            if content_hash(line[start + 2 : tail.start()]) == tail[1] and line[:start].strip():
                return [line[:start], line[start:]]
    return [line]
