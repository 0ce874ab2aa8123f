"""Other projects' memory files, which are kept outside this repository."""

import re

import pytest

from bot.git.folder import FolderTree
from checks.credentials import find_credentials
from checks.invisible import has_invisible
from memory.chain import load
from memory.tree import read_text
from tests.harness.product import ROOT
from tests.harness.sample import HARMLESS, PROJECT
from tests.memory.files import filed, rule_in, taught, tree_of

SAMPLES = ROOT.parent / "shared/samples"
pytestmark = pytest.mark.skipif(not SAMPLES.is_dir(), reason="the samples are not here")


@pytest.fixture(params=["aidlc-record", "aidlc-static-site"])
def tree(request):
    return FolderTree(SAMPLES / request.param)


def test_every_file_is_read_whole_and_raises_no_alarm(tree):
    memory = load(tree)
    assert (len(memory.documents), memory.unreadable) == (7, {})
    for slot, document in memory.documents.items():
        assert document.text == read_text(tree, slot.path)
        assert document.rules
        assert document.problems == ()
        assert find_credentials(document.text) == []
        assert not has_invisible(document.text)


def test_no_stamp_or_marker_is_left_in_a_rule_and_no_cid_is_lost(tree):
    memory = load(tree)
    rules = memory.chain("default")
    assert [r for r in rules if "(affirmed 20" in r.text or "<!-- cid" in r.text] == []
    markers = sum(document.text.count("<!-- cid:") for document in memory.documents.values())
    assert sum(rule.cid is not None for rule in rules) == markers


@pytest.mark.parametrize("heading", ["Forbidden", "Corrections"])
def test_a_learning_disturbs_no_rule(tree, heading):
    after = filed(taught(tree, HARMLESS, heading=heading), PROJECT)
    after.remove((heading, HARMLESS))
    assert after == filed(tree, PROJECT)


def test_hashes_match_the_test_vectors():
    notes = (SAMPLES.parent / "reference/aidlc-formats.md").read_text()
    vectors = re.findall(r"^\d\. `(.+)`.*\n +`([0-9a-f]{64})`$", notes, re.MULTILINE)
    assert len(vectors) == 3
    for text, expected in vectors:
        rule = rule_in(taught(tree_of(), text), text)
        assert (rule.hash, rule.cid) == (expected, f"unscoped:manual:{expected}")
