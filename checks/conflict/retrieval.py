"""Choose the few statements that are worth reading beside a rule."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from checks.conflict.statements import Statement, Window, windows
from checks.conflict.terms import terms
from memory.rule import Rule

SAME_HEADING_BONUS = 0.12
SHARED_TERMS_WEIGHT = 0.1


class Similarity(Protocol):
    def __call__(self, texts: Sequence[str], others: Sequence[str]) -> list[list[float]]:
        """How close in subject each text is to each other one, as a cosine."""
        ...


@dataclass(frozen=True)
class Candidate:
    window: Window
    statement: Statement
    similarity: float
    """The cosine, raised for rare words that the two share."""
    nearness: float
    """The same, raised again if they are under the same heading."""


def ranked(
    rule: Rule, statements: Sequence[Statement], similarity: Similarity
) -> list[list[Candidate]]:
    """For each window of the rule, all the statements, nearest first."""
    if not statements:
        return []
    texts = [statement.text for statement in statements]
    shared = _SharedTerms(texts)
    heading = rule.heading.casefold()
    bonuses = [SAME_HEADING_BONUS * (s.rule.heading.casefold() == heading) for s in statements]
    rankings = []
    for window in windows(rule):
        # By its nearest sentence, so that one aside in a window on another subject is found.
        rows = zip(window.sentences, similarity(window.sentences, texts), strict=True)
        best = map(max, zip(*(shared.added_to(*row) for row in rows), strict=True))
        candidates = [
            Candidate(window, statement, close, close + bonus)
            for statement, close, bonus in zip(statements, best, bonuses, strict=True)
        ]
        rankings.append(sorted(candidates, key=lambda candidate: -candidate.nearness))
    return rankings


class _SharedTerms:
    """Embeddings blur the names of tools and branches, which often settle the subject."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._terms = [terms(text) for text in texts]
        counts = Counter(term for found in self._terms for term in found)
        self._rarity = {term: math.log((len(texts) + 1) / count) for term, count in counts.items()}
        self._lengths = [math.sqrt(self._weight(found)) + 1 for found in self._terms]

    def added_to(self, sentence: str, cosines: Sequence[float]) -> list[float]:
        ours = terms(sentence)
        return [
            cosine + SHARED_TERMS_WEIGHT * self._weight(ours & theirs) / length
            for cosine, theirs, length in zip(cosines, self._terms, self._lengths, strict=True)
        ]

    def _weight(self, found: frozenset[str]) -> float:
        # Exact, so that the order of a set cannot change a ranking from one run to the next.
        return math.fsum(self._rarity[term] for term in found)
