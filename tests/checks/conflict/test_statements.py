import pytest

from checks.conflict.sentences import size
from checks.conflict.statements import SENTENCE_SIZE, statements, windows
from tests.checks.conflict.written import rule, rules


def texts(markdown):
    return [statement.text for statement in statements(rules(markdown))]


def test_an_item_carries_its_lead_in_and_quotes_only_itself():
    found = statements(rules("## Testing\n\nA release must:\n\n- pass the `smoke` suite\n"))
    assert [(s.text, s.quote) for s in found] == [
        ("A release must: pass the smoke suite", "pass the `smoke` suite")
    ]


def test_a_cell_carries_its_row_and_column():
    table = "| Environment | Data | Retention |\n|---|---|---|\n| dev | synthetic | 7 days |\n"
    assert texts(table) == [
        "Environment dev, Data: synthetic",
        "Environment dev, Retention: 7 days",
    ]


def test_a_subheading_limits_what_is_under_it():
    assert texts("## Testing\n\n### Prototypes\n\n- Skip reviews.") == ["Prototypes: Skip reviews."]


@pytest.mark.parametrize("heading", ["## Forbidden", "## 禁止事項", "## Style\n\n### Don't"])
@pytest.mark.parametrize(
    "item", ["Shared accounts", "Images that are not pinned", "本番データの複製"]
)
def test_a_bare_item_is_forbidden_by_its_heading(heading, item):
    assert texts(f"{heading}\n\n- {item}") == [f"It is forbidden: {item}"]


@pytest.mark.parametrize(
    "item",
    ["NEVER share accounts.", "We do not share accounts.", "共有しない。", "공유하지 않는다."],
)
def test_a_prohibition_is_not_negated_twice(item):
    assert texts(f"## Forbidden\n\n- {item}") == [item]


def test_moving_a_rule_to_forbidden_reverses_it():
    assert windows(rule("Pin images.", "Mandated"))[0].text == "Pin images."
    assert windows(rule("Pin images.", "Forbidden"))[0].text == "It is forbidden: Pin images."


def test_a_sentence_keeps_the_condition_before_it():
    found = texts("When the work is a prototype, reviews are optional. The author merges.")
    assert found[1] == "When the work is a prototype: The author merges."


def test_a_universal_sentence_drops_the_condition_before_it():
    found = texts("When the work is a prototype, reviews are optional. Every change has a ticket.")
    assert found[1] == "Every change has a ticket."


def test_a_pronoun_keeps_what_it_refers_to():
    paragraph = "A flaky test goes into quarantine at once. It is fixed within a week."
    assert texts(paragraph)[1] == paragraph


@pytest.mark.parametrize("filler", ["Name things well. ", "and so on ", "名前をよく考える", "x"])
def test_windows_cover_a_long_rule_to_its_end(filler):
    text = filler * 200 + " Skip the review."
    found = [window.text for window in windows(rule(text))]
    assert "".join(found).replace(" ", "") == text.replace(" ", "")
    assert max(map(size, found)) <= SENTENCE_SIZE
