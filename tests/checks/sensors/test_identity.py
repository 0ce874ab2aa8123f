"""A finding's id decides what a ruling clears, and whether its comment is posted again."""

import pytest

from checks.watched import RULINGS
from tests.checks.sensors.test_sensors import sensed
from tests.harness.sample import CONFIG
from tests.harness.sensing import SENSORS, manifest

DOCUMENTED = manifest("documented", {"files": "**", "changes_with": "CHANGELOG.md"})


def ids(base, edit):
    return [f.id for f in sensed(base, edit).findings if not f.path.startswith(RULINGS)]


def test_allowing_one_undocumented_change_does_not_allow_the_next():
    first = ids(DOCUMENTED | {"a.py": "1"}, {"a.py": "2"})
    assert ids(DOCUMENTED | {"a.py": "1"}, {"a.py": "3"}) == first
    assert ids(DOCUMENTED | {"a.py": "2"}, {"a.py": "3"}) != first


@pytest.mark.parametrize("base", [DOCUMENTED, manifest(forbid="(", severity="blocking")])
def test_recording_a_ruling_leaves_its_finding_as_it_was(base):
    assert ids(base, {"a.py": "1", f"{RULINGS}/0.yml": "x"}) == ids(base, {"a.py": "1"})


def test_a_sensor_that_could_not_run_is_allowed_for_one_version_and_warns_once():
    def is_same(base):
        one, other = (ids(base, {"a.py": text.encode("utf-16")}) for text in "12")
        return one == other

    assert is_same(manifest())
    assert not is_same(manifest(severity="blocking"))
    assert not is_same(manifest(forbid="(", severity="blocking"))


@pytest.mark.parametrize(
    ("severity", "levels", "verdict"),
    [
        ("severity: Blocking", "{}", "UNCHECKED"),
        ("# severity: blocking", "{}", "PASSED"),
        ("severity: blocking", "{broken: warning}", "PASSED"),
        ("", "{broken: failure}", "UNCHECKED"),
    ],
)
def test_whether_a_broken_manifest_blocks(severity, levels, verdict):
    base = {f"{SENSORS}/broken.yml": f"forbid: (\n{severity}\n", CONFIG: f"levels: {levels}\n"}
    assert sensed(base, {"a.py": "1"}).verdict.name == verdict
