"""Each provider, through its real SDK."""

import pytest

from bot.judge.llm import line
from checks.finding import Level
from tests.harness.sample import CONFLICTING, HARMLESS, POLICY
from tests.standin_llm import Raw, Stop, Trickle, answer, conflict

pytestmark = pytest.mark.parametrize("provider", ["openai", "anthropic", "bedrock"])


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(line, "sleep", lambda seconds: None)


def test_a_conflict_comes_back_with_its_sentence(new_judge, model, provider, rule, org):
    model.reply = lambda request: answer(conflict(2, POLICY))
    assessment = new_judge().assess(rule("誤字は main に直接 push する。"), org, [])

    (found,), (request,) = assessment.contradictions, model.requests
    assert (found.other, found.quote, found.level) == (org[1], POLICY, Level.FAILURE)
    assert (found.reason, assessment.caveats) == ("They differ.", ())
    assert (assessment.judge, assessment.statements) == (f"{provider} small-1", 4)
    assert (request.model, request.rule) == ("small-1", "誤字は main に直接 push する。")
    assert [" ".join(p["sentences"]) for p in request.passages] == [other.text for other in org]
    assert model.KEY in request.headers
    for shape in (request.schema, *request.schema["$defs"].values()):
        assert shape["additionalProperties"] is False
        assert shape["required"] == list(shape["properties"])


@pytest.mark.parametrize(
    ("reply", "cause", "requests"),
    [
        (Stop("cut"), "ran out of room", 2),
        (Stop("refused"), "declined to answer", 2),
        (Raw(400), "rejected the question (HTTP 400", 2),
        # After these, the second rule is not sent.
        (Raw(401), "did not accept the credentials", 1),
        (Raw(404), "was not found", 1),
        (Raw(503), "was unavailable (HTTP 503)", 3),
        (Raw(200, "<html>their own words</html>"), "could not be used", 1),
        (None, "could not be reached", 1),
    ],
)
def test_a_failure_falls_back_and_says_why(
    new_judge, model, rule, org, caplog, reply, cause, requests
):
    model.reply = lambda request: reply
    judge = new_judge()
    first, second = (judge.assess(rule(text), org, []) for text in (CONFLICTING, HARMLESS))

    assert (first.judge, [c.quote for c in first.contradictions]) == ("scripted", [POLICY])
    (caveat,) = first.caveats
    assert cause in caveat
    assert caveat.endswith("so the local judge was used.")
    assert "their own words" not in caveat + caplog.text
    assert (second.caveats, len(model.requests)) == (first.caveats, requests)


def test_a_busy_provider_is_asked_again(new_judge, model, provider, rule, org):
    replies = iter([Raw(429), answer()])
    model.reply = lambda request: next(replies)
    assert new_judge().assess(rule(HARMLESS), org, []).judge == f"{provider} small-1"


def test_the_time_out_covers_the_whole_answer_and_is_paid_once(new_judge, model, rule, org):
    model.reply = lambda request: Trickle()
    judge = new_judge(RULEKEEPER_JUDGE_TIMEOUT="0.2")
    for number in range(20):
        assert "did not answer in time" in judge.assess(rule(f"Rule {number}."), org, []).caveats[0]
    assert len(model.requests) <= 1
