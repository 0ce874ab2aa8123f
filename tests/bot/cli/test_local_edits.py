"""`learn --local`, `promote --local` and `allow`."""

import re
from pathlib import Path

import pytest

from memory.rule import content_hash
from tests.harness import sample
from tests.harness.sample import CONFLICTING, FILES, HARMLESS, POLICY, PROJECT, TEAM, plus


def id_in(result):
    return re.search(r"\[([0-9a-f]{8})\]", result.stdout)[1]


def test_a_lesson_is_written_once(clone):
    assert clone.run("learn", "--local", HARMLESS).returncode == 0
    again = clone.run("learn", "--local", HARMLESS.lower(), "-C", "aidlc")
    assert (again.returncode, again.stdout) == (0, f"This is already a rule, at {PROJECT}:15.\n")
    assert clone.read(PROJECT).startswith(f"{FILES[PROJECT]}- {HARMLESS} (learned ")
    [shard] = clone.path.glob("aidlc/spaces/default/intents/audit/*")
    assert shard.read_text().count("RULE_LEARNED") == 1


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([CONFLICTING], 1, POLICY),
        ([HARMLESS, "--scope", "org"], 2, "project or team"),
        ([sample.BREAKS_THE_JUDGE], 3, "could not be loaded"),
    ],
)
def test_a_refused_lesson_writes_nothing(clone, arguments, status, message):
    result = clone.run("learn", "--local", *arguments)
    assert result.returncode == status
    assert message in result.stdout + result.stderr
    assert clone.git("status", "--porcelain") == ""


def test_a_lesson_is_written_through_a_symlink(clone):
    clone.commit({"rules.md": FILES[PROJECT], PROJECT: Path("../../../../rules.md")})
    clone.run("learn", "--local", HARMLESS)
    assert (clone.path / PROJECT).is_symlink()
    assert HARMLESS in clone.read("rules.md")


def test_promote_moves_the_line(clone):
    clone.commit(plus(PROJECT, HARMLESS))
    assert clone.run("promote", "--local", content_hash(HARMLESS)[:8]).returncode == 0
    assert clone.read(PROJECT) == FILES[PROJECT]
    assert clone.read(TEAM) == plus(TEAM, HARMLESS)[TEAM]


def test_promote_does_not_widen_a_conflict(clone):
    clone.commit(plus(PROJECT, CONFLICTING))
    assert clone.run("promote", "--local", content_hash(CONFLICTING)).returncode == 1
    assert clone.git("status", "--porcelain") == ""


def test_check_honours_a_ruling_until_the_rule_changes(clone):
    clone.write(plus(PROJECT, CONFLICTING))
    finding = id_in(clone.run("check", "--base", "main"))
    assert clone.run("allow", finding, "--reason", "Typos only").returncode == 0
    allowed = clone.run("check", "--base", "main")
    assert allowed.returncode == 0
    assert f"Allowed by writer: conflict [{finding}] (Typos only)" in allowed.stdout
    clone.write(plus(PROJECT, CONFLICTING.replace("typo", "all")))
    assert clone.run("check", "--base", "main").returncode == 1


def test_a_refused_lesson_can_be_allowed(clone):
    clone.run("allow", id_in(clone.run("learn", "--local", CONFLICTING)), "--reason", "Typos only")
    assert clone.run("learn", "--local", CONFLICTING).returncode == 0
    assert CONFLICTING in clone.read(PROJECT)


def test_an_unknown_id_records_nothing(clone):
    result = clone.run("allow", "0123abcd", "--reason", "Fine")
    assert (result.returncode, clone.git("status", "--porcelain")) == (2, "")
    assert "No finding 0123abcd" in result.stderr
