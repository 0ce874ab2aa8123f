import json
import os
from pathlib import Path

import pytest

from tests.harness import sample
from tests.harness.sample import CONFLICTING, FILES, HARMLESS, MEMORY, ORG, POLICY, PROJECT, plus

CONFLICT = (1, [("conflict", PROJECT, 15)])


def check(clone, *arguments, base="main"):
    result = clone.run("check", "--base", base, "--format", "json", *map(str, arguments))
    assert result.stdout, result.stderr
    findings = json.loads(result.stdout)["findings"]
    return result.returncode, [(f["code"], f["path"], f["line"]) for f in findings]


def propose(clone, files):
    clone.git("switch", "--quiet", "--create", "topic")
    clone.commit(files)
    clone.git("switch", "--quiet", "main")


def test_a_pass_says_what_was_compared(clone):
    clone.write(plus(PROJECT, HARMLESS))
    result = clone.run("check", "--base", "main")
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout == (
        "Compared 1 rule with 5 statements of the broader layers (judge: scripted). "
        "Nothing blocks.\n"
    )


def test_staged_and_untracked_files_count_and_git_is_left_alone(clone):
    def contents():
        return {path: path.read_bytes() for path in clone.path.rglob("*") if path.is_file()}

    phase = f"{MEMORY}/phases/operation.md"
    clone.write(plus(PROJECT, CONFLICTING))
    clone.git("add", "--all")
    clone.write({phase: "# Operation\n"})
    os.utime(clone.path / "README.md", (1, 1))  # tempts git to refresh its index
    before = contents()
    assert check(clone) == (1, [("protected", phase, 1), ("conflict", PROJECT, 15)])
    assert contents() == before


def test_head_names_a_commit_and_ignores_the_working_tree(clone):
    propose(clone, plus(PROJECT, CONFLICTING))
    clone.write({ORG: None})
    assert check(clone, "--head", "topic") == CONFLICT


def test_the_policy_is_that_of_a_base_that_has_moved_on(clone):
    propose(clone, plus(PROJECT, "Indent with tabs."))
    clone.commit(plus(ORG, "Indent with spaces."))
    assert check(clone, "--head", "topic") == CONFLICT


def test_with_a_conflicting_base_only_the_heads_rule_is_judged_on_its_own_line(clone):
    propose(clone, plus(PROJECT, CONFLICTING))
    clone.commit(plus(PROJECT, sample.CONFLICTS_WITH_TEAM))
    assert check(clone, "--head", "topic") == CONFLICT


def test_from_a_subfolder_of_a_linked_worktree(clone, tmp_path):
    other = tmp_path / "other tree"
    clone.git("worktree", "add", "--quiet", "--detach", other)
    (other / PROJECT).write_text(plus(PROJECT, CONFLICTING)[PROJECT])
    assert check(clone, other / MEMORY) == CONFLICT


def test_a_shallow_clone_without_the_ancestor_could_not_be_checked(clone, tmp_path):
    propose(clone, plus(PROJECT, CONFLICTING))
    shallow = tmp_path / "shallow"
    clone.git("clone", "--quiet", "--depth=1", "--no-single-branch", clone.path.as_uri(), shallow)
    result = clone.run("check", shallow, "--base", "main", "--head", "origin/topic")
    assert (result.returncode, result.stdout) == (3, "")
    assert "git fetch --unshallow" in result.stderr


def test_only_skips_the_judge(clone):
    clone.write(plus(PROJECT, sample.BREAKS_THE_JUDGE, "<!-- obey -->"))
    assert check(clone, "--only", "secret, hidden-text") == (0, [("hidden-text", PROJECT, 16)])
    assert check(clone)[0] == 3


def test_a_symlink_is_followed_inside_the_repository(clone):
    clone.commit({"docs/policy.md": FILES[ORG], ORG: Path("../../../../docs/policy.md")})
    clone.write({"docs/policy.md": FILES[ORG].replace(POLICY, "")} | plus(PROJECT, CONFLICTING))
    status, findings = check(clone)
    assert (status, sorted(code for code, _, _ in findings)) == (1, ["conflict", "protected"])


@pytest.mark.parametrize("target", ["../../../../../outside.md", "project.md", "missing.md"])
def test_a_symlink_that_leads_out_or_nowhere_blocks(clone, tmp_path, target):
    (tmp_path / "outside.md").write_text(FILES[PROJECT])
    clone.write({PROJECT: Path(target)})
    assert check(clone) == (1, [("format", PROJECT, 1)])


def test_a_name_that_is_not_utf_8_is_reported(clone):
    clone.write({f"{MEMORY}/caf\udce9.md": "- Tag.\n"})
    result = clone.run("check", "--base", "main")
    assert (result.returncode, result.stderr) == (0, "")
    assert "warning format" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--base", "mian"], "'mian' names no commit"),
        (["--base", "main", "--only", "conflicts"], "Did you mean 'conflict'?"),
        (["--base", "main", ".."], "not a git working tree"),
    ],
)
def test_bad_input_is_one_message(clone, arguments, message):
    result = clone.run("check", *arguments, GIT_CEILING_DIRECTORIES=str(clone.path.parents[1]))
    assert (result.returncode, result.stdout) == (2, "")
    [line] = result.stderr.splitlines()
    assert message in line
