import pytest

from memory.chain import load
from memory.diff import rule_changes, word_changes
from tests.harness.sample import PROJECT, TEAM
from tests.memory.files import tree_of

RULE = "Keep money in whole cents."
BEFORE = f"## Style\n\n- {RULE}\n- 設定は環境変数に置く。\n\n## Forbidden\n\nIn views:\n\n- SQL\n"


def changes(after, team=""):
    old, new = tree_of({PROJECT: BEFORE, TEAM: ""}), tree_of({PROJECT: after, TEAM: team})
    return [(c.kind, c.rule.text) for c in rule_changes(load(old).passages, load(new).passages)]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("in whole", "in\n  whole"),
        ("環境変数", "環境\n  変数"),
        ("\n", "\r\n"),
        ("- ", "1. "),
        ("## Style", "## STYLE"),
        (RULE, f"{RULE} (affirmed 2026-01-02)"),
        (f"- {RULE}\n- 設定は環境変数に置く。", f"- 設定は環境変数に置く。\n\n{RULE}"),
    ],
)
def test_presentation_is_no_change(old, new):
    assert changes(BEFORE.replace(old, new)) == []


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("- SQL\n", "- SQL\n- Loops\n", [("added", "Loops")]),
        ("- SQL\n", "- SQL\n- SQL\n", [("added", "SQL")]),
        ("- SQL\n", "", [("removed", "SQL")]),
        ("whole", "half", [("reworded", "Keep money in half cents.")]),
        (RULE, "Sign tags.", [("added", "Sign tags."), ("removed", RULE)]),
        ("Forbidden", "Mandated", [("moved", "In views:"), ("moved", "SQL")]),
        ("In views:", "In models:", [("reworded", "In models:"), ("moved", "SQL")]),
        ("- SQL", "> - SQL", [("moved", "SQL")]),
    ],
)
def test_meaning_is_a_change(old, new, expected):
    assert changes(BEFORE.replace(old, new)) == expected


def test_a_wider_layer_is_a_promotion():
    after = BEFORE.replace(f"- {RULE}\n", "")
    assert changes(after, team=f"## Style\n- {RULE}\n") == [("promoted", RULE)]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("Wait 5 days now", "Wait 9 days now", ["Wait", "5", "9", "days now"]),
        ("五日待つ", "五週待つ", ["五", "日", "週", "待つ"]),
        ("a b " * 9000 + "x z", "a b " * 9000 + "y z", [("a b " * 9000).strip(), "x", "y", "z"]),
    ],
    ids=["words", "characters", "long"],
)
def test_word_by_word(before, after, expected):
    marks = ["same", "removed", "added", "same"]
    assert word_changes(before, after) == list(zip(marks, expected, strict=True))
