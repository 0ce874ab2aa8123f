"""A three-way merge of memory files, for what git calls a conflict.

Git refuses two additions at one spot. Keeping both is right for rules, but only section by section:
otherwise one side's new heading could capture the other side's rule.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from memory.diff import align
from memory.document import Document

_OPENS_A_BLOCK = re.compile(r"\s*(?:```|~~~|<!--(?!.*-->))")

_Key = tuple[str, tuple[str, ...], int]
_Line = tuple[str, str]
"""A line's text and its end, which plays no part in comparisons."""


@dataclass(frozen=True)
class Merged:
    text: str
    clean: bool
    """False if both sides changed one line differently. The head's version is then kept too."""


@dataclass(frozen=True)
class _Side:
    """One side's edit to a section, by position in the ancestor."""

    dropped: set[int]
    rewritten: dict[int, int]
    """For each dropped line that something replaced, a hash of the replacement."""
    inserted: dict[int, list[_Line]]


def merge(ancestor: Document | None, base: Document, head: Document) -> Merged:
    """Apply what `head` changed since `ancestor` to `base`, in the base's line ends."""
    old, ours, theirs = _sections(ancestor), _sections(base), _sections(head)
    lines: list[_Line] = []
    clean = True
    for key in _section_order(list(ours), list(theirs)):
        versions = (old.get(key, []), ours.get(key, []), theirs.get(key, []))
        section, section_clean = _merge_section(*versions)
        if key not in ours and section and lines and lines[-1][0].strip():
            lines.append(("", ""))
        lines += section
        clean &= section_clean
    return Merged(base.bom + "".join(text + (end or base.line_end) for text, end in lines), clean)


def _sections(document: Document | None) -> dict[_Key, list[_Line]]:
    if document is None:
        return {}
    lines = [(text := line.rstrip("\r\n"), line[len(text) :]) for line in document.lines]
    stops = [section.start for section in document.sections[1:]] + [len(lines)]
    seen: Counter[object] = Counter()
    sections = {}
    for section, stop in zip(document.sections, stops, strict=True):
        name = (section.heading.casefold(), section.subheadings)
        seen[name] += 1
        sections[(*name, seen[name])] = lines[section.start : stop]
    return sections


def _section_order(ours: list[_Key], theirs: list[_Key]) -> list[_Key]:
    """The base's order, with each of the head's other sections after the one it follows there."""
    places = {key: index for index, key in enumerate(ours)}
    before: dict[int, list[_Key]] = defaultdict(list)
    at = 0
    for key in theirs:
        if key in places:
            at = places[key] + 1
            continue
        # A new heading must not come between the base's heading and its subheadings.
        while at < len(ours) and not key[1] and ours[at][1]:
            at += 1
        before[at].append(key)
    return [key for at in range(len(ours) + 1) for key in (*before[at], *ours[at : at + 1])]


def _merge_section(
    old: list[_Line], ours: list[_Line], theirs: list[_Line]
) -> tuple[list[_Line], bool]:
    if _texts(theirs) == _texts(old):
        return ours, True
    theirs = [(text, "") for text, _ in theirs]
    if not ours or not theirs:
        # The head added the section, or one side removed it and the other may have edited it.
        untouched = _body(ours or theirs) == _body(old)
        return ([] if untouched else theirs), untouched or not old or ours == theirs
    body, clean = _merge_lines(_body(old), ours[: len(_body(ours))], theirs[: len(_body(theirs))])
    return body + ours[len(_body(ours)) :], clean


def _texts(lines: Sequence[_Line]) -> list[str]:
    return [text for text, _ in lines]


def _body(lines: Sequence[_Line]) -> list[str]:
    """Without the blank lines that only set the next heading apart."""
    texts = _texts(lines)
    while texts and not texts[-1].strip():
        texts.pop()
    return texts


def _merge_lines(
    old: list[str], ours: list[_Line], theirs: list[_Line]
) -> tuple[list[_Line], bool]:
    base, head = _side(old, ours), _side(old, theirs)
    ends = dict(ours)
    merged: list[_Line] = []
    for index in range(len(old) + 1):
        merged += _both(base.inserted.get(index, []), head.inserted.get(index, []))
        if index < len(old) and index not in base.dropped and index not in head.dropped:
            merged.append((old[index], ends[old[index]]))
    contested = base.dropped & head.dropped
    return merged, all(base.rewritten.get(at) == head.rewritten.get(at) for at in contested)


def _side(old: list[str], new: list[_Line]) -> _Side:
    side = _Side(set(), {}, {})
    for is_same, was, now in align(old, _texts(new)):
        if not is_same:
            dropped = range(was.start, was.stop)
            side.dropped.update(dropped)
            if lines := new[now]:
                side.inserted[was.start] = lines
                written = (at for at in dropped if old[at].strip())
                side.rewritten.update(dict.fromkeys(written, hash(tuple(_texts(lines)))))
    return side


def _both(ours: list[_Line], theirs: list[_Line]) -> list[_Line]:
    """Two insertions at one spot: the base's, then the head's from where it differs."""
    if "\n".join(["", *_texts(theirs), ""]) in "\n".join(["", *_texts(ours), ""]):
        return ours
    shared = 0
    for (one, _), (other, _) in zip(ours, theirs, strict=False):
        # Each side closes its own fence or comment, so each must keep its opening line.
        if one != other or _OPENS_A_BLOCK.match(one):
            break
        shared += 1
    rest = theirs[shared:]
    # Prose directly under the base's last line would become part of that rule.
    runs_on = rest and shared < len(ours) and ours[-1][0].strip() and rest[0][0][:1].isalnum()
    return [*ours, *([("", "")] if runs_on else []), *rest]
