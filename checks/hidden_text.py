"""New text that an agent would read and GitHub would not show."""

from collections.abc import Iterator

from checks.change import Change
from checks.finding import Code, Finding, Level
from checks.invisible import has_invisible
from checks.shown import shown
from memory.document import BOM, Document, split_lines
from memory.rule import wording

_Hidden = tuple[str, int, str]
"""What identifies it, its line, and the message."""


def hidden_text_findings(change: Change) -> Iterator[Finding]:
    for slot, old, document in change.documents:
        known = {identity for identity, _, _ in _hidden(old)} if old else set()
        for identity, line, message in _hidden(document):
            if identity not in known:
                yield Finding(
                    code=Code.HIDDEN_TEXT,
                    level=Level.WARNING,
                    path=document.path,
                    line=line,
                    message=message,
                    about=(slot.path, identity),
                    rule=document.passage_at(line),
                )


def _hidden(document: Document) -> Iterator[_Hidden]:
    for comment in document.comments:
        text = wording(comment.text)
        yield text, comment.line, f"Agents read this, and GitHub does not show it: {shown(text)}"
    for number, line in enumerate(split_lines(document.text.removeprefix(BOM)), start=1):
        if has_invisible(line):
            rule = document.passage_at(number)
            # A rule is known by its wording, so that re-wrapping it reports nothing anew.
            is_in_rule = rule is not None and has_invisible(rule.text)
            identity = rule.wording if rule and is_in_rule else line.strip("\r\n")
            text = shown(line.strip(" \t\r\n"))
            yield identity, number, f"This line holds invisible characters: {text}"
