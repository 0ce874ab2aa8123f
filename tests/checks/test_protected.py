import pytest

from checks.codeowners import read_codeowners
from tests.checks.gating import found, gate
from tests.harness.sample import CONFIG, FILES, HARMLESS, MEMORY, ORG, PROJECT, plus
from tests.harness.sensing import aidlc_manifest, manifest
from tests.memory.files import tree_of

PROTECTED = ["failure protected"]
OWNERS = ".github/CODEOWNERS"
LINES = "* @writer\n/aidlc/ @owner\n/.github/ @owner\n"


@pytest.mark.parametrize(("old", "new"), [(None, "# a\n"), ("# a\n", "# b\n"), ("# a\n", None)])
@pytest.mark.parametrize(
    "path",
    [
        ORG,
        f"{MEMORY}/phases/operation.md",
        CONFIG,
        ".github/rulekeeper/sensors/size.yml",
        ".claude/sensors/aidlc-linter.md",
    ],
)
def test_adding_changing_and_deleting_block(path, old, new):
    valid = (manifest("size") | aidlc_manifest("linter")).get(path, "")
    report = gate({path: new and valid + new}, {path: old and valid + old})
    assert [(f.code, f.path) for f in report.blocking] == [("protected", path)]


def test_a_new_space_blocks_even_without_an_org_file():
    assert found({PROJECT.replace("default", "labs"): "- Tag.\n"}) == PROTECTED


def test_line_ends_alone_need_no_owner():
    assert found({ORG: FILES[ORG].replace("\n", "\r\n")}) == []


def test_approval_lasts_while_the_protected_diff_is_unchanged():
    edit = plus(ORG, "Sharing accounts")
    accepted = gate(edit).blocking
    assert found(edit | plus(PROJECT, HARMLESS), accepted=accepted) == []
    assert found(plus(ORG, "Sharing desks"), accepted=accepted) == PROTECTED


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ({OWNERS: LINES + "/src/ @triager\n# A comment\n"}, []),
        ({OWNERS: LINES + "project.md @triager\n"}, []),
        ({"CODEOWNERS": "* @triager\n"}, []),
        ({OWNERS: LINES + "*.md @triager\n"}, PROTECTED),
        ({OWNERS: LINES + "org.md\n"}, PROTECTED),
        ({OWNERS: LINES + "rulekeeper.yml @triager\n"}, PROTECTED),
        ({OWNERS: LINES + "CODEOWNERS @triager\n"}, PROTECTED),
        ({OWNERS: None}, PROTECTED),
    ],
)
def test_only_the_codeowners_lines_for_protected_files_are_protected(edit, expected):
    assert found(edit, {OWNERS: LINES}) == expected


@pytest.mark.parametrize(
    ("text", "owners"),
    [
        ("\ufeff* @A @acme/b # why\r\n", ("@a", "@acme/b")),
        ("org.md @a\n* @b\n", ("@b",)),
        ("/aidlc/* @a\n", ()),
        ("**/memory @a\n", ("@a",)),
        ("* @a\n!org.md @b\n[o]rg.md @b\norg.md b\nOrg.md @b\n", ("@a",)),
    ],
)
def test_codeowners_is_read_as_github_reads_it(text, owners):
    assert read_codeowners(tree_of({OWNERS: text})).owners_of(ORG) == owners
