import json
import re

import pytest

from bot.git.merge import compare
from bot.git.store import Store
from tests.harness.product import Clone
from tests.harness.sample import CONFIG, CONFLICTING, FILES, HARMLESS, ORG, POLICY, PROJECT, plus
from tests.harness.sensing import RECORD, SENSORS, STAGE, aidlc_manifest, manifest, stage

STORIES = f"{RECORD}/inception/user-stories/stories.md"
LEARN = ("learn", "Use the logger.", "--local", "--sensor", "no-print", "--files", "*.py")


def report(clone, *arguments, status=0):
    done = clone.run(*arguments, "--format", "json")
    assert done.returncode == status, done.stderr
    return json.loads(done.stdout)


def results(found):
    return {sensor["id"]: sensor["status"] for sensor in found["sensors"]}


def places(found):
    return [(f["code"], f["path"], f["line"]) for f in found["findings"]]


def test_sense_takes_everything_or_only_what_changed(clone):
    clone.commit(manifest() | {"old.py": "print(1)\n"})
    clone.write({"new.py": "x = 1\r\nprint(2)\r\n"})
    assert places(report(clone, "sense")) == [("no-print", "new.py", 2), ("no-print", "old.py", 1)]
    for command in ("sense", "check"):
        found = report(clone, command, "--base", "HEAD")
        assert places(found) == [("no-print", "new.py", 2)]
        assert found["findings"][0]["suggestion"] == "log.info(2)"


def test_a_file_that_only_changes_its_line_ends_has_no_new_lines(clone):
    clone.commit(manifest() | {"old.py": "print(1)\n"})
    clone.write({"old.py": "print(1)\r\n"})
    assert results(report(clone, "sense", "--base", "HEAD")) == {"no-print": "passed"}


def test_moved_files_are_not_sensed_again_but_copies_are(clone):
    wide, old = "print(1)\n".encode("utf-16"), "print(2)\n"
    base = {"wide.py": wide, "old.py": old, "marked.py": "\ufeffprint(3)\n"}
    clone.commit(manifest(severity="blocking") | base)
    clone.write(dict.fromkeys(base) | {"moved.py": wide, "a.py": old, "b.py": old})
    clone.write({"marked.py": "print(3)\n"})
    assert places(report(clone, "sense", "--base", "HEAD", status=1)) == [("no-print", "b.py", 1)]


def test_a_ruling_on_a_line_does_not_cover_a_later_copy_of_it(clone):
    clone.commit(manifest(severity="blocking"))
    clone.write({"app.py": "x = 1\nprint(1)\n"})
    [first] = report(clone, "sense", "--base", "HEAD", status=1)["findings"]
    clone.commit({})
    clone.write({"app.py": "print(1)\nx = 1\nprint(1)\n"})
    [second] = report(clone, "sense", "--base", "HEAD", status=1)["findings"]
    assert second["id"] != first["id"]


@pytest.mark.parametrize("path", ["app.py", PROJECT])
def test_in_a_conflict_only_the_heads_lines_count(clone, path):
    clone.commit(manifest(files=path, forbid="TODO|^[<=>]{7}", replacement=None) | {path: "- a\n"})
    clone.git("branch", "feature")
    clone.commit({path: "- a\n- b TODO\n- c\n"})
    clone.git("checkout", "--quiet", "feature")
    clone.write({path: "- a\n- d\n- e TODO\n"})
    assert places(report(clone, "sense", "--base", "main")) == [("no-print", path, 3)]


def test_a_lone_carriage_return_starts_no_line(clone):
    old = "a\rb\rc\n1\n2\n3\n"
    clone.commit(manifest() | {"app.py": old})
    clone.git("branch", "feature")
    clone.commit({"app.py": f"x\ry\n{old}"})
    clone.git("checkout", "--quiet", "feature")
    clone.write({"app.py": f"{old}print(1)\n"})
    assert places(report(clone, "sense", "--base", "main")) == [("no-print", "app.py", 5)]


@pytest.mark.parametrize(
    ("command", "result", "status"),
    [
        ("true", "passed", 0),
        ('echo "$1:2: Too long"; exit 1', "failed", 1),
        ("no-such-program", "could-not-run", 3),
        ("sleep 60", "could-not-run", 3),
    ],
)
def test_a_blocking_command_has_three_results(clone, command, result, status):
    limit = 0.2 if command.startswith("sleep") else 60
    script = {"files": "*.py", "command": command, "severity": "blocking", "timeout_seconds": limit}
    clone.commit(manifest("script", script))
    clone.write({"app.py": "a = 1\nb = 2\n"})
    assert results(report(clone, "sense", "--base", "HEAD", status=status)) == {"script": result}


def test_check_delegates_what_sense_runs(clone):
    clone.commit(manifest("lint", {"files": "*.py", "builtin": "linter"}))
    clone.write({"app.py": "import os\n", "ruff.toml": "lint.select = ['F']\n"})
    assert results(report(clone, "check", "--base", "HEAD")) == {"lint": "delegated"}
    assert places(report(clone, "sense", "--base", "HEAD")) == [("lint", "app.py", 1)]


def test_only_and_levels_take_a_sensors_id(clone):
    other = manifest("no-todo", forbid="TODO", replacement=None)
    clone.commit(manifest() | other | {CONFIG: "levels:\n  no-print: failure\n"})
    clone.write({"app.py": "print(1)  # TODO\n"})
    assert results(report(clone, "sense", "--only", "no-todo")) == {"no-todo": "failed"}
    done = clone.run("sense", "--format", "github")
    assert done.returncode == 1
    assert re.search(r"^::error file=app.py,line=1,.*::Use the logger\.$", done.stdout, re.M)
    typo = clone.run("sense", "--only", "no-prnt")
    assert typo.returncode == 2
    assert "Did you mean 'no-print'?" in typo.stderr


def test_audit_writes_rows_and_a_detail_file(clone):
    harness = aidlc_manifest("required-sections") | stage("required-sections")
    good = STORIES.replace("stories.md", "personas.md")
    clone.commit(harness | {STORIES: "## Only one\n", good: "## One\n## Two\n"})
    assert clone.run("sense", "--audit").returncode == 0
    [shard] = (clone.path / RECORD / "audit").iterdir()
    text = shard.read_text()
    events = re.findall(r"\*\*Event\*\*: SENSOR_(\w+)", text)
    assert events == ["FIRED", "PASSED", "FIRED", "FAILED"]
    failed = re.search(
        rf"\n## Sensor Failed\n\*\*Timestamp\*\*: \S+Z\n\*\*Event\*\*: SENSOR_FAILED\n"
        rf"\*\*Fire id\*\*: ([0-9a-f]{{8}})\n\*\*Sensor ID\*\*: required-sections\n"
        rf"\*\*Stage slug\*\*: user-stories\n\*\*Output path\*\*: {STORIES}\n"
        rf"\*\*Detail path\*\*: (\S+)\n\*\*Findings count\*\*: 1\n\n---\n$",
        text,
    )
    assert failed[2] == f"{RECORD}/.aidlc-sensors/user-stories/required-sections-{failed[1]}.md"
    assert "- line 1: " in clone.read(failed[2])


def test_a_learned_sensor_is_imported_by_its_stage_and_fires(clone):
    clone.commit(stage("linter"))
    assert clone.run(*LEARN, "--forbid", r"print\(", "--stage", "user-stories").returncode == 0
    assert clone.read(STAGE) == stage("linter", "no-print")[STAGE]
    [shard] = (clone.path / "aidlc/spaces/default/intents/audit").iterdir()
    assert shard.read_text().endswith(
        "**Event**: SENSOR_PROPOSED\n**Stage**: user-stories\n**Candidate-ID**: c1\n"
        "**Sensor ID**: no-print\n"
        "**Manifest path**: <project-dir>/.claude/sensors/aidlc-no-print.md\n"
        '**Matches**: *.py\n**Destinations**: ["user-stories"]\n**Source**: user_addition\n\n---\n'
    )
    clone.write({"app.py": "print(1)\n"})
    assert places(report(clone, "sense")) == [("no-print", "app.py", 1)]


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        (("--forbid", "print(", "--stage", "user-stories"), "not valid"),
        (("--forbid", "print", "--stage", "user-story"), "Did you mean 'user-stories'?"),
        ((), "--forbid"),
    ],
)
def test_a_sensor_is_learned_whole_or_not_at_all(clone, options, problem):
    clone.commit(stage("linter"))
    done = clone.run(*LEARN, *options)
    assert (done.returncode, clone.git("status", "--porcelain")) == (2, "")
    assert problem in done.stderr


def test_check_backtests_a_new_sensor_on_the_last_fifty_commits(clone):
    clone.commit({"too_old.py": "print(1)\n"})
    flagged = clone.commit({"app.py": "x = 1\nprint(2)\n"})
    for _ in range(49):
        clone.git("commit", "--quiet", "--allow-empty", "--message", "Nothing")
    clone.write(manifest())
    [backtest] = report(clone, "check", "--base", "HEAD", status=1)["backtests"]
    flags = [{"commit": flagged, "path": "app.py", "line": 2}]
    assert backtest == {"id": "no-print", "commits": 50, "flags": flags}


def test_a_backtest_stops_at_the_commit_that_would_take_too_much_reading(clone, monkeypatch):
    monkeypatch.setattr("bot.git.backtest.MAX_FILES", 2)
    clone.commit({"a.py": "print(1)\n", "b.py": "print(2)\n"})
    clone.commit({"c.py": "print(3)\n"})
    clone.write(manifest())
    [backtest] = report(clone, "check", "--base", "HEAD", status=1)["backtests"]
    assert (backtest["commits"], len(backtest["flags"])) == (1, 1)


def test_history_says_what_would_have_blocked(clone):
    bad = clone.commit(plus(PROJECT, CONFLICTING), "Allow quick fixes")
    clone.commit({"README.md": "No rule changes here.\n"})
    clone.commit(plus(PROJECT, CONFLICTING, HARMLESS) | plus(ORG, "Logging passwords"))
    assert report(clone, "check", "--history", "1")["findings"] == []
    [finding] = report(clone, "check", "--history", "2", status=1)["findings"]
    assert (finding["commit"], finding["related"][0]["quote"]) == (bad, POLICY)
    text = clone.run("check", "--history", "9").stdout
    assert f"{bad[:12]} Allow quick fixes" in text
    assert "1 of 2 commits that changed rules would have been blocked." in text


def test_sense_works_before_the_first_commit_and_says_when_it_has_no_sensor(tmp_path):
    clone = Clone(tmp_path / "clone", FILES)
    clone.git("checkout", "--quiet", "--orphan", "fresh")
    assert "No sensor" in clone.run("sense").stdout
    clone.write({f"{SENSORS}/broken.yml": "files: '*.py'\nforbids: x\n"})
    done = clone.run("sense")
    assert "could not run" in done.stdout
    assert f"{SENSORS}/broken.yml:2" in done.stdout
    assert "Did you mean 'forbid'?" in done.stdout


def test_a_submodule_has_no_lines_to_comment_on(clone):
    for digit in "12":
        clone.git("update-index", "--add", "--cacheinfo", f"160000,{digit * 40},vendor")
        clone.git("commit", "--quiet", "--message", "Move the submodule")
    with Store(clone.path) as store:
        merged = compare(store, "HEAD~", "HEAD")
        assert not merged.patch.shown_lines(None, "vendor")
        assert merged.line_in(merged.base, "vendor", 1) is None
