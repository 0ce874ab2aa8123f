"""The words that say what a text is about."""

from functools import lru_cache

import regex

STEM = 5

_WORD = regex.compile(r"\p{Latin}{2,}|[\p{Cyrillic}\p{Greek}]{3,}")
# These scripts do not mark where a word's stem ends, so pairs of characters stand in for words.
_CHARACTER_PAIR = regex.compile(r"[\p{Han}\p{Katakana}ー\p{Hangul}]{2}")
_FILLER = regex.compile(
    r"an|the|of|to|in|on|at|by|for|from|with|and|or|is|are|be|been|has|have|it|its|we|our|this"
    r"|that|as|must|shall|should|may|can|will|always|every|each|all|any|here|least|most|than"
)


@lru_cache(maxsize=8192)
def terms(text: str) -> frozenset[str]:
    words = (word for word in _WORD.findall(text.casefold()) if not _FILLER.fullmatch(word))
    stems = (word.removesuffix("s")[:STEM] for word in words)
    return frozenset((*stems, *_CHARACTER_PAIR.findall(text, overlapped=True)))
