import json

import pytest

from bot.cli.formats import FORMATS
from tests.checks.gating import gate
from tests.harness.sample import CONFLICTING, ORG, POLICY, PROJECT, plus

MESSAGE = "This rule contradicts org.md."


@pytest.fixture
def report():
    return gate(plus(PROJECT, CONFLICTING))


def test_text(report):
    assert FORMATS["text"](report).splitlines()[:4] == [
        f"{PROJECT}:15: failure conflict [{report.findings[0].id}]",
        f"  {MESSAGE}",
        f"  The rule: {CONFLICTING}",
        f"  {ORG}:8 says: {POLICY}",
    ]


def test_json(report):
    output = json.loads(FORMATS["json"](report))
    assert output["findings"] == [
        {
            "id": report.findings[0].id,
            "code": "conflict",
            "level": "failure",
            "path": PROJECT,
            "line": 15,
            "message": MESSAGE,
            "related": [{"path": ORG, "line": 8, "quote": POLICY}],
        }
    ]
    assert output["compared"].items() >= {"rules": 1, "statements": 5, "judge": "scripted"}.items()


def test_github(report):
    assert FORMATS["github"](report).splitlines()[0] == (
        f"::error file={PROJECT},line=15,title=conflict {report.findings[0].id}"
        f"::{MESSAGE}%0A{ORG}:8 says: {POLICY}"
    )


@pytest.mark.parametrize("name", ["github", "text"])
def test_a_file_name_cannot_start_a_workflow_command(name):
    output = FORMATS[name](gate({"aidlc/active-memory/a\n::error::b.md": "- Tag.\n"}))
    assert "b.md" in output
    assert "\n::error" not in output


def test_sarif(report):
    [run] = json.loads(FORMATS["sarif"](report))["runs"]
    [result] = run["results"]
    assert (result["ruleId"], result["level"]) == ("conflict", "error")
    assert [place["physicalLocation"] for place in result["locations"]] == [
        {"artifactLocation": {"uri": PROJECT}, "region": {"startLine": 15}}
    ]
    assert POLICY in result["message"]["text"]
