"""Tell which model can read a text, and how far its verdict can be trusted."""

from functools import lru_cache

import regex

_NOT_LATIN = regex.compile(r"[\p{L}--[\p{Latin}\p{Common}]]", regex.V1)
_ACCENTED = regex.compile(r"[\p{Latin}--[A-Za-z]]", regex.V1)
_WORD = regex.compile(r"(?<![\w./-])\p{L}+(?![\w/-]|\.\w)")
_ENGLISH = regex.compile(
    "the|and|of|to|is|are|be|for|with|not|must|may|every|each|all|that|this|it|we|from|before"
    "|after|only|on|at|by|or|use|any|when|without"
)
# Frequent words that English lacks.
_STUDIED = regex.compile(
    "der|das|und|nicht|wird|werden|ist|sind|mit|auf|von|vor|nur|ohne|ein|eine|zu|im|dem|den|bei"
    "|el|la|los|las|del|una|que|se|es|por|para|con|sin|en|de|y|cada|antes|nunca"
    "|le|les|des|du|est|sont|pas|pour|avec|sans|sur|une|un|et|dans|au|aux"
    "|não|uma|um|em|da|dos|com|sem|são|ao|na"
)
_UNSTUDIED = regex.compile(
    "het|een|niet|van|voor|worden|wordt|geen|il|di|che|della|sono|gli|senza|ogni|nie|się|jest"
    "|och|inte|att|ikke|og|ei|ja|ve|bir|için|yang|dan|tidak|untuk|harus|ke|không|và|phải|của|được"
)
_STUDIED_SCRIPT = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]")


@lru_cache(maxsize=8192)
def is_english(text: str) -> bool:
    if len(_NOT_LATIN.findall(text)) > len(text) // 25:
        return False
    foreign = _count(_STUDIED, text) + _count(_UNSTUDIED, text) + len(_ACCENTED.findall(text)) / 2
    return foreign < max(1, _count(_ENGLISH, text) + 0.5)


def is_studied(text: str) -> bool:
    """Whether the judge was trained on rules in this text's language."""
    if is_english(text):
        return True
    if letters := _NOT_LATIN.findall(text):
        return 2 * sum(bool(_STUDIED_SCRIPT.match(letter)) for letter in letters) > len(letters)
    return _count(_STUDIED, text) > _count(_UNSTUDIED, text)


def _count(vocabulary: regex.Pattern[str], text: str) -> int:
    return sum(bool(vocabulary.fullmatch(word)) for word in _WORD.findall(text.casefold()))
