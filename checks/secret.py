"""A credential in a memory file would be handed to every agent."""

from collections.abc import Iterator

from checks.change import Change
from checks.credentials import find_credentials
from checks.finding import Code, Finding, Level
from checks.invisible import as_read
from memory.document import Document


def secret_findings(change: Change) -> Iterator[Finding]:
    for slot, old, document in change.documents:
        known = {value for _, value, _ in _credentials(old)} if old else set()
        for kind, value, line in _credentials(document):
            if value not in known:
                yield Finding(
                    code=Code.SECRET,
                    level=Level.FAILURE,
                    path=document.path,
                    line=line,
                    message=f"This looks like {kind}. Revoke it, because git keeps it, "
                    "and say where the credential is stored instead.",
                    about=(slot.path, value),
                    rule=document.passage_at(line),
                )


def _credentials(document: Document) -> Iterator[tuple[str, str, int]]:
    text = as_read(document.text.replace("\r\n", "\n").replace("\r", "\n"))
    line, position = 1, 0
    for found in find_credentials(text):
        line, position = line + text.count("\n", position, found.start), found.start
        yield found.kind, text[found.start : found.stop], line
