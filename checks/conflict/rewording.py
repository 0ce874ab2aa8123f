"""A judge's rewording, as a line that can replace the rule with one click."""

import re

from checks.change import Change
from checks.credentials import MASK
from memory.chain import open_document
from memory.edit import Draft
from memory.errors import FileError
from memory.fields import methodology
from memory.layout import Slot
from memory.rule import Form, Rule
from memory.tree import read_text

_BULLET = re.compile(r"\s*(?:(?:[-*+]|\d+[.)])\s+)?")


def suggested_line(change: Change, rule: Rule, text: str) -> str | None:
    """With the rule's bullet, date and cid; or None if the file would not read as meant."""
    if rule.form not in (Form.ITEM, Form.PROSE) or MASK in text or len(text.splitlines()) != 1:
        return None
    # Git ends no line at a lone carriage return, so the suggestion would land on another rule.
    if re.search(r"\r(?!\n)", read_text(change.result, rule.path) or ""):
        return None
    before = change.after.documents[Slot.of(rule)]
    bullet = _BULLET.match(before.source(rule)[0])
    date = f" (learned {rule.learned})" if rule.learned else ""
    marker = f" <!-- cid:{rule.cid} -->" if rule.cid else ""
    line = f"{bullet[0] if bullet else ''}{text}{date}{marker}"
    draft = Draft(change.result)
    try:
        draft.replace(rule, [line])
        after = open_document(draft.tree, Slot.of(rule))
    except FileError:
        return None
    read = after.passage_at(rule.line)
    is_plain = len(after.comments) <= len(before.comments) and len(after.spans) == len(before.spans)
    # A methodology is settled by AI-DLC's own test, which the judge knows nothing of.
    return line if read and read.text == text and is_plain and not methodology(read) else None
