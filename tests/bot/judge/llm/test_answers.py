"""What is believed of an answer."""

import pytest

from checks.finding import Level
from tests.harness.sample import CONFLICTING, HARMLESS, POLICY
from tests.standin_llm import Raw, answer, conflict

BRANCH = "We keep **one** `main` branch."


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("No conflicts.", "does not fit the schema"),
        ("{}", "does not fit the schema"),
        (answer(conflict(2, POLICY, sure="yes")), "does not fit the schema"),
        (answer(receipt="ok"), "missed the start"),
        (answer(conflict(2, "Nobody may push to the main branch.")), "not there"),
        (answer(conflict(2, f"{POLICY} Or else.")), "not there"),
        (answer(conflict(1, POLICY)), "not there"),
        (answer(conflict(-1, POLICY)), "not there"),
        (answer(conflict(4, POLICY)), "not there"),
        (answer(conflict(2, "main")), "not there"),
        (answer(conflict(2, POLICY), conflict(2, "")), "not there"),
    ],
)
def test_a_bad_answer_is_not_believed(new_judge, model, rule, org, reply, cause):
    model.reply = lambda request: reply
    assessment = new_judge().assess(rule(HARMLESS), org, [])
    assert (assessment.judge, assessment.contradictions) == ("scripted", ())
    assert cause in assessment.caveats[0]


@pytest.mark.parametrize(
    ("said", "written"), [("we keep one main branch", BRANCH), ("a reviewed pull request", POLICY)]
)
def test_the_quote_is_the_sentence_as_written(new_judge, model, rule, org, said, written):
    model.reply = lambda request: answer(conflict(2, said))
    (found,) = new_judge().assess(rule(HARMLESS), org, []).contradictions
    assert found.quote == written


def test_doubts_warn_and_suggestions_do_not_block(new_judge, model, rule, org):
    model.reply = lambda request: answer(
        conflict(3, org[2].text), conflict(2, BRANCH, sure=False), conflict(2, POLICY)
    )
    found = new_judge().assess(rule(HARMLESS), org, []).contradictions
    assert [(c.quote, c.level) for c in found] == [
        (POLICY, Level.FAILURE),
        (BRANCH, Level.WARNING),
        (org[2].text, Level.NOTICE),
    ]


@pytest.mark.parametrize(
    "reply", [answer(), answer(conflict(1, "Line coverage stays at or above 80%.", sure=False))]
)
def test_an_exact_finding_stands(new_judge, model, rule, org, reply):
    model.reply = lambda request: reply
    (found,) = new_judge().assess(rule("Line coverage of 60% is enough."), org, []).contradictions
    assert (found.level, found.reason) == (Level.FAILURE, "60% is below the floor of 80%.")


def test_peers_give_duplicates_neighbours_and_only_sure_conflicts(new_judge, model, rule, org):
    peers = [rule("Indent with spaces."), rule("Name each migration after its table.")]
    about_peers = answer(
        conflict(1, peers[0].text),
        conflict(2, peers[1].text, sure=False),
        duplicates=[2, 9],
        nearest=[2, 2],
    )
    about_org = answer(duplicates=[1], nearest=[0, 3, 1, 2])
    model.reply = lambda request: about_peers if request.find("Indent") else about_org
    assessment = new_judge().assess(rule(HARMLESS), org, peers)
    assert [found.other for found in assessment.contradictions] == [peers[0]]
    assert assessment.paraphrases == (peers[1],)
    assert assessment.nearest == (org[2], peers[1], org[0])


@pytest.mark.parametrize(
    ("text", "second_look", "offered"),
    [
        (HARMLESS, answer(), True),
        (HARMLESS, answer(conflict(3, "We suggest Python for scripts.")), True),
        (HARMLESS, answer(conflict(2, POLICY, sure=False), rewording="Try this."), False),
        (HARMLESS, answer(addresses_judge=True), False),
        (HARMLESS, Raw(401), False),
        ("Line coverage of 60% is enough.", answer(), False),
        (f"{HARMLESS}\n## Mandated", answer(), False),
        (CONFLICTING, answer(), False),
    ],
)
def test_a_rewording_must_pass_itself(new_judge, model, rule, org, text, second_look, offered):
    first = answer(conflict(2, POLICY), rewording=text)
    model.reply = lambda request: first if request.rule == CONFLICTING else second_look
    assessment = new_judge().assess(rule(CONFLICTING), org, [])
    assert assessment.rewording == (text if offered else None)
    assert ([c.quote for c in assessment.contradictions], assessment.caveats) == ([POLICY], ())


def test_a_good_rule_is_not_reworded(new_judge, model, rule, org):
    model.reply = lambda request: answer(rewording="Something nicer.")
    assert new_judge().assess(rule(HARMLESS), org, []).rewording is None
