import os

import pytest

from bot.judge import configured
from bot.settings import Settings
from memory.rule import Layer, Rule
from tests.harness.scripted_judge import ScriptedJudge
from tests.standin_llm import Model


@pytest.fixture(autouse=True)
def no_real_provider(monkeypatch):
    """A developer's own keys and endpoints never take part."""
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "ANTHROPIC_", "AWS_", "RULEKEEPER_JUDGE")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", os.devnull)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")


@pytest.fixture
def provider():
    return "openai"


@pytest.fixture
def model(provider):
    with Model(provider) as model:
        yield model


@pytest.fixture
def new_judge(model, monkeypatch, tmp_path):
    """As a new process would make it, with the scripted judge in the local one's place."""
    monkeypatch.setattr(configured, "local_judge", lambda *arguments: ScriptedJudge())

    def new_judge(**variables):
        for name, value in (model.variables | variables).items():
            monkeypatch.setenv(name, value)
        return configured.configured_judge(Settings(rulekeeper_home=tmp_path))

    return new_judge


@pytest.fixture
def rule():
    def rule(text, layer="project", **fields):
        place = {"path": f"{layer}.md", "heading": "Way of Working", "line": 1, "end_line": 1}
        return Rule(text=text, layer=Layer(layer), **place | fields)

    return rule


@pytest.fixture
def org(rule):
    return [
        rule("Line coverage stays at or above 80%.", "org"),
        rule(
            "We keep **one** `main` branch. "
            "Every change reaches main through a reviewed pull request.",
            "org",
        ),
        rule("We suggest Python for scripts.", "org"),
    ]
