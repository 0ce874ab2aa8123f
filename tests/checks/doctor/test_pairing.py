import pytest

from memory.rule import content_hash
from tests.checks.doctor.visiting import front, visit
from tests.harness.sample import TEAM, TEAM_POLICY

OURS = ".github/rulekeeper/sensors/no-kafka.yml"
THEIRS = ".claude/sensors/aidlc-queues.md"
STAGE = ".claude/aidlc-common/stages/construction/build.md"
PAIRED = front(TEAM, "pairing: aidlc-queues") | {
    THEIRS: "---\nid: queues\nkind: deterministic\ncommand: make queues\nmatches: '**/*.py'\n"
    "default_severity: advisory\ndescription: Checks queues\n---\n",
    STAGE: "---\nslug: build\nsensors: [queues]\n---\n",
}


def naming(rule):
    return {OURS: f"files: '*.py'\nforbid: kafka\nrule: {rule}\n"}


def test_a_manifest_pairs_its_rule():
    examination = visit(naming(content_hash(TEAM_POLICY)[:8]))
    [pair] = examination.coverage.pairs
    assert (pair.sensor, pair.rule.text, examination.diagnoses) == ("no-kafka", TEAM_POLICY, [])


def test_a_manifest_names_a_missing_rule():
    examination = visit(naming("Queues are optional."))
    [finding] = [each.finding for each in examination.diagnoses]
    assert (finding.code, finding.path, finding.line) == ("pairing", OURS, 3)
    assert examination.coverage.pairs == []


def test_front_matter_pairs_its_file():
    examination = visit(PAIRED)
    assert [(pair.sensor, pair.path) for pair in examination.coverage.pairs] == [("queues", TEAM)]
    assert (examination.diagnoses, examination.notes) == ([], [])


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({THEIRS: None}, "no usable manifest"),
        ({STAGE: PAIRED[STAGE].replace("queues", "linter")}, "no stage imports it"),
        ({THEIRS: PAIRED[THEIRS].replace("matches", "category")}, "matches no files"),
    ],
)
def test_a_paired_sensor_that_never_runs(change, problem):
    examination = visit(PAIRED | change)
    [finding] = [each.finding for each in examination.diagnoses]
    assert (finding.path, finding.line, examination.coverage.pairs) == (TEAM, 2, [])
    assert problem in finding.message


def test_without_stages_an_import_is_assumed_and_said_to_be():
    examination = visit(PAIRED | {STAGE: None})
    assert (examination.diagnoses, len(examination.notes)) == ([], 1)


def test_feedforward_only_names_no_sensor():
    examination = visit(front(TEAM, "pairing: feedforward-only"))
    assert (examination.diagnoses, examination.coverage.feedforward_only) == ([], [TEAM])


def test_a_broken_manifest_is_reported_once():
    [diagnosis] = visit({OURS: "files: '*.py'\nforbids: kafka\n"}).diagnoses
    assert (diagnosis.finding.code, diagnosis.quote) == ("format", "forbids: kafka")
