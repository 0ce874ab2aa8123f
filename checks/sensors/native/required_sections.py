"""A document has its template's headings, or at least two of its own."""

from checks.sensors.hit import Hit
from checks.sensors.native.subject import Subject, is_scaffolding, plain_text, quoted
from checks.sensors.native.units import UNITS_FILE, read_units
from memory.layout import memory_folder


def sense(subject: Subject) -> list[Hit]:
    # A timestamp file is one line by design.
    if not subject.name.lower().endswith(".md") or subject.name.endswith("-timestamp.md"):
        return []
    text = subject.read(subject.path) or ""
    hits = _missing_headings(subject, text)
    return hits + read_units(text).faults if subject.name == UNITS_FILE else hits


def _headings(text: str) -> dict[str, int]:
    """By lines and not by Markdown's rules, as in AI-DLC: a heading in a fence counts."""
    headings: dict[str, int] = {}
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line.startswith("## "):
            headings.setdefault(line, number)
    return headings


def _missing_headings(subject: Subject, text: str) -> list[Hit]:
    present = _headings(text)
    source = f"{subject.root}{memory_folder(subject.space)}/templates/{subject.name}"
    template = plain_text(subject.policy, source) if _is_deliverable(subject) else None
    if template is None:
        problem = 'This document has fewer than two different "## " headings. Give it sections.'
        return [Hit(min(present.values(), default=1), problem)] if len(present) < 2 else []
    # Backwards, so that each hit lands on the heading that the missing one belongs before.
    hits, line = [], text.rstrip().count("\n") + 1
    for heading in reversed(_headings(template)):
        line = present.get(heading, line)
        if heading not in present:
            remedy = f"Add it, spelled as in the template {source}."
            hits.append(Hit(line, f"The heading {quoted(heading)} is missing. {remedy}"))
    return hits[::-1]


def _is_deliverable(subject: Subject) -> bool:
    if (deliverables := subject.deliverables) is not None:
        return subject.path in deliverables
    return subject.path == f"{subject.folder}/{subject.name}" and not is_scaffolding(subject.path)
