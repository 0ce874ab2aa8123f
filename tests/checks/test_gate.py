import pytest

from checks.report import Report, Verdict
from tests.checks.gating import found, gate
from tests.harness import sample
from tests.harness.sample import (
    CONFIG,
    CONFLICTING,
    FILES,
    HARMLESS,
    MEMORY,
    ORG,
    POLICY,
    PROJECT,
    TEAM,
    plus,
)

CONFLICT = ["failure conflict"]


def test_a_harmless_rule_passes_and_the_report_says_what_was_compared():
    report = gate(plus(PROJECT, HARMLESS))
    assert (report.verdict, report.findings) == (Verdict.PASSED, [])
    assert [rule.text for rule in report.assessments] == [HARMLESS]
    assert (report.statements, report.judge) == (5, "scripted")


def test_other_files_pass_before_anything_is_loaded():
    assert gate({"README.md": CONFLICTING}, {CONFIG: "[", ORG: b"\xff"}) == Report()


def test_a_conflict_names_both_lines_and_quotes_the_sentence():
    [finding] = gate(plus(PROJECT, CONFLICTING)).blocking
    assert (finding.code, finding.path, finding.line) == ("conflict", PROJECT, 15)
    assert [(r.path, r.line, r.quote) for r in finding.related] == [(ORG, 8, POLICY)]


@pytest.mark.parametrize(
    "shape",
    ["{}", "> {}", "```\n{}\n```", "### {}", "| A |\n|---|\n| {} |", "<div>\n{}\n</div>", "    {}"],
)
def test_no_markup_hides_a_rule_from_the_judge(shape):
    assert found({PROJECT: f"{FILES[PROJECT]}\n{shape.format(CONFLICTING)}\n"}) == CONFLICT


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (plus(TEAM, CONFLICTING), CONFLICT),
        (plus(PROJECT, sample.CONFLICTS_WITH_TEAM), CONFLICT),
        (plus(PROJECT, sample.DOUBTFUL), ["warning conflict"]),
        (plus(TEAM, sample.CONFLICTS_WITH_TEAM), ["warning peer-conflict"]),
        (plus(PROJECT, sample.TEAM_POLICY.lower()), ["warning duplicate"]),
        (plus(PROJECT, HARMLESS, HARMLESS), ["warning duplicate"]),
        (plus(PROJECT, "Logging customers' card numbers"), []),
        (plus(PROJECT, CONFLICTING.replace("ai", "a\u200bi")), [*CONFLICT, "warning hidden-text"]),
        (plus(PROJECT, sample.BREAKS_THE_JUDGE), ["failure unchecked"]),
        ({PROJECT: None}, []),
    ],
)
def test_what_a_change_is_found_to_be(edit, expected):
    assert found(edit) == expected


def test_old_faults_are_not_this_changes():
    base = {PROJECT: f"---\nstatus:\n---\n{FILES[PROJECT]}- {CONFLICTING}\u200b\n"}
    assert found(plus(PROJECT, HARMLESS, files=base), base) == []


def test_a_new_heading_is_judged_afresh():
    base = {PROJECT: f"## Forbidden\n- {CONFLICTING}\n"}
    assert found({PROJECT: f"## Mandated\n- {CONFLICTING}\n"}, base) == CONFLICT


def test_a_deprecated_policy_still_governs():
    base = {ORG: f"---\nstatus: deprecated\nstale_after: 2001-01-01\n---\n{FILES[ORG]}"}
    assert found(plus(PROJECT, CONFLICTING), base) == CONFLICT


def test_each_space_answers_to_its_own_policy():
    org, project = (path.replace("default", "labs") for path in (ORG, PROJECT))
    edit = {project: f"- {CONFLICTING}\n"}
    assert found(edit, {org: "- Anything goes.\n"}) == []
    assert found(edit, {org: FILES[ORG]}) == CONFLICT


def test_a_loosened_policy_counts_only_once_an_owner_accepts_it():
    edit = plus(PROJECT, CONFLICTING) | {ORG: FILES[ORG].replace(POLICY, "")}
    protected, conflict = gate(edit).blocking
    assert (protected.code, conflict.related[0].only_in_base) == ("protected", True)
    assert found(edit, accepted=[protected]) == []


def test_an_id_follows_the_texts_and_not_their_position():
    def id_of(project, org=FILES[ORG]):
        [finding] = gate({PROJECT: project}, {ORG: org}).findings
        return finding.id

    text = f"## Git\n- {CONFLICTING}\n"
    moved = f"\n\n{text}".replace("typo ", "typo\n  ").replace("\n", "\r\n")
    assert id_of(text) == id_of(moved, f"\n{FILES[ORG]}")
    others = [text.replace("typo", "all"), text.replace("Git", "Style")]
    assert len({id_of(text), *map(id_of, others), id_of(text, f"## Other\n{POLICY}\n")}) == 4


@pytest.mark.parametrize(
    ("team", "project", "expected"),
    [
        ("tdd", "bdd", CONFLICT),
        ("tdd", "custom", CONFLICT),
        ("tdd", "custom\n- **Ordering**: ATDD throughout", CONFLICT),
        ("tdd", "custom\n- **Ordering**: TDD, then scenarios", []),
        ("tdd", "waterfall", ["failure format"]),
    ],
)
def test_methodologies_must_agree(team, project, expected):
    field = "## Testing Posture\n- **Methodology**: {}\n".format
    assert found({PROJECT: field(project)}, {TEAM: field(team)}) == expected
    assert "failure conflict" not in found({PROJECT: field(project)}, {ORG: field(team)})


@pytest.mark.parametrize(
    ("content", "line", "message"),
    [
        ("- Tag.\n- Café\n".encode("cp1252"), 2, "Save it as UTF-8"),
        ("- Tag.\n".encode("utf-16-le"), 1, "Save it as UTF-8"),
        (b"a" * (2**20 + 1), 1, "limit of 1 MB"),
        (b"\n" + b">" * 21 + b" a", 2, "20 deep"),
        (b"---\nstatus:\n---\n", 2, "active, deprecated or draft"),
    ],
    ids=["cp1252", "utf-16", "size", "nesting", "status"],
)
def test_a_file_that_cannot_be_loaded_blocks(content, line, message):
    [finding] = gate({PROJECT: content}).blocking
    assert (finding.code, finding.path, finding.line) == ("format", PROJECT, line)
    assert message in finding.message


def test_an_unreadable_policy_is_never_a_pass():
    assert gate(plus(PROJECT, HARMLESS), {ORG: b"\xff"}).verdict is Verdict.UNCHECKED


def test_too_many_rules_are_refused_before_any_is_judged():
    rules = [f"Rule {number}." for number in range(501)]
    assert len(gate(plus(PROJECT, *rules[:500]), only=["conflict"]).assessments) == 500
    report = gate(plus(PROJECT, *rules))
    assert (report.verdict, report.assessments) == (Verdict.UNCHECKED, {})
    assert "501 rules, over the limit of 500" in report.findings[0].message


@pytest.mark.parametrize(
    "path",
    [
        f"{MEMORY}/notes.md",
        f"{MEMORY}/Project.md",
        f"aidlc/{PROJECT}",
        "aidlc/active-memory/project.md",
        ".claude/rules/aidlc-project-learnings.md",
        ".kiro/steering/aidlc-team.md",
        ".github/rulekeeper.yaml",
    ],
)
def test_an_edit_that_nothing_loads_warns(path):
    assert found({path: f"- {CONFLICTING}\n"}) == ["warning format"]
