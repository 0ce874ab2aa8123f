import pytest

from checks.sensors.hit import CouldNotRun
from tests.checks.sensors.native.records import SPACE, assert_hit, changed, from_windows, sense

PATH = "ideation/intent-capture/intent-statement.md"
QUESTIONS = "ideation/intent-capture/intent-capture-questions.md"
TEAM = f"/{SPACE}/memory/team.md"
STATE = "aidlc-state.md"
FILES = {
    STATE: '- **Project**: Build a "cart"\n- **Scope**: mvp\n',
    TEAM: "## Deployment\n- Ship on weekdays. <!-- cid:a:c1 -->\n",
    QUESTIONS: f"""## Sources
- [desc] Initial description: "Build a \\"cart\\""
- [scope] Workflow-selected scope: `mvp`.
- [memory:M1] `{TEAM[1:]}#Deployment`: "Ship on weekdays."

## Q1. Who buys?

[Answer]: B

## Assumption Confirmation
- Prices are in euros. [assumption]
A. Accept assumptions
B. Convert to follow-up questions

[Answer]: A. Accept assumptions
""",
    PATH: """# Cart
## Problem
Shoppers lose their
baskets. [desc][Q1]

- Releases avoid weekends. [memory:M1]

| Who | Source |
|---|---|
| Buyers | [Q1] |

## Initial Scope Signal
The workflow-selected scope is small. [scope]

<!-- A note. -->
```
An example.
```
## Assumptions & Open Questions
- [assumption] Prices are in euros.
## Review
Looks sound.
""",
}


def hits(files, path=PATH):
    return sense("claim-sources", files, path)


@pytest.mark.parametrize("files", [FILES, from_windows(FILES)])
@pytest.mark.parametrize("path", [PATH, QUESTIONS])
def test_sourced_claims_pass(files, path):
    assert hits(files, path) == []


@pytest.mark.parametrize(
    "hidden",
    ["", "`[Q1]`", "<!-- [Q1] -->", "[Q1](a.md)", "<b hidden>[Q1]</b>", '<a title="[Q1]">', "[Q7]"],
)
def test_a_tag_must_be_visible_text(hidden):
    files = changed(FILES, PATH, "[desc][Q1]", hidden)
    files[PATH] += "\n[q7]: https://example.com\n"
    assert_hit(hits(files), 3, "names no source")


@pytest.mark.parametrize(
    ("path", "old", "new", "line", "words"),
    [
        (PATH, "| [Q1] |", "| |", 10, "names no source"),
        (PATH, "<!-- A note. -->", "<p>A note.</p>\n", 15, "names no source"),
        (PATH, "| [Q1] |", "| [Q2] |", 10, "has no answer"),
        (PATH, "[memory:M1]", "[memory:M2]", 6, "List it there"),
        (PATH, "[memory:M1]", "[assumption]", 6, "Move it under"),
        (PATH, "[memory:M1]", "workflow-selected [scope]", 6, "cites [scope]"),
        (PATH, "workflow-selected", "agreed", 13, "cites [scope]"),
        (PATH, "[assumption]", "[Q1]", 20, "Add [assumption]"),
        (PATH, "euros", "yen", 20, "has not been accepted"),
        (QUESTIONS, "[Answer]: A. Accept assumptions", "[Answer]:", 20, "has not been accepted"),
        (TEAM, "weekdays", "Mondays", 6, "does not match its origin"),
    ],
)
def test_one_fault_in_a_claim(path, old, new, line, words):
    assert_hit(hits(changed(FILES, path, old, new)), line, words)


@pytest.mark.parametrize(
    "answer", ["[Answer]: ___", "<!--\n[Answer]: B\n-->", "```\n[Answer]: B\n```"]
)
def test_an_answer_must_be_filled_and_visible(answer):
    assert [hit.line for hit in hits(changed(FILES, QUESTIONS, "[Answer]: B", answer))] == [3, 10]


@pytest.mark.parametrize(
    ("path", "old", "new", "line", "words"),
    [
        (STATE, "Build", "Buy", 2, "not the recorded request"),
        (STATE, "mvp", "poc", 3, "`poc`"),
        (TEAM, "Deployment", "Releases", 4, "quotes no line"),
        (QUESTIONS, "team.md", "notes.md", 4, "not loaded"),
        (QUESTIONS, '"Ship on weekdays."', "Ship", 4, "malformed"),
        (QUESTIONS, "- [scope]", "[scope]", 1, "lack [scope]"),
        (QUESTIONS, "[memory:M1]", "[scope]", 4, "listed twice"),
        (QUESTIONS, "## Sources", "## Origins", 1, 'no "## Sources"'),
        (QUESTIONS, "[Answer]: B", "[Answer]: B\n[Answer]: C", 9, "answered twice"),
        (QUESTIONS, "## Assumption Confirmation", "## Q1. Again", 10, "two sections"),
    ],
)
def test_one_fault_in_the_sources(path, old, new, line, words):
    assert_hit(hits(changed(FILES, path, old, new), QUESTIONS), line, words)


def test_the_assumptions_section_is_required_even_if_empty():
    files = changed(FILES, PATH, "- [assumption] Prices are in euros.", "None.")
    assert hits(files) == []
    assert_hit(hits(changed(files, PATH, "Assumptions & Open Questions", "Review")), 22, "missing")


def test_a_pasted_document_grounds_nothing():
    files = FILES | {"project-description.json": '"Build a \\"cart\\" <document>Hi</document>"'}
    assert hits(files, QUESTIONS) == []
    assert_hit(hits(files), 3, "pasted document")


def test_questions_pass_until_there_is_a_deliverable():
    assert hits(FILES | {PATH: None, QUESTIONS: ""}, QUESTIONS) == []


def test_missing_questions_are_one_hit():
    assert_hit(hits(FILES | {QUESTIONS: None}), 1, "intent-capture-questions.md is missing")


@pytest.mark.parametrize("change", [{STATE: None}, {PATH: ">" * 50 + " Unsourced."}, {PATH: "\0"}])
def test_what_cannot_be_read_is_not_a_pass(change):
    with pytest.raises(CouldNotRun):
        hits(FILES | change)
