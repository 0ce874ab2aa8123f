"""Choose the few statements that are worth reading beside a rule."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from checks.conflict.statements import Statement, Window, windows
from memory.rule import Rule

SAME_HEADING_BONUS = 0.12


class Similarity(Protocol):
    def __call__(self, texts: Sequence[str], others: Sequence[str]) -> list[list[float]]:
        """How close in subject each text is to each other one, as a cosine."""
        ...


@dataclass(frozen=True)
class Candidate:
    window: Window
    statement: Statement
    similarity: float


def ranked(
    rule: Rule, statements: Sequence[Statement], similarity: Similarity
) -> list[list[Candidate]]:
    """For each window of the rule, all the statements, nearest first."""
    if not statements:
        return []
    texts = [statement.text for statement in statements]

    def nearness(candidate: Candidate) -> float:
        same_heading = candidate.statement.rule.heading.casefold() == rule.heading.casefold()
        return candidate.similarity + SAME_HEADING_BONUS * same_heading

    rankings = []
    for window in windows(rule):
        # By its nearest sentence, so that one aside in a window on another subject is found.
        cosines = map(max, zip(*similarity(window.sentences, texts), strict=True))
        candidates = [Candidate(window, *pair) for pair in zip(statements, cosines, strict=True)]
        rankings.append(sorted(candidates, key=nearness, reverse=True))
    return rankings
