"""Find amounts in a text, in units that can be compared."""

from dataclasses import dataclass
from fractions import Fraction

import regex

PERCENT = "percent"
TIME = "time"
DAY = 86_400


@dataclass(frozen=True)
class Unit:
    """Some units have no fixed size: a month is 28 to 31 days, and a KB 1,000 or 1,024 bytes."""

    dimension: str
    least: Fraction | int = 1
    most: Fraction | int = 1


def _exactly(dimension: str, size: Fraction | int) -> Unit:
    return Unit(dimension, size, size)


_UNITS = {
    r"%|percent|per cent|パーセント|퍼센트": Unit(PERCENT),
    r"[µμu]s|microseconds?": _exactly(TIME, Fraction(1, 10**6)),
    r"ms|milliseconds?|ミリ秒|毫秒|밀리초": _exactly(TIME, Fraction(1, 1000)),
    r"s|secs?|seconds?|秒間?|초|sekunden?|segundos?|secondes?": Unit(TIME),
    r"mins?|minutes?|分(?!の|之)[間钟]?|분(?!기|의)|minuten|minutos?": _exactly(TIME, 60),
    r"h|hrs?|hours?|時間|个?小时|시간|stunden?|horas?|heures?": _exactly(TIME, 3600),
    r"(?:business|working)[ -]days?|営業日|个?工作日|영업일": Unit(TIME, DAY, 7 * DAY // 5),
    r"days?|日間?|天|일|tage?n?|d[ií]as?|jours?": _exactly(TIME, DAY),
    r"weeks?|週間?|周|주일?|wochen?|semanas?|semaines?": _exactly(TIME, 7 * DAY),
    r"fortnights?": _exactly(TIME, 14 * DAY),
    r"months?|[かヶカケヵ个]月|개월|monate?n?|mes(?:es)?|mois": Unit(TIME, 28 * DAY, 31 * DAY),
    r"years?|年間?|년|jahre?n?|a[ñn]os?|ans": Unit(TIME, 360 * DAY, 366 * DAY),
    r"bytes?": Unit("size"),
    r"ki?b|kilobytes?": Unit("size", 10**3, 2**10),
    r"mi?b|megabytes?": Unit("size", 10**6, 2**20),
    r"gi?b|gigabytes?": Unit("size", 10**9, 2**30),
    r"ti?b|terabytes?": Unit("size", 10**12, 2**40),
    r"dollars?|usd|\$": Unit("dollars"),
    r"euros?|eur|€": Unit("euros"),
    r"lines?|行|줄": Unit("lines"),
    r"characters?|chars|文字|个?字符|글?자": Unit("characters"),
    r"approvals?|approvers?|reviewers?|reviews?|people|persons?|名|人|명": Unit("people"),
}
_WORDS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
    " sixteen seventeen eighteen nineteen twenty"
)
_SPELT: dict[str, Fraction | int] = {word: value for value, word in enumerate(_WORDS.split())}
_SPELT |= {"thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "ninety": 90, "a single": 1}
_SPELT |= {"half a": Fraction(1, 2), "half an": Fraction(1, 2)}
_DIGITS = r"[0-9]{1,9}(?:,[0-9]{3}){0,4}(?:\.[0-9]{1,9})?"
_NUMBER = rf"(?<![\p{{Latin}}0-9.,/#_-]|[月월] ?)(?:{_DIGITS}|(?:{'|'.join(_SPELT)})\b)"
_ARTICLE = r"(?<=\b(?:within|for|least|most|than|to|after|about|under) )an?\b"
_ANY_UNIT = "|".join(f"(?P<unit{index}>{names})" for index, names in enumerate(_UNITS))
_QUANTITY = regex.compile(
    rf"(?:(?P<from>{_NUMBER}) ?[-–~〜] ?(?P<number>{_DIGITS})|(?P<number>{_NUMBER}|{_ARTICLE}))"
    rf"[ -]?(?:(?:full|calendar|changed|approving|more) )?(?:{_ANY_UNIT})(?!(?<!%)\p{{Latin}})"
    rf"(?! ?[0-9]{{1,2}} ?[月월])"
    rf"|\b[a-z_-]{{1,40}}[_-](?:{_ANY_UNIT}) ?[=:] ?(?P<number>{_DIGITS})"
    rf"|(?P<currency>[$€])(?P<number>{_DIGITS})(?![\p{{Latin}}0-9])",
    regex.IGNORECASE,
)


@dataclass(frozen=True)
class Quantity:
    text: str
    start: int
    end: int
    dimension: str
    least: Fraction
    most: Fraction
    """The two differ for a range, and for a unit of no fixed size."""


def quantities(text: str) -> list[Quantity]:
    found = []
    for match in _QUANTITY.finditer(text):
        unit = _unit(match)
        least = _value(match["from"] or match["number"]) * unit.least
        most = _value(match["number"]) * unit.most
        found.append(Quantity(match[0], match.start(), match.end(), unit.dimension, least, most))
    return found


def _unit(match: regex.Match[str]) -> Unit:
    if match["currency"]:
        return Unit("dollars" if match["currency"] == "$" else "euros")
    return next(unit for index, unit in enumerate(_UNITS.values()) if match[f"unit{index}"])


def _value(number: str) -> Fraction:
    if number[0].isdigit():
        return Fraction(number.replace(",", ""))
    return Fraction(_SPELT.get(number.casefold(), 1))
