import sys

import pytest

from memory.errors import InputError
from tests.harness.sample import HARMLESS


@pytest.mark.parametrize("choice", ["", "local"])
def test_a_key_and_a_model_switch_nothing_on(new_judge, model, rule, org, choice):
    assessment = new_judge(RULEKEEPER_JUDGE=choice).assess(rule(HARMLESS), org, [])
    assert (assessment.judge, assessment.caveats, model.requests) == ("scripted", (), [])


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("RULEKEEPER_JUDGE", "oracle"),
        ("RULEKEEPER_JUDGE_MODEL", " "),
        ("RULEKEEPER_JUDGE_URL", "ftp://user:hunter2@127.0.0.1"),
        ("RULEKEEPER_JUDGE_TIMEOUT", "0"),
        ("RULEKEEPER_JUDGE_TIMEOUT", "nan"),
    ],
)
def test_a_bad_setting_is_named(new_judge, name, value):
    with pytest.raises(InputError, match=rf"{name}\b") as raised:
        new_judge(**{name: value})
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(("provider", "sdk"), [("openai", "openai"), ("bedrock", "boto3")])
def test_a_missing_extra_is_named(new_judge, monkeypatch, provider, sdk):
    monkeypatch.setitem(sys.modules, sdk, None)
    with pytest.raises(InputError, match=rf"rulekeeper\[{provider}\]"):
        new_judge()


def test_a_self_hosted_server_needs_no_key(new_judge, rule, org):
    assert new_judge(OPENAI_API_KEY="").assess(rule(HARMLESS), org, []).judge == "openai small-1"


@pytest.mark.parametrize("provider", ["anthropic"])
def test_a_missing_key_falls_back(new_judge, rule, org, tmp_path):
    judge = new_judge(ANTHROPIC_API_KEY="", HOME=str(tmp_path), XDG_CONFIG_HOME=str(tmp_path))
    assert "set ANTHROPIC_API_KEY" in judge.assess(rule(HARMLESS), org, []).caveats[0]


@pytest.mark.parametrize("provider", ["bedrock"])
def test_an_arn_is_used_whole_and_shown_without_its_account(new_judge, model, rule, org):
    arn = "arn:aws:bedrock:us-east-1:123456789012:inference-profile/us.small-1"
    assessment = new_judge(RULEKEEPER_JUDGE_MODEL=arn).assess(rule(HARMLESS), org, [])
    assert (assessment.judge, model.requests[0].model) == ("bedrock us.small-1", arn)
