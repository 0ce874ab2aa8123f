from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from memory import audit
from memory.document import split_lines
from memory.errors import FileError
from memory.merge import merge
from memory.promotion import added_rules, demote, promote
from memory.rule import Layer
from memory.tree import read_text
from tests.harness.sample import PROJECT, TEAM
from tests.memory.files import NOW, document, edited, filed, taught, tree_of

HEADINGS = ["Corrections", "Forbidden", "Testing Posture", "Data"]
BLOCKS = [
    *(f"## {heading}" for heading in HEADINGS[:3]),
    *("", "### Go", "- Tag.", "* Sign\n  tags.", "1. Lint.\n   - Twice.", "We ship.", "> Note."),
    *("NEVER force. (affirmed 2026-01-02)", "<!-- Sample:\n- Guess.\n-->", "```\n## Data\n```"),
    "| A | B |\n|---|---|\n| c | d |",
]
SCRAPS = [*BLOCKS, *"\n\r\t -*>#|`\\\ufeff\u2028\x0c\xa0[]", "<!--", "-->", "---", "[a]: b", "<p>"]


@st.composite
def files(draw):
    text = "\n".join(["# Rules", *draw(st.lists(st.sampled_from(BLOCKS), max_size=8))])
    text = draw(st.sampled_from(["", "\ufeff"])) + text + draw(st.sampled_from(["\n", ""]))
    return text.replace("\n", draw(st.sampled_from(["\n", "\r\n"])))


headings = st.lists(st.sampled_from(HEADINGS), min_size=1, max_size=4)


@settings(max_examples=200)
@given(st.lists(st.sampled_from(SCRAPS), max_size=20).map("".join))
def test_parsing_loses_nothing(text):
    with suppress(FileError):
        parsed = document(text)
        assert parsed.text == text
        count = len(split_lines(text))
        assert all(1 <= rule.line <= rule.end_line <= count for rule in parsed.passages)


@settings(max_examples=80)
@given(files(), st.sampled_from(HEADINGS))
def test_learning_adds_its_own_lines_and_changes_no_other(text, heading):
    before = tree_of({PROJECT: text})
    after = taught(before, "Lesson.", heading=heading)
    lines = iter(split_lines(read_text(after, PROJECT)))
    assert all(any(new.startswith(old) for new in lines) for old in split_lines(text))
    assert sorted(filed(after)) == sorted([*filed(before), (heading, "Lesson.")])


@settings(max_examples=50)
@given(st.none() | files(), headings)
def test_learnings_merge_in_any_order(text, chosen):
    start = tree_of({PROJECT: text})
    lessons = [(heading, f"Lesson {number}.") for number, heading in enumerate(chosen)]
    heads = [read_text(taught(start, rule, heading=heading), PROJECT) for heading, rule in lessons]
    base = heads[0]
    for head in heads[1:]:
        result = merge(text and document(text), document(base), document(head))
        assert result.clean
        base = result.text
    assert sorted(filed(tree_of({PROJECT: base}))) == sorted(filed(start) + lessons)


@settings(max_examples=50)
@given(files(), st.none() | files(), headings)
def test_demotion_undoes_the_promotion_of_learnings(project, team, chosen):
    base = head = tree_of({PROJECT: project, TEAM: team})
    for number, heading in enumerate(chosen):
        head = taught(head, f"Lesson {number}.", heading=heading)
    rules = added_rules(base, head, Layer.PROJECT)
    moved = edited(head, promote(head, head, rules, now=NOW, writer="pull").edit)
    assert filed(moved) == filed(base)
    back = edited(moved, demote(base, moved, writer="pull").edit)
    for path in (TEAM, audit.shard_path("default", "pull")):
        assert read_text(back, path) == read_text(head, path)
    # An emptied section does not remember on which side of its rule the blank line was.
    assert read_text(back, PROJECT).split() == read_text(head, PROJECT).split()
    assert filed(back) == filed(head)
