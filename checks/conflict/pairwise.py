"""A judge that reads a rule beside each of its nearest statements."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from checks.conflict.force import Force, Weighing, force
from checks.conflict.judge import Assessment, Contradiction
from checks.conflict.language import is_english, is_studied
from checks.conflict.numbers import looser_numbers
from checks.conflict.paraphrases import paraphrases
from checks.conflict.reading import Evidence, Reader, weigh
from checks.conflict.retrieval import Candidate, Similarity, ranked
from checks.conflict.statements import statements
from checks.finding import Level
from memory.rule import Rule

SURE = 3.0
DOUBTFUL = 1.5
# Each reading costs time and risks a false alarm, so it stops where relevance falls away.
ALWAYS_READ = 4
MOST_READ = 8
FAR_BEHIND = 0.3
UNRELATED = 0.15
DEPTH_AMONG_PEERS = 2
SAME_SUBJECT = 0.45

LESS_ACCURATE = "The local judge misses more conflicts outside English."
UNSTUDIED = (
    "The local judge was not trained on the language of this rule or its policy, "
    "so a person should read them."
)


@dataclass(frozen=True)
class PairwiseJudge:
    similarity: Similarity
    read: Reader

    def assess(self, rule: Rule, broader: Sequence[Rule], peers: Sequence[Rule]) -> Assessment:
        policy = statements(broader)
        above = ranked(rule, policy, self.similarity)
        beside = ranked(rule, statements(peers), self.similarity)
        candidates = [candidate for ranking in above for candidate in worth_reading(ranking)]
        close_peers = [
            candidate
            for ranking in beside
            for candidate in ranking[:DEPTH_AMONG_PEERS]
            if candidate.similarity > SAME_SUBJECT
        ]
        with_broader = self._contradictions(rule, broader, candidates, DOUBTFUL)
        # A peer is not policy, so a doubt about one is not worth anybody's time.
        with_peers = self._contradictions(rule, peers, close_peers, SURE)
        return Assessment(
            judge="local",
            statements=len(policy),
            contradictions=(*with_broader, *with_peers),
            paraphrases=tuple(paraphrases(rule, peers, self.similarity, self.read)),
            nearest=_nearest([*candidates, *close_peers]),
            caveats=_caveats(ranking[0] for ranking in above),
        )

    def _contradictions(
        self, rule: Rule, others: Sequence[Rule], candidates: Sequence[Candidate], least: float
    ) -> list[Contradiction]:
        """All that block, surest first, or else the gravest of the rest."""
        evidence = [weigh(candidate, self.read) for candidate in candidates]
        suspect = sorted((e for e in evidence if e.score > least), key=lambda e: -e.score)
        found: dict[tuple[Rule, str], Contradiction] = {}
        for contradiction in (*looser_numbers(rule, others), *_levelled(suspect, others)):
            found.setdefault((contradiction.other, contradiction.quote), contradiction)
        blocking = [c for c in found.values() if c.level is Level.FAILURE]
        return blocking or sorted(found.values(), key=lambda c: c.level.rank)[:1]


def worth_reading(ranking: Sequence[Candidate]) -> list[Candidate]:
    """The nearest statements that bind. One that cannot block is read only if it is the nearest."""
    binding = [c for c in ranking if force(c.statement) is Force.BINDING][:MOST_READ]
    further = [c for c in binding[ALWAYS_READ:] if c.nearness > binding[0].nearness - FAR_BEHIND]
    chosen = dict.fromkeys([ranking[0], *binding[:ALWAYS_READ], *further])
    return [candidate for candidate in chosen if candidate.nearness > UNRELATED]


def _levelled(evidence: Iterable[Evidence], others: Sequence[Rule]) -> Iterator[Contradiction]:
    weighing = Weighing(others)
    for item in evidence:
        statement = item.candidate.statement
        if found := weighing.contradiction(statement, sure=item.score > SURE, why=item.reason):
            yield found


def _nearest(candidates: Iterable[Candidate]) -> tuple[Rule, ...]:
    close = (candidate for candidate in candidates if candidate.similarity > SAME_SUBJECT)
    ordered = sorted(close, key=lambda candidate: -candidate.similarity)
    return tuple(dict.fromkeys(candidate.statement.rule for candidate in ordered))[:3]


def _caveats(nearest: Iterable[Candidate]) -> tuple[str, ...]:
    texts = [text for c in nearest for text in (c.window.text, c.statement.text)]
    if not all(map(is_studied, texts)):
        return (UNSTUDIED,)
    return () if all(map(is_english, texts)) else (LESS_ACCURATE,)
