import pytest

from checks.change import Change
from checks.gate import run_gate
from tests.checks.gating import gate
from tests.harness.sample import CONFIG, FILES, PROJECT
from tests.harness.scripted_judge import ScriptedJudge
from tests.harness.sensing import RECORD, SENSORS, aidlc_manifest, manifest, stage
from tests.memory.files import edited, tree_of

STORIES = f"{RECORD}/inception/user-stories/stories.md"


class WholeFiles:
    """A patch without git, in which a changed file is new on every line."""

    def __init__(self, base, edit):
        self.paths, self._base = sorted(edit), base

    def load(self, paths):
        pass

    def origins(self, paths):
        return {path: path for path in paths if path in self._base}

    def added_lines(self, origin, path):
        return range(1, 10**6)


def sensed(base, edit):
    tree = tree_of(base)
    change = Change(tree, edited(tree, edit), WholeFiles(base, edit))
    return run_gate(change, ScriptedJudge(), consent={})


def results(base, edit):
    return {run.sensor.id: str(run.status) for run in sensed(base, edit).sensors}


def messages(base, edit):
    return [finding.message for finding in sensed(base, edit).findings]


@pytest.mark.parametrize(
    ("files", "matched"),
    [
        ("*.py", ["a.py", "src/b.py", "src/cli/c.py"]),
        ("./*.py", ["a.py"]),
        ("src/*.py", ["src/b.py"]),
        ("**/*.{ts,py}", ["a.py", "src/b.py", "src/cli/c.py", "src/d.ts"]),
        (["src/", "!src/cli/", "!*.ts"], ["src/b.py"]),
    ],
)
def test_globs(files, matched):
    edit = dict.fromkeys(["a.py", "src/b.py", "src/cli/c.py", "src/d.ts"], "print(1)\n")
    assert [f.path for f in sensed(manifest(files=files), edit).findings] == matched


def test_equal_lines_have_ids_of_their_own_that_survive_a_shift():
    def ids(text):
        return [finding.id for finding in sensed(manifest(), {"a.py": text}).findings]

    twice = "print(1)\nprint(1)\n"
    assert len(set(ids(twice))) == 2
    assert ids(f"import os\n{twice}") == ids(twice)


@pytest.mark.parametrize(
    ("line", "suggestion"),
    [
        ("\ufeff\r\nprint('値')\r\n", "log.info('値')"),
        ("\ufeffprint(1)\n", None),
        ("print(1)\rx = 2\r", None),
        ("print(1)  # \0\n", None),
        (b"print('caf\xe9')\n", None),
        ("print('" + "ghp_" + "a1B2" * 9 + "')\n", None),
        ("print('\u202e')\n", None),
    ],
)
def test_a_suggestion_never_damages_the_line_or_repeats_a_secret(line, suggestion):
    [finding] = sensed(manifest(), {"a.py": line}).findings
    assert finding.suggestion == suggestion


@pytest.mark.parametrize(("end", "is_offered"), [("\r\n", True), ("\r", False)])
def test_a_rewording_is_offered_only_where_git_counts_lines_as_markdown_does(end, is_offered):
    rule = "- Push typo fixes straight to main, or else reword this.\n"
    [finding] = gate({PROJECT: FILES[PROJECT].replace("\n\n", end * 2, 1) + rule}).blocking
    assert (finding.suggestion is not None) == is_offered


def test_a_pattern_anchored_to_the_line_finds_later_lines():
    base = manifest(forbid=r"\Aimport pdb\z", replacement=None)
    assert [f.line for f in sensed(base, {"a.py": "x = 1\nimport pdb\ny = 2\n"}).findings] == [2]


def test_the_line_break_that_ends_a_yaml_block_is_no_part_of_it():
    block = "files: '*.py'\nforbid: |\n  print\nreplacement: |\n  log\n"
    [finding] = sensed({f"{SENSORS}/block.yml": block}, {"a.py": "print(1)\n"}).findings
    assert finding.suggestion == "log(1)"


def test_require_reports_only_what_the_change_brought_about():
    base = manifest("licence", {"files": "*.py", "require": "^# SPDX"})
    base |= {"kept.py": "# SPDX\n", "lost.py": "# SPDX\n", "never.py": "x = 1\n"}
    edit = {"kept.py": "\n# SPDX\n", "lost.py": "\n", "never.py": "x = 2\n", "new.py": "x = 1\n"}
    assert [finding.path for finding in sensed(base, edit).findings] == ["lost.py", "new.py"]


def test_headings_ignore_case_and_fences_and_may_name_a_level():
    base = manifest("adr", {"files": "*.md", "headings": ["Context", "## Risks", "Decision"]})
    text = "### CONTEXT\n\n# Risks\n\n```\n## Decision\n```\n"
    assert messages(base, {"adr.md": text}) == [
        "The heading “## Risks” is missing.",
        "The heading “Decision” is missing.",
    ]


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ({"api/a.py": "2", "docs/api.md": "2"}, {"documented": "passed"}),
        ({"api/a.py": "2"}, {"documented": "failed"}),
        ({"api/a.py": None}, {"documented": "failed"}),
        ({"docs/api.md": "2"}, {}),
    ],
)
def test_paths_that_must_change_together(edit, expected):
    base = manifest("documented", {"files": "api/", "changes_with": "docs/api.md"})
    assert results(base | {"api/a.py": "1", "docs/api.md": "1"}, edit) == expected


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({"forbid": "(?<=a)b"}, "RE2"),
        ({"replacement": r"\2"}, "a group that forbid lacks"),
        ({"require": "x"}, "exactly one of"),
        ({"severity": "fatal"}, "'advisory' or 'blocking'"),
        ({"files": []}, "one or more globs"),
        ({"files": "!docs/"}, "match nothing"),
        ({"forbid": "\bTODO(.)"}, "single quotes"),
        ({"forbid": "(a)\nb"}, "one line at a time"),
        ({"files": "{1..9999}"}, "not a glob"),
        ({"mesage": "x"}, "Did you mean 'message'?"),
    ],
)
def test_a_faulty_manifest_blocks_its_pull_request(changes, problem):
    [fault] = [f for f in gate(manifest(**changes)).findings if f.code == "format"]
    assert fault.blocks
    assert problem in fault.message


def test_a_manifest_cannot_take_a_codes_name_and_is_warned_of_a_missing_rule():
    assert [f.blocks for f in gate(manifest("secret")).findings if f.code == "format"] == [True]
    lost = gate(manifest(rule="0123abcd"))
    assert [f.blocks for f in lost.findings if f.code == "format"] == [False]


def test_a_sensor_cannot_be_deleted_from_under_the_configuration():
    base = manifest() | {CONFIG: "levels:\n  no-print: notice\n"}
    report = gate({f"{SENSORS}/no-print.yml": None}, base)
    assert [(f.code, f.path) for f in report.findings if f.code != "protected"] == [
        ("format", CONFIG)
    ]


@pytest.mark.parametrize(
    ("severity", "verdict"), [("advisory", "PASSED"), ("blocking", "UNCHECKED")]
)
def test_a_broken_manifest_in_the_base_could_not_run(severity, verdict):
    base = manifest(forbid="(", severity=severity)
    report = sensed(base, {"a.py": "x = 1\n"})
    assert report.verdict.name == verdict
    assert "could not run" in report.findings[0].message
    assert [f.code for f in sensed(base, manifest()).findings] == ["protected"]


def test_aidlc_sensors_fire_only_in_the_stages_that_import_them():
    manifests = aidlc_manifest("required-sections") | aidlc_manifest("linter", "**/*.{ts,js}")
    edit = {STORIES: "## One\n", "web/app.ts": "let a\n"}
    assert results(manifests | stage("other"), edit) == {}
    assert results(manifests | stage("required-sections", "linter"), edit) == {
        "linter": "delegated",
        "required-sections": "failed",
    }


def test_an_aidlc_manifest_can_block():
    base = aidlc_manifest("required-sections", default_severity="blocking", fire_on="gate")
    assert sensed(base | stage("required-sections"), {STORIES: "## One\n"}).blocking


def test_without_a_harness_what_needs_no_stage_graph_runs_and_the_rest_says_so():
    edit = {STORIES: "## One\n## Two\n"}
    expected = {"required-sections": "passed", "upstream-coverage": "skipped"}
    assert results({f"{RECORD}/aidlc-state.md": "# State\n"}, edit) == expected


def test_a_repository_without_sensors_gets_none():
    shard = {"aidlc/spaces/default/intents/audit/rulekeeper-0.md": "# AI-DLC Audit Log\n"}
    assert results(shard, {"app.py": "print(1)\n", "src/intents/a.md": "x\n"}) == {}


def test_a_blocking_sensor_is_not_skipped_for_want_of_a_stage_graph():
    base = aidlc_manifest("upstream-coverage", default_severity="blocking")
    assert sensed(base, {STORIES: "## One\n## Two\n"}).verdict.name == "UNCHECKED"


def test_taking_an_import_from_a_stage_is_protected_and_adding_one_is_not():
    assert [f.code for f in gate(stage("a"), stage("a", "b")).blocking] == ["protected"]
    assert gate(stage("a", "b"), stage("a")).findings == []
