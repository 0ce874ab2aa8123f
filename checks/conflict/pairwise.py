"""A judge that reads a rule beside each of its nearest statements."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from checks.conflict.judge import Assessment, Contradiction
from checks.conflict.retrieval import Candidate, Similarity, ranked
from checks.conflict.statements import statements
from checks.finding import Level
from memory.rule import Rule

BLOCK = 3.0
WARN = 1.5
READ = 8
READ_PEERS = 3


class Scorer(Protocol):
    def __call__(self, rule: str, policy: str) -> float:
        """The log-odds that following `rule` would breach `policy`."""
        ...


@dataclass(frozen=True)
class PairwiseJudge:
    similarity: Similarity
    score: Scorer

    def assess(self, rule: Rule, broader: Sequence[Rule], peers: Sequence[Rule]) -> Assessment:
        policy = [statement for other in broader for statement in statements(other)]
        above = ranked(rule, policy, self.similarity)
        beside = ranked(rule, [s for peer in peers for s in statements(peer)], self.similarity)
        near = sorted(
            (candidate for ranking in (*above, *beside) for candidate in ranking[:READ]),
            key=lambda candidate: -candidate.similarity,
        )
        nearest = dict.fromkeys(c.statement.rule for c in near if c.similarity > 0.4)
        return Assessment(
            judge="local",
            statements=len(policy),
            contradictions=(*self._read(above, READ), *self._read(beside, READ_PEERS)),
            nearest=tuple(nearest)[:3],
        )

    def _read(self, rankings: list[list[Candidate]], depth: int) -> list[Contradiction]:
        scored = [
            (self.score(candidate.window.text, candidate.statement.text), candidate.statement)
            for ranking in rankings
            for candidate in ranking[:depth]
        ]
        found: dict[tuple[Rule, str], Contradiction] = {}
        for score, statement in sorted(scored, key=lambda pair: -pair[0]):
            if score > BLOCK or (score > WARN and not found):
                level = Level.FAILURE if score > BLOCK else Level.WARNING
                found[statement.rule, statement.quote] = Contradiction(
                    other=statement.rule, quote=statement.quote, level=level
                )
        return list(found.values())
