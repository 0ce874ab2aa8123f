"""Read a piece of a rule beside one statement."""

from dataclasses import dataclass
from typing import Protocol

from checks.conflict.numbers import comparisons
from checks.conflict.retrieval import Candidate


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


def weigh(candidate: Candidate, read: Reader) -> Evidence:
    rule, policy = candidate.window.text, candidate.statement.text
    compared = comparisons(rule, policy)
    reason = compared[0].reason if len(compared) == 1 and compared[0].is_looser else ""
    return Evidence(candidate, read(rule, policy).conflict, reason)
