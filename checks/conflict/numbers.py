"""Compare a rule's numbers with the limits above it, by arithmetic."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import regex

from checks.conflict.force import Weighing
from checks.conflict.judge import Contradiction
from checks.conflict.limits import Limit, Side, limits, side_of
from checks.conflict.quantities import PERCENT, Quantity, quantities
from checks.conflict.statements import PROHIBITION, statements, windows
from checks.conflict.terms import terms
from memory.rule import Rule

_COMPLEMENT = regex.compile(r"\b(?:uncovered|untested)\b|未カバー|未覆盖", regex.IGNORECASE)
_COVERAGE = regex.compile(r"coverage|カバレッジ|覆盖率|커버리지", regex.IGNORECASE)
_CLAUSE_BREAK = regex.compile(r";|, (?:and|but|so|because)\b|\b(?:because|since)\b|[、。]")
_UNIVERSAL = regex.compile(r"\b(?:in|for|on|across) (?:every|each|all) \w+", regex.IGNORECASE)
# A sentence that denies, recalls or supposes an amount does not set it.
_NOT_A_SETTING = regex.compile(
    r"\b(?:not|never|no(?! (?:more|less|fewer|longer|later) than)|was|were|had|used to|if|when"
    r"|unless|until|once|too|below|under|above|over|warn\w*|alert\w*|fails?|rejects?|blocks?)\b"
    rf"|n['’]t|{PROHIBITION}|ない|禁止|場合|だった|않|금지|不|[?]",
    regex.IGNORECASE,
)
_ABOUT_LIMITS = terms(
    "minimum maximum floor ceiling limit threshold target within up more less fewer higher lower"
    " longer later no not above below under stay remain keep kept set need require enough fine"
    " sufficient suffices acceptable only just project 以上 以下 以内 維持 十分 이상 이하 이내"
)


@dataclass(frozen=True)
class Comparison:
    """An amount in a rule beside a limit of the same dimension, whatever each is about."""

    amount: Quantity
    limit: Limit

    @property
    def is_looser(self) -> bool:
        return self.limit.is_broken_by(self.amount)

    @property
    def reason(self) -> str:
        position = "below" if self.limit.side is Side.FLOOR else "above"
        limit = f"the {self.limit.side} of {self.limit.quantity.text}"
        return f"{self.amount.text[0].upper()}{self.amount.text[1:]} is {position} {limit}."


def comparisons(rule: str, policy: str) -> list[Comparison]:
    return [
        Comparison(_as_measured(amount, rule, policy), limit)
        for amount in quantities(rule)
        for limit in limits(policy)
        if amount.dimension == limit.quantity.dimension
    ]


def looser_numbers(rule: Rule, broader: Sequence[Rule]) -> list[Contradiction]:
    """Limits that the rule loosens in so nearly their own words that no model need be asked."""
    weighing = Weighing(broader)
    found = {}
    texts = [text for window in windows(rule) for text in window.sentences if quantities(text)]
    for statement in statements(broader) if texts else ():
        for text in texts:
            compared = comparisons(text, statement.text)
            if len(compared) == 1 and _plainly_loosens(compared[0], text, statement.text):
                contradiction = weighing.contradiction(statement, sure=True, why=compared[0].reason)
                found[statement.rule, statement.quote] = contradiction
    return [contradiction for contradiction in found.values() if contradiction]


def _as_measured(amount: Quantity, rule: str, policy: str) -> Quantity:
    """Leaving 30% uncovered is 70% coverage."""
    inverted = bool(_COMPLEMENT.search(rule)) != bool(_COMPLEMENT.search(policy))
    if amount.dimension != PERCENT or not inverted or not _COVERAGE.search(policy + rule):
        return amount
    least, most = 100 - amount.most, 100 - amount.least
    return replace(amount, text=f"{float(most):g}%", least=least, most=most)


def _plainly_loosens(comparison: Comparison, rule: str, policy: str) -> bool:
    if not comparison.is_looser or _NOT_A_SETTING.search(rule):
        return False
    # "At most 60%" against a floor is a second limit, which may well be about something else.
    if side_of(comparison.amount, rule) not in (None, comparison.limit.side):
        return False
    ours, theirs = _subject(rule, comparison.amount), _subject(policy, comparison.limit.quantity)
    fewer, more = sorted((ours, theirs), key=len)
    return bool(fewer) and fewer <= more and 2 * len(fewer) >= len(more)


def _subject(text: str, quantity: Quantity) -> frozenset[str]:
    before = _CLAUSE_BREAK.split(text[: quantity.start])[-1]
    after = _CLAUSE_BREAK.split(text[quantity.end :])[0]
    return terms(_UNIVERSAL.sub("", f"{before} {after}")) - _ABOUT_LIMITS
