"""What memory costs an agent."""

from math import ceil

import regex

from memory.rule import UNSPACED

_DENSE = regex.compile(rf"{UNSPACED}|\p{{Hangul}}")


def estimate_tokens(text: str) -> int:
    """A rule of thumb, since each model counts differently: four characters, or one of CJK."""
    text = text.replace("\r\n", "\n")
    dense = len(_DENSE.findall(text))
    return dense + ceil((len(text) - dense) / 4)
