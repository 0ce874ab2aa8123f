"""A judge that reads a rule beside each of its nearest statements."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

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

# Log-odds, chosen on the development cases to block at most one good rule in fifty.
SURE = 3.1
DOUBTFUL = 0.9
# A peer is not policy, so a slight doubt about one is not worth anybody's time.
LIKELY = 2.2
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
        candidates = [worth_reading(ranking) for ranking in above]
        close_peers = [
            [c for c in ranking[:DEPTH_AMONG_PEERS] if c.similarity > SAME_SUBJECT]
            for ranking in beside
        ]
        with_broader = self._contradictions(rule, broader, candidates, DOUBTFUL)
        with_peers = self._contradictions(rule, peers, close_peers, LIKELY)
        return Assessment(
            judge="local",
            statements=len(policy),
            contradictions=(*with_broader, *with_peers),
            paraphrases=tuple(paraphrases(rule, peers, self.similarity, self.read)),
            nearest=_nearest(chain(*candidates, *close_peers)),
            caveats=_caveats(ranking[0] for ranking in above),
        )

    def _contradictions(
        self, rule: Rule, others: Sequence[Rule], candidates: list[list[Candidate]], least: float
    ) -> list[Contradiction]:
        """All that block, surest first, or else the gravest of the rest."""
        evidence = [item for of_window in candidates for item in weigh(of_window, self.read)]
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
