import pytest

from checks.doctor.baseline import BASELINE_PATH, accepted, write_baseline
from tests.checks.doctor.visiting import found, tree_of, visit
from tests.harness import sample
from tests.harness.sample import CONFIG, CONFLICTING, MEMORY, ORG, PROJECT, TEAM, plus

# As the first release wrote it. Later ones must open it, and find the same fingerprints.
FIRST_BASELINE = """\
# Findings that `rulekeeper doctor` does not show. Delete a line to see its finding again.
# Written by `rulekeeper doctor --write-baseline`. It has no effect on pull requests.
findings:
  conflict:
    48b9bd92470cda7092bae30105e639e915448c678aaf0cfdb3cf8f53ead0dcc9: \
aidlc/spaces/default/memory/project.md
  placeholder:
    1bbdb42a4b36b28bc89d6cf105c8c9a3c34c57c5c41a94dfeb71a38d3c6f24c2: \
aidlc/spaces/default/memory/project.md
"""
UNWELL = plus(PROJECT, CONFLICTING, "None. (affirmed 2026-03-01)")


def baseline_of(files, **options):
    examination = visit(files, **options)
    findings = [each.finding for each in examination.diagnoses]
    return write_baseline(tree_of(files), findings, examination.examined)


def test_the_first_baseline_hides_its_findings_wherever_they_move():
    files = plus(PROJECT, "None. (affirmed 2026-03-01)", sample.DOUBTFUL, CONFLICTING)
    examination = visit(files, baseline=accepted(tree_of({BASELINE_PATH: FIRST_BASELINE})))
    assert [each.quote for each in examination.diagnoses] == [sample.DOUBTFUL]
    assert examination.baselined == 2


def test_a_baseline_is_written_as_before():
    assert baseline_of(UNWELL) == {BASELINE_PATH: FIRST_BASELINE.encode()}


def test_rewriting_drops_what_was_fixed_and_keeps_what_was_not_examined():
    edit = baseline_of({BASELINE_PATH: FIRST_BASELINE}, only=["placeholder"])
    assert accepted(tree_of(edit)) == {visit(UNWELL).diagnoses[0].finding.fingerprint}


@pytest.mark.parametrize(
    ("text", "is_stale"),
    [
        ("Routes live in `src/old`.", True),
        ("Routes live in ./src/old/.", True),
        ("Lint `src/old/**/*.py` first.", True),
        ("See [the routes](src/old).", True),
        ("ルートはsrc/oldに置く。", True),
        ("Keep the `Makefile` short.", True),
        ("Routes will live in `src/new`.", False),
        ("Routes live in `src/older`.", False),
        ("See https://example.com/?at=src/old for routes.", False),
        ("Run `test` first.", False),
        ("Update README.md too.", False),
    ],
)
def test_a_path_is_stale_only_if_it_was_there_and_is_gone(text, is_stale):
    gone = {"src/old", "Makefile", "test", "README.md"}
    assert found(plus(PROJECT, text), gone=gone) == [("stale-path", text)] * is_stale


def test_a_file_over_its_budget_points_at_its_largest_section():
    sizes = {size.slot.path: size for size in visit(only=["audit"]).sizes}
    assert list(sizes) == [ORG, TEAM, PROJECT]
    tokens = sizes[ORG].tokens
    assert found({CONFIG: f"budget:\n  org: {tokens}\n"}) == []
    [diagnosis] = visit({CONFIG: f"budget:\n  org: {tokens - 1}\n"}).diagnoses
    assert (diagnosis.finding.code, diagnosis.section) == ("budget", "Way of Working")


@pytest.mark.parametrize(
    "path", [".claude/rules/aidlc-team.md", "aidlc/active-memory/team.md", f"{MEMORY}/more.md"]
)
def test_a_file_that_nothing_loads_matters_once_it_holds_a_rule_of_its_own(path):
    assert found({path: sample.FILES[TEAM]}) == []
    assert found({path: plus(TEAM, sample.HARMLESS)[TEAM]}) == [("format", sample.HARMLESS)]


def test_invisible_characters_are_named():
    assert found(plus(PROJECT, "Be br\u200bief.")) == [("hidden-text", "Be br<U+200B>ief.")]


def test_part_of_a_credential_is_not_quoted():
    files = {TEAM: "<!-- password:\nhunter2hunter9 -->\n"}
    assert found(files) == [("secret", "[redacted]")]


@pytest.mark.parametrize(("path", "content"), [(TEAM, b"\xff"), (CONFIG, "mode: lax\n")])
def test_an_unusable_file_is_reported_and_the_rest_examined(path, content):
    files = plus(PROJECT, CONFLICTING) | {path: content}
    assert {code for code, _ in found(files)} == {"format", "conflict"}
    assert path in visit(files, only=["conflict"]).notes[0]
