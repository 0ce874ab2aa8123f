import pytest

from memory.merge import Merged, merge
from tests.memory.files import document

OLD = "# Rules\n\n## Style\n\n- A.\n- B.\n"


def merged(base, head, ancestor=OLD):
    return merge(ancestor and document(ancestor), document(base), document(head))


@pytest.mark.parametrize(
    ("base", "head", "expected"),
    [
        ("- X.\n", "- Y.\n", "- X.\n- Y.\n"),
        ("- X.\n", "- X.\n", "- X.\n"),
        ("- X.\n- Y.\n", "- Y.\n", "- X.\n- Y.\n"),
        ("- X.", "- Y.", "- X.\n- Y.\n"),
        ("\nWe tag.\n", "\nWe sign.\n", "\nWe tag.\n\nWe sign.\n"),
        ("\n## New\n\n- X.\n", "\n## New\n\n- Y.\n", "\n## New\n\n- X.\n- Y.\n"),
        ("\n## Forbidden\n\n- X.\n", "- Y.\n", "- Y.\n\n## Forbidden\n\n- X.\n"),
        ("- X.\n", "\n## Forbidden\n\n- Y.\n", "- X.\n\n## Forbidden\n\n- Y.\n"),
        ("\n### Go\n- X.\n", "\n## New\n- Y.\n", "\n### Go\n- X.\n\n## New\n- Y.\n"),
        ("```\nx\n```\n", "```\ny\n```\n", "```\nx\n```\n```\ny\n```\n"),
    ],
)
def test_both_append(base, head, expected):
    assert merged(OLD + base, OLD + head) == Merged(OLD + expected, clean=True)


def test_both_create_the_file():
    result = merged(OLD, "# Rules\n\n## Style\n\n- Y.\n", ancestor=None)
    assert result == Merged(OLD + "- Y.\n", clean=True)


@pytest.mark.parametrize("replacement", ["", "- B, mostly.\n"])
def test_an_edit_survives_an_append_beside_it_on_either_side(replacement):
    changed, appended = OLD.replace("- B.\n", replacement), OLD + "- Y.\n"
    expected = Merged(changed + "- Y.\n", clean=True)
    assert merged(changed, appended) == merged(appended, changed) == expected


def test_the_bases_bom_and_line_ends_are_kept():
    def windows(text):
        return "\ufeff" + text.replace("\n", "\r\n")

    assert merged(windows(OLD + "- X.\n"), OLD + "- Y.\n").text == windows(OLD + "- X.\n- Y.\n")


@pytest.mark.parametrize("base", [OLD.replace("B.", "B1."), OLD.replace("- B.\n", ""), "# Rules\n"])
def test_a_true_conflict_is_unclean_and_keeps_the_heads_rule_for_judging(base):
    result = merged(base, OLD.replace("B.", "B2."))
    assert not result.clean
    assert "- B2.\n" in result.text
