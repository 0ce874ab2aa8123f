"""Read which amounts in a sentence are floors and which are ceilings."""

from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

import regex

from checks.conflict.quantities import Quantity, quantities
from checks.conflict.statements import PROHIBITION


class Side(StrEnum):
    FLOOR = "floor"
    CEILING = "ceiling"


_NOT = r"(?:\bnot|\bnever|\bno|n['’]t|cannot)(?: \w+){0,2} "
_GAP = r"(?: (?:\w+ ){0,3}?(?:of|is|at|to))?[ :]*(?:an? |about )?$"
# The first match wins. An interval is the inverse of a frequency, so "every" swaps the sides.
_BEFORE = {
    r"(?:at least|no less (?:often|frequently) than) (?:once )?(?:every|per|in) $": Side.CEILING,
    r"(?:at most|no more (?:often |frequently )?than) (?:once )?(?:every|per|in) $": Side.FLOOR,
    rf"{_NOT}(?:below|under|(?:less|fewer|lower|shorter) than) $": Side.FLOOR,
    rf"{_NOT}(?:above|over|exceeds?|(?:more|longer|later|higher|larger) than) $": Side.CEILING,
    rf"(?:at least|at or above|\bminimum|\bfloor|≥|>=|mindestens|al menos){_GAP}": Side.FLOOR,
    r"\bminimum[\w ]{0,30}: $|(?:最低|少なくとも|至少|不[得能]?[低少]于|최소)\D{0,4}$": Side.FLOOR,
    rf"(?:at most|at or below|\bwithin|\bmaximum|\bup to|≤|<=|höchstens){_GAP}": Side.CEILING,
    r"\bmaximum[\w ]{0,30}: $|(?:最[大長长多]|上限|不[得能]?超过|최대)\D{0,4}$": Side.CEILING,
    r"\b(?:keeps?|kept|stays?|remains?)\b[^,;]{0,40} (?:under|below) $": Side.CEILING,
    r"\b(?:keeps?|kept|stays?|remains?)\b[^,;]{0,40} (?:over|above) $": Side.FLOOR,
}
_AFTER = {
    r"(?: [\w-]+){0,2} (?:or (?:more|higher|longer|better|above)|at least|minimum|floor)\b"
    r"| ?(?:以上|이상)": Side.FLOOR,
    r"(?: [\w-]+){0,2} (?:or (?:less|fewer|lower|below)|at (?:most|the latest)|maximum)\b"
    r"| ?(?:以内|以下|内|이내|이하|안에)": Side.CEILING,
}
_CUES_BEFORE = {regex.compile(cue, regex.IGNORECASE): side for cue, side in _BEFORE.items()}
_CUES_AFTER = {regex.compile(cue, regex.IGNORECASE): side for cue, side in _AFTER.items()}
# "When a run costs $500 or more" sets off a duty, and "NEVER wait 3 days or more" inverts one.
_TRIGGER_BEFORE = regex.compile(
    rf"^{PROHIBITION}|^NEVER\b|\b(?:if|when|unless|once(?! every)|that|which)\b[^,;:]*$"
    r"|\b(?:not|never)\b[^,;:]*\b(?:within|at least|at most|up to) $",
    regex.IGNORECASE,
)
_TRIGGER_AFTER = regex.compile(
    r" ?(?:以[上下]|이[상하])(?:の|なら|であれば|になった|的|인 |이면|일 |의 "
    r"|[^、,。]*(?:場合|禁止|ない|금지|않))"
)


@dataclass(frozen=True)
class Limit:
    side: Side
    quantity: Quantity

    def is_broken_by(self, other: Quantity) -> bool:
        if self.side is Side.FLOOR:
            return other.most < self.quantity.least
        return other.least > self.quantity.most

    def is_kept_by(self, other: Quantity) -> bool:
        """An amount can do neither: a month may or may not be within 30 days."""
        if self.side is Side.FLOOR:
            return other.least >= self.quantity.least
        return other.most <= self.quantity.most


def side_of(quantity: Quantity, text: str) -> Side | None:
    before, after = text[: quantity.start], text[quantity.end :]
    if _TRIGGER_BEFORE.search(before) or _TRIGGER_AFTER.match(after):
        return None
    sides = [side for cue, side in _CUES_BEFORE.items() if cue.search(before)]
    sides += [side for cue, side in _CUES_AFTER.items() if cue.match(after)]
    return sides[0] if sides else None


@lru_cache(maxsize=4096)
def limits(text: str) -> tuple[Limit, ...]:
    """Only those alone in their dimension: with two, which one a rule speaks of is a guess."""
    found = quantities(text)
    dimensions = [quantity.dimension for quantity in found]
    return tuple(
        Limit(side, quantity)
        for quantity in found
        if dimensions.count(quantity.dimension) == 1 and (side := side_of(quantity, text))
    )
