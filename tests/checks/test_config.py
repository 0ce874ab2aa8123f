import pytest

from checks.config import Config, read_config
from checks.report import Verdict
from memory.errors import FileError
from tests.checks.gating import found, gate
from tests.harness.product import ROOT
from tests.harness.sample import CONFIG, CONFLICTING, DOUBTFUL, HARMLESS, PROJECT, plus
from tests.memory.files import tree_of


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (None, {}),
        ("# Nothing yet\n", {}),
        ("---\n", {}),
        ("owners:\nlevels:\n", {}),
        ("\ufeffmode: observe\r\n", {"mode": "observe"}),
        ("owners: '@acme/platform'", {"owners": ["acme/platform"]}),
        ("owners: [no, 007]", {"owners": ["no", "007"]}),
        ("levels:\n  duplicate: off", {"levels": {"duplicate": "off"}}),
    ],
)
def test_valid(text, expected):
    assert read_config(tree_of({CONFIG: text})).model_dump() == Config().model_dump() | expected


def test_the_example_is_valid():
    text = (ROOT / "examples/rulekeeper.yml").read_text()
    assert read_config(tree_of({CONFIG: text})).owners == ["example/platform"]


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("mode: observe\nowner: a", 2, "Did you mean 'owners'?"),
        ("levels:\n  secret: off\n  conflicts: off", 3, "Did you mean 'conflict'?"),
        ("levels:\n  unchecked: off", 2, "no such code"),
        ("levels:\n  conflict: error", 2, "'failure', 'warning'"),
        ("\nmode: watch", 2, "'enforce' or 'observe'"),
        ("owners:\n  - a\n  - a@example.com", 3, "Name a GitHub user"),
        ("owners:\n  - @a", 2, "in quotes"),
        ("mode: observe\nmode: enforce", 2, "set twice"),
        ("levels:\n\tsecret: off", 2, "not valid YAML"),
        ("- mode", 1, "key: value"),
        ("a: &a [b]\nb: [*a, *a]", 1, "alias"),
        ("[" * 600, 1, "nested too deeply"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_error_names_the_line_and_the_remedy(text, line, message):
    with pytest.raises(FileError) as caught:
        read_config(tree_of({CONFIG: text}))
    assert caught.value.line == line
    assert message in caught.value.problem


@pytest.mark.parametrize(
    ("level", "rule", "expected"),
    [
        ("warning", CONFLICTING, ["warning conflict"]),
        ("off", CONFLICTING, []),
        ("failure", DOUBTFUL, ["warning conflict"]),
        ("notice", DOUBTFUL, ["notice conflict"]),
    ],
)
def test_levels(level, rule, expected):
    assert found(plus(PROJECT, rule), {CONFIG: f"levels: {{conflict: {level}}}"}) == expected


def test_a_warning_can_be_made_to_block():
    base = {CONFIG: "levels: {duplicate: failure}"}
    assert found(plus(PROJECT, HARMLESS, HARMLESS), base) == ["failure duplicate"]


def test_observe_mode_says_what_would_block():
    report = gate(plus(PROJECT, CONFLICTING), {CONFIG: "mode: observe"})
    assert (report.verdict, report.blocking) == (Verdict.WOULD_BLOCK, [])
    assert report.findings[0].message.startswith("Would block: ")


def test_a_change_cannot_loosen_what_judges_it():
    edit = plus(PROJECT, CONFLICTING) | {CONFIG: "mode: observe\nlevels: {conflict: off}"}
    assert found(edit) == ["failure protected", "failure conflict"]


def test_a_broken_configuration_stops_everything_but_its_repair():
    base = {CONFIG: "mood: observe"}
    assert found(plus(PROJECT, HARMLESS), base) == ["failure unchecked"]
    assert found({CONFIG: "mode: observe"}, base) == ["failure protected"]
    assert found({CONFIG: "mud: observe"}, base) == ["failure protected", "failure format"]
