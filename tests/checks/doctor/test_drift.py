import pytest

from checks.change import Change
from checks.conflict.judge import Assessment, Contradiction
from checks.finding import Level
from checks.gate import run_gate
from checks.rulings import record, rule_on
from tests.checks.doctor.visiting import TODAY, found, front, tree_of, visit
from tests.harness import sample
from tests.harness.sample import CONFIG, CONFLICTING, ORG, PROJECT, TEAM, plus
from tests.harness.scripted_judge import ScriptedJudge

TABS, SPACES = "Indent with tabs.", "Indent with spaces."


class Mutual:
    """Sees the quarrel over indentation from both sides."""

    def assess(self, rule, broader, peers):
        rivals = [peer for peer in peers if {rule.text, peer.text} == {TABS, SPACES}]
        quarrels = (Contradiction(other=r, quote=r.text, level=Level.FAILURE) for r in rivals)
        return Assessment(judge="mutual", statements=0, contradictions=tuple(quarrels))


def gate(before, after, judge=None):
    change = Change(tree_of(before), tree_of(after))
    return run_gate(change, judge or ScriptedJudge(), consent={}).findings


def allowing(finding):
    return record(tree_of(), [rule_on(finding, reason="They agree.", by="owner", date=TODAY)])


def test_the_sample_is_healthy():
    examination = visit()
    assert (examination.diagnoses, examination.notes) == ([], [])
    assert {rule.path for rule in examination.assessments} == {ORG, TEAM, PROJECT}


@pytest.mark.parametrize(
    ("code", "before", "rule"),
    [
        ("conflict", {}, CONFLICTING),
        ("peer-conflict", plus(PROJECT, SPACES), TABS),
        ("duplicate", {}, "Prices are kept in *cents*"),
        ("duplicate", {}, sample.TEAM_POLICY),
    ],
)
def test_drift_has_the_id_that_the_gate_gave_it(code, before, rule):
    after = plus(PROJECT, rule, files=sample.FILES | before)
    [diagnosis], [finding] = visit(after).diagnoses, gate(before, after)
    assert (diagnosis.finding.code, diagnosis.finding.id) == (code, finding.id)
    assert (diagnosis.section, diagnosis.quote) == ("Corrections", rule)
    assert diagnosis.finding.related == finding.related


def test_a_pair_seen_from_both_sides_is_reported_once():
    assert found(plus(PROJECT, SPACES, TABS), judge=Mutual()) == [("peer-conflict", TABS)]


@pytest.mark.parametrize("older", [SPACES, TABS])
def test_a_ruling_from_either_side_clears_the_pair(older):
    both = plus(PROJECT, SPACES, TABS)
    [finding] = gate(plus(PROJECT, older), both, Mutual())
    examination = visit(both | allowing(finding), judge=Mutual())
    assert (examination.diagnoses, examination.allowed) == ([], 1)


@pytest.mark.parametrize(("level", "levels"), [("notice", ["notice"]), ("off", [])])
def test_configured_levels_apply(level, levels):
    files = plus(PROJECT, CONFLICTING) | {CONFIG: f"levels:\n  conflict: {level}\n"}
    assert [each.finding.level for each in visit(files).diagnoses] == levels


@pytest.mark.parametrize("path", [PROJECT, TEAM])
@pytest.mark.parametrize(
    ("setting", "code"),
    [
        ("status: active", "conflict"),
        ("status: deprecated", "stale"),
        ("stale_after: 2026-06-15", "conflict"),
        ("stale_after: '2026-06-14' # review", "stale"),
    ],
)
def test_a_stale_file_is_no_live_drift(path, setting, code):
    files = sample.FILES | plus(PROJECT, sample.CONFLICTS_WITH_TEAM)
    assert [code for code, _ in found(files | front(path, setting, files))] == [code]


@pytest.mark.parametrize(("rule", "codes"), [(CONFLICTING, ["conflict"]), (sample.DOUBTFUL, [])])
def test_a_blockquote_counts_only_when_the_judge_is_sure(rule, codes):
    assert [code for code, _ in found({TEAM: f"> {rule}\n"})] == codes


def test_an_invalid_date_is_not_a_past_one():
    assert found(front(TEAM, "stale_after: 1 May")) == [("format", "stale_after: 1 May")]


def test_each_space_is_judged_against_its_own_policy():
    project = {PROJECT.replace("default", "labs"): f"- {CONFLICTING}\n"}
    assert found(project) == []
    org = {ORG.replace("default", "labs"): sample.FILES[ORG]}
    assert found(project | org) == [("conflict", CONFLICTING)]


def test_without_a_judge_exact_repeats_are_still_found():
    examination = visit(plus(PROJECT, sample.TEAM_POLICY, sample.BREAKS_THE_JUDGE))
    assert [each.finding.code for each in examination.diagnoses] == ["unchecked", "duplicate"]
    assert not examination.is_finished


def test_the_judge_is_not_asked_unless_needed():
    files = plus(PROJECT, sample.BREAKS_THE_JUDGE)
    assert visit(files, only=["audit", "budget", "secret"]).is_finished
    assert not visit(files, only=["conflict"]).is_finished


def test_the_doctors_own_codes_take_a_level_too():
    files = plus(PROJECT, "None.") | {CONFIG: "levels:\n  placeholder: notice\n"}
    assert [(d.finding.code, d.finding.level) for d in visit(files).diagnoses] == [
        ("placeholder", "notice")
    ]
