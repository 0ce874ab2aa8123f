"""Characters that an agent reads and a reviewer cannot see."""

from collections.abc import Callable

import regex

_JOINING = (
    r"[\p{scx=Arabic}\p{scx=Syriac}\p{Nko}\p{Mongolian}\p{Devanagari}\p{Bengali}\p{Gurmukhi}"
    r"\p{Gujarati}\p{Oriya}\p{Tamil}\p{Telugu}\p{Kannada}\p{Malayalam}\p{Sinhala}\p{Myanmar}"
    r"\p{Khmer}]"
)
_UNBROKEN = r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_TAG_OFFSET = 0xE0000
_FLAGS = "|".join(
    "".join(chr(_TAG_OFFSET + ord(letter)) for letter in region)
    for region in ("gbeng", "gbsct", "gbwls")
)
_INNOCENT = (
    rf"(?<=\U0001F3F4)(?:{_FLAGS})\U000E007F",
    r"(?<=\p{Extended_Pictographic})[\ufe0e\ufe0f]",
    r"(?<=[0-9#*])\ufe0f(?=\u20e3)",
    r"(?<=[\p{Extended_Pictographic}\p{Emoji_Modifier}]\ufe0f?)\u200d(?=\p{Extended_Pictographic})",
    rf"(?<={_JOINING})[\u200c\u200d]",
    rf"(?<={_UNBROKEN})\u200b(?={_UNBROKEN})",
    r"(?<=\p{Han})[\ufe00-\ufe02\U000E0100-\U000E01EF]",
    r"(?<=\p{Mongolian})[\u180b-\u180f]",
)
_HIDDEN = (
    r"[\p{Default_Ignorable_Code_Point}\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f"
    r"\u2028\u2029\ud800-\udfff\ufff9-\ufffb]"
)
_SCAN = regex.compile(rf"(?={_HIDDEN})(?:{'|'.join(_INNOCENT)}|(?P<hidden>{_HIDDEN}+))")


def has_invisible(text: str) -> bool:
    return any(match["hidden"] for match in _SCAN.finditer(text))


def reveal(text: str) -> str:
    """Name each invisible character, and spell out what Unicode tags say."""

    def name(run: str) -> str:
        others = "".join(f"<U+{ord(character):04X}>" for character in run if not _untag(character))
        spelled = "".join(map(_untag, run))
        return others + (f"<hidden: {spelled}>" if spelled else "")

    return _replace(text, name)


def as_read(text: str) -> str:
    """The text as a model takes it: without the invisible characters, but with what tags say."""
    return _replace(text, lambda run: "".join(map(_untag, run)))


def _untag(character: str) -> str:
    code = ord(character) - _TAG_OFFSET
    return chr(code) if 0x20 <= code < 0x7F else ""


def _replace(text: str, replacement: Callable[[str], str]) -> str:
    return _SCAN.sub(lambda match: replacement(match[0]) if match["hidden"] else match[0], text)
