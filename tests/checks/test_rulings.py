from datetime import date

from checks.rulings import record, rule_on
from tests.checks.gating import found, gate
from tests.harness.sample import CONFLICTING, ORG, PROJECT, TEAM, plus
from tests.memory.files import tree_of

EDIT = plus(PROJECT, CONFLICTING)


def ruling_on(edit):
    [finding] = gate(edit).blocking
    ruling = rule_on(finding, reason="No: typos\nonly", by="owner", date=date(2026, 1, 2))
    return dict(record(tree_of(), [ruling]))


def test_a_merged_ruling_clears_its_finding():
    report = gate(EDIT, ruling_on(EDIT))
    assert report.findings == []
    assert [(c.by, c.reason) for _, c in report.cleared] == [("owner", "No: typos\nonly")]


def test_it_lapses_with_another_text_or_layer():
    for edit in (plus(PROJECT, CONFLICTING.replace("typo", "all")), plus(TEAM, CONFLICTING)):
        assert found(edit, ruling_on(EDIT)) == ["failure conflict"]


def test_a_change_cannot_bring_its_own_ruling():
    assert found(EDIT | ruling_on(EDIT)) == ["failure protected", "failure conflict"]


def test_a_ruling_on_a_protected_change_cannot_be_used_again():
    edit = plus(ORG, "Sharing accounts")
    assert found(edit, ruling_on(edit)) == ["failure protected"]


def test_a_damaged_ruling_clears_nothing_and_cannot_be_merged():
    damaged = {path: text.replace(b"by:", b"to:") for path, text in ruling_on(EDIT).items()}
    assert found(EDIT, damaged) == ["failure conflict"]
    assert found(damaged) == ["failure protected", "failure format"]
