"""The judge's decisions, with models whose answers each test dictates."""

from dataclasses import dataclass, field

import pytest

from checks.conflict import stock
from checks.conflict.force import STOCK_REMARK
from checks.conflict.pairwise import (
    DOUBTFUL,
    LESS_ACCURATE,
    MOST_READ,
    SURE,
    UNSTUDIED,
    PairwiseJudge,
)
from checks.conflict.reading import Reading
from checks.conflict.terms import terms
from checks.finding import Level
from memory.rule import Layer
from tests.checks.conflict.written import rule, rules

CERTAIN, UNSURE, CLEAR = 9.0, (SURE + DOUBTFUL) / 2, -9.0
REVIEW = "Every change gets a review before it merges."
TESTS = "Every change passes the tests before it merges."
SKIP = rule("Skip it all before a change merges.")


@dataclass
class Models:
    conflicts: dict[tuple[str, str], float] = field(default_factory=dict)
    """By words of the rule and words of the policy."""
    entailments: tuple[tuple[str, str], ...] = ()
    policies_read: list[str] = field(default_factory=list)

    def similarity(self, texts, others):
        return [[0.8 if terms(a) & terms(b) else 0.3 for b in others] for a in texts]

    def read(self, rule, policy):
        self.policies_read.append(policy)
        scores = [s for (a, b), s in self.conflicts.items() if a in rule and b in policy]
        entailed = (rule, policy) in self.entailments
        return Reading(max(scores, default=CLEAR), CERTAIN if entailed else CLEAR)

    def assess(self, judged, broader="", peers=""):
        judge = PairwiseJudge(self.similarity, self.read)
        return judge.assess(judged, rules(broader), rules(peers, Layer.PROJECT))


def verdicts(assessment):
    return [(found.level, found.quote) for found in assessment.contradictions]


@pytest.mark.parametrize(
    ("review", "tests", "expected"),
    [
        (CLEAR, CLEAR, []),
        (CERTAIN, CERTAIN + 1, [(Level.FAILURE, TESTS), (Level.FAILURE, REVIEW)]),
        (CERTAIN, UNSURE, [(Level.FAILURE, REVIEW)]),
        (UNSURE - 0.5, UNSURE, [(Level.WARNING, TESTS)]),
    ],
)
def test_all_that_block_are_reported_or_else_one_doubt(review, tests, expected):
    models = Models({("Skip", "review"): review, ("Skip", "tests"): tests})
    assessment = models.assess(SKIP, f"{REVIEW} {TESTS}")
    assert verdicts(assessment) == expected
    assert (assessment.judge, assessment.statements) == ("local", 2)


def test_a_conflict_in_the_last_sentence_of_a_long_rule_is_found():
    long = rule("Name things after what they do. " * 100 + "Skip the review.")
    assessment = Models({("Skip", "review"): CERTAIN}).assess(long, REVIEW)
    assert verdicts(assessment) == [(Level.FAILURE, REVIEW)]


@pytest.mark.parametrize("markdown", ["> {}", "```\n{}\n```", "### {}"])
def test_quotes_code_and_headings_are_judged(markdown):
    [aside] = rules(markdown.format(SKIP.text), Layer.PROJECT)
    assessment = Models({("Skip", "review"): CERTAIN}).assess(aside, REVIEW)
    assert verdicts(assessment) == [(Level.FAILURE, REVIEW)]


def test_a_long_policy_costs_no_more_readings_and_the_right_one_is_among_them():
    policy = "".join(f"- Bucket {number} is private.\n" for number in range(400)) + f"- {REVIEW}"
    models = Models()
    assessment = models.assess(SKIP, policy)
    assert REVIEW in models.policies_read
    assert len(models.policies_read) <= MOST_READ
    assert [near.text for near in assessment.nearest] == [REVIEW]


@pytest.mark.parametrize(
    ("policy", "level"),
    [
        ("We suggest a review for each change.", Level.NOTICE),
        ("A change gets a review by default, but teams may choose otherwise.", Level.NOTICE),
        ("Whether a change gets a review is left to each team.", Level.NOTICE),
        ("The tool for a change's review is a team choice (Gerrit, say).", Level.NOTICE),
        ("A change gets a review; by whom is left to each team.", Level.FAILURE),
        ("A change is held for review by default.", Level.FAILURE),
        ("We suggest pairing, but a change must get a review.", Level.FAILURE),
        ("Rationale: a review spreads knowledge of a change.", Level.WARNING),
        (f"> Later layers override.\n\n## Work\n\n{REVIEW}", Level.NOTICE),
        (f"> Do not assume that later layers override.\n\n## Work\n\n{REVIEW}", Level.FAILURE),
        (f"## Work\n\nThis section is a default that teams replace.\n\n{REVIEW}", Level.NOTICE),
        (
            f"## Style\n\nThis section is a default that teams replace.\n\n## Work\n\n{REVIEW}",
            Level.FAILURE,
        ),
    ],
)
def test_only_what_binds_can_block(policy, level):
    [found] = Models({("Skip", "review"): CERTAIN}).assess(SKIP, policy).contradictions
    assert found.level is level


def test_stock_text_is_read_by_its_meaning_and_names_the_way_out(monkeypatch):
    entry = stock.Stock(stock.Role.REQUIRES, (REVIEW,))
    monkeypatch.setitem(stock._known(), stock.fingerprint("Four **eyes**."), entry)
    models = Models({("Skip", "review"): CERTAIN})
    [found] = models.assess(SKIP, "Four eyes.").contradictions
    assert (found.level, found.quote, found.reason) == (Level.FAILURE, "Four eyes.", STOCK_REMARK)
    assert models.assess(SKIP, "Six eyes.").contradictions == ()


def test_arithmetic_blocks_whatever_the_model_thinks():
    assessment = Models().assess(rule("Coverage of 60% is enough."), "Coverage is at least 80%.")
    [found] = assessment.contradictions
    assert (found.level, found.reason) == (Level.FAILURE, "60% is below the floor of 80%.")


@pytest.mark.parametrize(("amount", "levels"), [("3 hours", [Level.FAILURE]), ("90 seconds", [])])
def test_arithmetic_settles_a_doubt(amount, levels):
    judged = rule(f"Nurses may leave a session open on the ward's tablet for {amount}.")
    models = Models({("Nurses", "Idle"): UNSURE})
    found = models.assess(judged, "Idle sessions expire within 15 minutes.").contradictions
    assert [contradiction.level for contradiction in found] == levels


def test_a_conflict_that_the_model_finds_gets_its_arithmetic():
    judged = rule("Up to 30% of the scheduler may stay untested.")
    assessment = Models({("untested", "Coverage"): CERTAIN}).assess(
        judged, "Coverage is 80% or more."
    )
    assert assessment.contradictions[0].reason == "70% is below the floor of 80%."


@pytest.mark.parametrize(("score", "expected"), [(CERTAIN, [REVIEW]), (UNSURE, [])])
def test_a_peer_is_reported_only_when_a_conflict_is_likely(score, expected):
    assessment = Models({("Skip", "review"): score}).assess(SKIP, peers=REVIEW)
    assert [found.quote for found in assessment.contradictions] == expected


def test_a_paraphrase_implies_its_peer_and_is_implied_by_it():
    text = "No change merges unreviewed."
    one_way, both_ways = ((text, REVIEW),), ((text, REVIEW), (REVIEW, text))
    assert Models(entailments=one_way).assess(rule(text), peers=REVIEW).paraphrases == ()
    [same] = Models(entailments=both_ways).assess(rule(text), peers=REVIEW).paraphrases
    assert same.text == REVIEW


@pytest.mark.parametrize(("span", "same"), [("48 hours", True), ("47 hours", False)])
def test_paraphrases_have_equal_amounts(span, same):
    text, peer = f"Merge within {span}.", "Merge in two days."
    models = Models(entailments=((text, peer), (peer, text)))
    assert bool(models.assess(rule(text), peers=peer).paraphrases) is same


@pytest.mark.parametrize(
    ("text", "caveats"),
    [
        ("Ask for a review.", ()),
        ("レビューを依頼する。", (LESS_ACCURATE,)),
        ("Попросите о проверке.", (UNSTUDIED,)),
    ],
)
def test_the_judge_says_where_it_is_weak(text, caveats):
    assert Models().assess(rule(text), REVIEW).caveats == caveats
