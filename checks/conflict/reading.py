"""Read a piece of a rule beside one statement."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from checks.conflict.numbers import comparisons
from checks.conflict.retrieval import Candidate

# Corrections to the log-odds. Most false alarms come from a statement on another subject.
PER_PLACE = 0.2
PER_DISTANCE = 3.0
CLOSE = 0.5
ARITHMETIC = 2.0


@dataclass(frozen=True)
class Reading:
    """Both are log-odds."""

    conflict: float
    """That following the rule would breach the policy."""
    entailment: float
    """That the rule says all that the policy says."""


class Reader(Protocol):
    def __call__(self, rule: str, policy: str) -> Reading: ...


@dataclass(frozen=True)
class Evidence:
    candidate: Candidate
    score: float
    reason: str


def weigh(candidates: Sequence[Candidate], read: Reader) -> Iterator[Evidence]:
    """The model's odds for each candidate of one window, corrected by what else is known."""
    for place, candidate in enumerate(candidates):
        rule, policy = candidate.window.text, candidate.statement.text
        score = read(rule, policy).conflict
        score -= PER_PLACE * min(place, 3) + PER_DISTANCE * max(0, CLOSE - candidate.similarity)
        compared = comparisons(rule, policy)
        looser = [comparison for comparison in compared if comparison.is_looser]
        kept = any(comparison.limit.is_kept_by(comparison.amount) for comparison in compared)
        if kept and not looser:
            score -= ARITHMETIC
        # Unrelated numbers are looser half of the time, so only the nearest statement counts.
        if looser and not kept and place == 0:
            score += ARITHMETIC
        yield Evidence(candidate, score, looser[0].reason if looser and not kept else "")
