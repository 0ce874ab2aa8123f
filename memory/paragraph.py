"""The rules in one Markdown paragraph.

AI-DLC writes rules without bullets and stamps every physical line of a wrapped one, so a paragraph
can hold several rules, and a stamp does not always end one.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from memory.rule import unwrap
from memory.stamps import Stamp, is_routine, read_marker, strip_dates

# Escapes and code spans come first, because a comment inside one is ordinary text.
# An unclosed run of backticks costs a search to the end, so only plausible lengths are tried.
_COMMENT = re.compile(
    r"\\.|(?<!`)(`{1,8})(?!`).*?(?<!`)\1(?!`)|(?P<comment><!--(?:-?>|.*?-->))", re.DOTALL
)
_KEYWORD = re.compile(r"\*{0,3}(?:ALWAYS|NEVER|DECIDED)(?![A-Za-z])")
_RUNS_ON = re.compile(r"(?:[,;、]|\b(?:and|but|or))$")
_PLACEHOLDER = re.compile(r"[*_(]*(?:none|n/a|なし|없음)[.。]?[*_)]*\.?", re.IGNORECASE)
_BARE_TAGS = re.compile(r"(?:</?[a-z]+\d? ?/?>\s*)*")


@dataclass(frozen=True)
class Piece:
    """One rule's text. `start` and `stop` count lines from the top of the paragraph."""

    text: str
    start: int
    stop: int
    stamp: Stamp


@dataclass(frozen=True)
class Uncommented:
    text: str
    """With as many lines as before."""
    comments: list[tuple[int, str]]
    markers: dict[int, Stamp]


def uncomment(source: str, *, keep_markers: bool = False) -> Uncommented:
    # Nothing after the last closer can be a comment, and searching there takes quadratic time.
    end = source.rfind("-->") + 3 if "-->" in source else 0
    kept: list[str] = []
    comments: list[tuple[int, str]] = []
    markers: dict[int, Stamp] = defaultdict(Stamp)
    position = line = 0
    for match in _COMMENT.finditer(source[:end] + source[end:].replace("<", " ")):
        comment = match["comment"]
        marker = read_marker(comment) if comment else None
        if not comment or (marker and keep_markers):
            continue
        line += source.count("\n", position, match.start())
        if marker:
            markers[line] |= marker
        if not marker or not is_routine(marker):
            comments.append((line, comment))
        kept += [source[position : match.start()], "\n" * comment.count("\n")]
        position, line = match.end(), line + comment.count("\n")
    return Uncommented("".join(kept) + source[position:], comments, markers)


def pieces(paragraph: Uncommented) -> Iterator[Piece]:
    texts: list[str] = []
    start, stamp, previous = 0, Stamp(), Stamp()
    lines = paragraph.text.split("\n")
    for index, line in enumerate(lines):
        text, dates = strip_dates(line.strip())
        if texts and _starts_a_rule(text, dates, texts, previous):
            yield from _piece(texts, start, index, stamp)
            texts, start, stamp = [], index, Stamp()
        previous = dates | paragraph.markers.get(index, Stamp())
        texts.append(text)
        stamp |= previous
    yield from _piece(texts, start, len(lines), stamp)


def _starts_a_rule(line: str, dates: Stamp, so_far: list[str], previous: Stamp) -> bool:
    if not line:
        return False
    if previous.learned or previous.cid:
        return True
    # AI-DLC appends affirmed lines right under whatever was there, stamped or not.
    is_appended = previous.dated or dates.dated
    if is_appended and (_PLACEHOLDER.fullmatch(line) or _PLACEHOLDER.fullmatch(so_far[-1])):
        return True
    if not _KEYWORD.match(line):
        return False
    return is_appended or (bool(_KEYWORD.match(so_far[0])) and not _RUNS_ON.search(so_far[-1]))


def _piece(texts: list[str], start: int, stop: int, stamp: Stamp) -> Iterator[Piece]:
    # Wrapping may have split a stamp across two lines.
    text, dates = strip_dates(unwrap(texts))
    if not _BARE_TAGS.fullmatch(text) and not _PLACEHOLDER.fullmatch(text):
        yield Piece(text, start, stop, stamp | dates)
