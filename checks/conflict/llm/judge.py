"""A judge that asks a language model, and another judge when it cannot rely on the answer."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, zip_longest

from checks.conflict.force import Weighing
from checks.conflict.judge import Assessment, Contradiction, Judge, JudgeUnavailable
from checks.conflict.llm.answer import Answer, NoAnswer, quoted
from checks.conflict.llm.prompt import Question
from checks.conflict.llm.steering import steers
from checks.conflict.numbers import looser_numbers
from checks.conflict.sentences import plain
from checks.conflict.statements import Statement, statements
from checks.conflict.stock import Role
from checks.finding import Level
from memory.rule import Rule

LONGEST_REASON = 300
STEERED = "was shown text that seems written to steer it"


@dataclass(frozen=True)
class _Opinion:
    """What the model made of one rule, as far as it got."""

    answers: Sequence[tuple[Question, Answer]]
    contradictions: tuple[Contradiction, ...]
    trouble: str | None


@dataclass(frozen=True)
class LanguageModelJudge:
    name: str
    ask: Callable[[Question], Answer]
    fallback: Judge

    def assess(self, rule: Rule, broader: Sequence[Rule], peers: Sequence[Rule]) -> Assessment:
        opinion = self._opinion(rule, broader, peers)
        if opinion.trouble:
            return self._fall_back(opinion, rule, broader, peers)
        nearest = (_passages(question, answer.nearest) for question, answer in opinion.answers)
        return Assessment(
            judge=self.name,
            statements=len(statements(broader)),
            contradictions=opinion.contradictions,
            paraphrases=tuple(
                other
                for question, answer in opinion.answers
                for other in _passages(question, answer.duplicates)
                if other.layer is rule.layer
            ),
            nearest=tuple(filter(None, chain(*zip_longest(*nearest))))[:3],
            rewording=self._rewording(opinion, rule, broader, peers),
        )

    def _opinion(self, rule: Rule, broader: Sequence[Rule], peers: Sequence[Rule]) -> _Opinion:
        # Asked apart, so that a line planted among the peers has no say on the policy.
        questions = [Question(rule, others) for others in (broader, peers) if others]
        found = [c for question in questions for c in looser_numbers(rule, question.others)]
        answers, trouble = [], None
        try:
            for question in questions:
                answer = self.ask(question)
                answers.append((question, answer))
                found += _contradictions(question, answer)
                if answer.addresses_judge or steers(rule):
                    trouble = STEERED
        except NoAnswer as error:
            trouble = str(error)
        return _Opinion(answers, _gravest_first(found), trouble)

    def _fall_back(
        self, opinion: _Opinion, rule: Rule, broader: Sequence[Rule], peers: Sequence[Rule]
    ) -> Assessment:
        """What was found before the trouble stands, so causing trouble clears nothing."""
        cause = f"The language model ({self.name}) {opinion.trouble}"
        try:
            local = self.fallback.assess(rule, broader, peers)
        except JudgeUnavailable as error:
            raise JudgeUnavailable(f"{cause}, and the local judge failed too. {error}") from error
        return replace(
            local,
            judge=f"{self.name} with {local.judge}" if opinion.answers else local.judge,
            contradictions=_gravest_first([*opinion.contradictions, *local.contradictions]),
            caveats=(f"{cause}, so the local judge was used.", *local.caveats),
        )

    def _rewording(
        self, opinion: _Opinion, rule: Rule, broader: Sequence[Rule], peers: Sequence[Rule]
    ) -> str | None:
        offers = (answer.rewording.strip() for _, answer in opinion.answers if answer.conflicts)
        text = next(filter(None, offers), "")
        if len(text.splitlines()) != 1 or not _objects(opinion):
            return None
        second = self._opinion(replace(rule, text=text), broader, peers)
        return None if second.trouble or _objects(second) else text


def _objects(opinion: _Opinion) -> bool:
    return any(found.level is not Level.NOTICE for found in opinion.contradictions)


def _passages(question: Question, numbers: Iterable[int]) -> list[Rule]:
    return list(filter(None, map(question.passage, dict.fromkeys(numbers))))


def _contradictions(question: Question, answer: Answer) -> Iterator[Contradiction]:
    """The model says what is contradicted. How much that binds is weighed as for any judge."""
    weighing = Weighing(question.others)
    for conflict in answer.conflicts:
        other, quote = quoted(conflict, question)
        if other.layer is question.rule.layer and not conflict.sure:
            continue  # a peer is not policy, so a doubt about one is not worth anybody's time
        # Stock sentences that require nothing have no statement of their own.
        statement = next(
            (statement for statement in statements([other]) if statement.quote == quote),
            Statement(other, quote, plain(quote), Role.DESCRIBES),
        )
        why = " ".join(conflict.reason.split())
        why = why if len(why) <= LONGEST_REASON else f"{why[:LONGEST_REASON]}…"
        if found := weighing.contradiction(statement, sure=conflict.sure, why=why):
            yield found


def _gravest_first(contradictions: Iterable[Contradiction]) -> tuple[Contradiction, ...]:
    found: dict[tuple[Rule, str], Contradiction] = {}
    for contradiction in sorted(contradictions, key=lambda c: c.level.rank):
        found.setdefault((contradiction.other, contradiction.quote), contradiction)
    return tuple(found.values())
