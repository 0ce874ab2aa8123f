"""Cut text into sentences, and sentences into pieces that a model can read whole."""

import unicodedata
from collections.abc import Iterator

import regex

_ABBREVIATIONS = r"e\.g|i\.e|vs|cf|approx|incl|max|min|z\.\s?B|bzw|ggf|ca|p\.\s?ej|p\.\s?ex"
_TOKEN = regex.compile(
    r"`[^`]{1,200}`"
    r"|[(（][^()（）]{1,120}[)）]"
    r"|(?P<end>[。！？][*_」』”]*"
    rf"|(?<!\b(?i:{_ABBREVIATIONS}))[.!?][*_\"”')]*(?=\s+(?!\p{{Ll}})|\s*$)"
    rf"|(?<!\b(?i:{_ABBREVIATIONS}|etc)|\.)\.(?=\s))"
)
_LINK = regex.compile(r"\[([^\[\]]{1,200})\]\([^()\s]{1,500}\)")
_MARKUP = regex.compile(r"`|\*\*|(?<![\w*])\*(?=\w)|(?<=\w)\*(?![\w*])|\p{Cf}")
_DENSE = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]")
# From the best place to cut to the worst.
_SEAMS = tuple(map(regex.compile, (r"(?<=;\s|\s[—–]\s|——)", r"(?<=[,:]\s|、)", r"(?<=\s)", r"")))


def sentences(text: str) -> list[str]:
    """Each exactly as it stands in `text`. Nothing ends inside code or short parentheses."""
    ends = [token.end() for token in _TOKEN.finditer(text) if token["end"]]
    found = (text[start:end].strip() for start, end in zip([0, *ends], [*ends, None], strict=True))
    return [sentence for sentence in found if sentence]


def plain(text: str) -> str:
    """Without Markdown, invisible characters or full-width forms, as the models were trained."""
    return " ".join(_MARKUP.sub("", _LINK.sub(r"\1", unicodedata.normalize("NFKC", text))).split())


def size(text: str) -> int:
    """Length in Latin letters' worth: about four to a token in any script."""
    return len(text) + 3 * len(_DENSE.findall(text)) // 2


def pieces(text: str, limit: int) -> list[str]:
    """All of `text`, in pieces of at most `limit` in size."""
    return [piece.strip() for piece in _cut(text, limit, 0) if piece.strip()]


def _cut(text: str, limit: int, seam: int) -> Iterator[str]:
    piece = ""
    for part in _SEAMS[seam].split(text):
        if size(piece + part) <= limit:
            piece += part
            continue
        yield piece
        piece = part
        if size(part) > limit:
            *whole, piece = _cut(part, limit, seam + 1)
            yield from whole
    yield piece
