"""`rulekeeper check` with a language model, on a host that has no local models."""

import json

import pytest

from tests.harness.product import REAL
from tests.harness.sample import CONFLICTING, HARMLESS, ORG, POLICY, PROJECT, plus
from tests.standin_llm import Raw, answer, conflict

pytestmark = pytest.mark.slow


@pytest.fixture
def check(clone, model, tmp_path):
    def check(*rules):
        clone.write(plus(PROJECT, *rules))
        bare = {"RULEKEEPER_HOME": str(tmp_path / "bare"), "RULEKEEPER_MODELS": str(tmp_path)}
        arguments = ("check", "--base", "main", "--format", "json")
        return clone.run(*arguments, command=REAL, **model.variables, **bare)

    return check


def test_it_blocks_hides_credentials_and_asks_only_once(check, model):
    def reply(request):
        found = request.find(POLICY) if request.rule == CONFLICTING else []
        return answer(*(conflict(passage, POLICY) for passage in found))

    model.reply = reply
    token = "ghp_" + "a1B2" * 9
    first = check(CONFLICTING, f"Deploy with {token}.")
    report = json.loads(first.stdout)
    (found,) = (finding for finding in report["findings"] if finding["code"] == "conflict")
    assert (first.returncode, found["level"]) == (1, "failure")
    assert found["related"] == [{"path": ORG, "line": 8, "quote": POLICY}]
    assert (report["compared"]["judge"], report["compared"]["notes"]) == ("openai small-1", [])
    sent = "".join(request.text for request in model.requests)
    assert "Deploy with" in sent
    assert token not in sent

    model.requests.clear()
    assert check(CONFLICTING, f"Deploy with {token}.").stdout == first.stdout
    assert model.requests == []


@pytest.mark.parametrize("provider", ["bedrock"])
def test_it_does_not_pass_when_neither_judge_can_answer(check, model):
    model.reply = lambda request: Raw(403)
    result = check(HARMLESS)
    assert result.returncode == 3
    assert "(HTTP 403), and the local judge failed too." in result.stderr
