"""Every claim made about an intent names a source, and the source bears checking."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from checks.sensors.hit import Hit
from checks.sensors.native.markdown import Block, blocks, sections
from checks.sensors.native.source_register import ACCEPT, CONFIRMATION, TAG, Register, gist
from checks.sensors.native.subject import Subject, quoted

_ASSUMPTIONS = "Assumptions & Open Questions"
_SCOPE_SIGNAL = "Initial Scope Signal"
_SHIPPED = ("intent-statement.md", "stakeholder-map.md")
_SCOPE_ENTRY = re.compile(r"\[scope\] Workflow-selected scope: `[^`]+`\.")


def sense(subject: Subject) -> list[Hit]:
    """A deliverable answers for its claims, and the questions file for its list of sources."""
    deliverables = subject.deliverables or [f"{subject.folder}/{name}" for name in _SHIPPED]
    name = f"{subject.slug}-questions.md"
    questions = f"{subject.folder}/{name}"
    if subject.path not in (*deliverables, questions) or not any(map(subject.has, deliverables)):
        return []
    if (text := subject.read(questions)) is None:
        return [Hit(1, f"No source can be verified, because {name} is missing. Commit it.")]
    register = Register(subject, text)
    if subject.path == questions:
        return register.faults
    return list(_hits(subject.read(subject.path) or "", register))


def _hits(text: str, register: Register) -> Iterator[Hit]:
    parts = sections(text)
    if all(part.name != _ASSUMPTIONS for part in parts):
        problem = f'"## {_ASSUMPTIONS}" is missing. Add it, with "None." if there are none.'
        yield Hit(text.rstrip().count("\n") + 1, problem)
    starts, names = [part.line for part in parts], [part.name for part in parts]
    for block in blocks(text):
        section = names[bisect_right(starts, block.line) - 1]
        if not _is_exempt(block, section):
            for problem in _problems(block, section, register):
                yield Hit(block.line, f"{quoted(block.text)} {problem}")


def _is_exempt(block: Block, section: str) -> bool:
    if section == _ASSUMPTIONS:
        return block.text.lower() in ("none", "none.")
    return section == "Review" or (
        section == "Sources" and bool(_SCOPE_ENTRY.fullmatch(block.text))
    )


def _problems(block: Block, section: str, register: Register) -> Iterator[str]:
    tags = dict.fromkeys(filter(TAG.fullmatch, block.labels))
    if section != _ASSUMPTIONS:
        if not tags:
            yield "names no source. Add [desc], [scope], [Q<n>] or [memory:<id>], or remove it."
        elif "assumption" in tags:
            yield f'is an assumption. Move it under "## {_ASSUMPTIONS}".'
    elif "assumption" not in tags:
        yield "stands among the assumptions without their tag. Add [assumption]."
    elif register.accepted is None or gist(block.text) not in register.accepted:
        yield (
            f'has not been accepted. List it under "## {CONFIRMATION}" in the questions file, '
            f'and have that answered "{ACCEPT}".'
        )
    for tag in tags:
        if tag != "assumption" and (problem := _unresolved(tag, register)):
            yield f"cites [{tag}], {problem}"
    is_labelled = section == _SCOPE_SIGNAL and "workflow-selected" in block.text.lower()
    if "scope" in tags and not is_labelled:
        yield (
            "cites [scope], which shows only what the workflow chose. Cite an answer, "
            f'or put it under "## {_SCOPE_SIGNAL}" with the words "workflow-selected".'
        )


def _unresolved(tag: str, register: Register) -> str | None:
    if tag.startswith("Q"):
        problem = "which has no answer in the questions file. Have it answered, or cite another."
        return None if tag in register.answered else problem
    if tag == "desc" and register.has_pasted_document:
        return "but the request holds a pasted document. Confirm it in a question and cite that."
    if tag not in register.sources:
        return 'which is not under "## Sources" in the questions file. List it there.'
    problem = "whose entry in the questions file does not match its origin. Correct the entry."
    return None if register.sources[tag] else problem
