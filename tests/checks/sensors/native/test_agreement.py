"""The sensors against what AI-DLC itself last logged for each file of a real record."""

from dataclasses import replace
from pathlib import Path

import pytest

from bot.git.folder import FolderTree
from checks.sensors.native.catalogue import NATIVE, Subject
from checks.sensors.stages import read_stages, record_of, stage_of
from memory.audit import read_rows
from memory.tree import EditedTree, walk

SAMPLE = Path(__file__).parents[5] / "shared/samples/aidlc-record"
TREE = FolderTree(SAMPLE)
UNIT = "construction/u1-canon-json-goldens"
PRACTICES = "inception/practices-discovery"

pytestmark = pytest.mark.skipif(not SAMPLE.is_dir(), reason="the sample record is not here")

# Each exception is a logged failure that passes here.
# The stage consumes files under codekb/, which the sample leaves out.
INPUTS_ABSENT = {
    ("upstream-coverage", f"{PRACTICES}/{name}.md")
    for name in (
        "team-practices",
        "discovered-rules",
        "evidence",
        "practices-discovery-questions",
        "practices-discovery-timestamp",
        "contributions/aidlc-developer-agent",
        "contributions/aidlc-devsecops-agent",
        "contributions/aidlc-quality-agent",
    )
}
# AI-DLC judged these as output of the stage that its state file called current.
WRONG_STAGE = {
    ("upstream-coverage", f"{UNIT}/nfr-requirements/tech-stack-decisions.md"),
    ("upstream-coverage", f"{UNIT}/nfr-requirements/traceability.json"),
    ("upstream-coverage", f"{UNIT}/nfr-design/logical-components.md"),
    ("upstream-coverage", f"{UNIT}/nfr-design/traceability.json"),
    ("traceability", f"{UNIT}/nfr-requirements/traceability.json"),
    ("traceability", f"{UNIT}/nfr-design/traceability.json"),
}
FIXED_UPSTREAM_SINCE = {
    # It wanted two headings in a file specified as one line.
    ("required-sections", f"{PRACTICES}/practices-discovery-timestamp.md"),
    # It read only stories from the story map, and this record maps requirements.
    ("traceability", "inception/units-generation/traceability.json"),
    # It wanted one unit to trace the requirements of all ten.
    ("traceability", f"{UNIT}/functional-design/traceability.json"),
}


@pytest.fixture(scope="module")
def stages():
    return read_stages(TREE)


@pytest.fixture(scope="module")
def logged():
    shards = [path for path in walk(TREE, "aidlc") if "/audit/" in path]
    rows = sorted(
        (row for one in shards for row in read_rows(TREE, one)), key=lambda r: r.timestamp
    )
    last = {}
    for row in rows:
        if row.event in ("SENSOR_PASSED", "SENSOR_FAILED") and row.fields["Sensor ID"] in NATIVE:
            path = row.fields["Output path"]
            last[row.fields["Sensor ID"], path.removeprefix(f"{record_of(path)}/")] = row
    return last


def hits(row, stages, tree=TREE):
    subject = Subject(tree, tree, row.fields["Output path"], stages)
    return NATIVE[row.fields["Sensor ID"]].sense(subject)


def disagreements(logged, stages, tree):
    failed = {key for key, row in logged.items() if row.event == "SENSOR_FAILED"}
    return failed ^ {key for key, row in logged.items() if hits(row, stages, tree)}


def test_every_disagreement_is_explained(logged, stages):
    assert disagreements(logged, stages, TREE) == INPUTS_ABSENT | WRONG_STAGE | FIXED_UPSTREAM_SINCE


def test_they_agree_once_the_absent_inputs_exist(logged, stages):
    names = stages["reverse-engineering"].produces
    tree = EditedTree({f"aidlc/spaces/default/codekb/docs/{name}.md": b"" for name in names}, TREE)
    assert disagreements(logged, stages, tree) == WRONG_STAGE | FIXED_UPSTREAM_SINCE


@pytest.mark.parametrize("key", sorted(WRONG_STAGE))
def test_the_wrong_stage_accounts_for_the_logged_failure(logged, stages, key):
    row = logged[key]
    own, used = stage_of(row.fields["Output path"]), stages[row.fields["Stage slug"]]
    assert own != used.slug
    if key[0] == "upstream-coverage":
        [hit] = hits(row, stages | {own: replace(used, slug=own)})
        uncited = [name for name in used.consumes if f'"{name}"' in hit.message]
        assert len(uncited) == int(row.fields["Findings count"])


@pytest.mark.parametrize("sensor", NATIVE)
def test_without_stages_each_sensor_runs_where_the_shipped_graph_imports_it(stages, sensor):
    applies = NATIVE[sensor].applies_without_stages
    assert {
        slug for slug, stage in stages.items() if applies(f"aidlc-docs/{stage.phase}/{slug}/a.md")
    } == {slug for slug, stage in stages.items() if sensor in stage.sensors}
