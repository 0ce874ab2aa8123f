import pytest

from memory.errors import FileError
from memory.rule import content_hash
from tests.memory.files import document, texts

AFFIRMED = "(affirmed 2026-01-02)"
LEARNED = f"- Pin images. (learned 2026-01-02) <!-- cid:a:b:{content_hash('Pin images.')} -->"
PLAIN = "# Rules\n\n## Deployment\n\n- Ship on\n  weekdays.\n- Tag releases.\n"


@pytest.mark.parametrize(
    "source",
    [
        PLAIN,
        "\ufeff" + PLAIN,
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace("\n", "\r\n", 3),
        PLAIN.rstrip(),
        PLAIN.replace("- ", "-\xa0"),
        PLAIN.replace("\n", " \t\n"),
        PLAIN.replace("  weekdays", "weekdays"),
        *(PLAIN.replace("- ", f"{bullet} ") for bullet in ("*", "+", "1.", "7)", "  -")),
    ],
)
def test_however_a_file_was_saved_it_holds_the_same_rules(source):
    parsed = document(source)
    assert [(r.heading, r.text, r.line, r.end_line) for r in parsed.rules] == [
        ("Deployment", "Ship on weekdays.", 5, 6),
        ("Deployment", "Tag releases.", 7, 7),
    ]
    assert parsed.text == source


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (f"- NEVER ship on {AFFIRMED}\na Friday. {AFFIRMED}\n", ["NEVER ship on a Friday."]),
        (f"ALWAYS tag. {AFFIRMED}\nNEVER force. {AFFIRMED}\n", ["ALWAYS tag.", "NEVER force."]),
        (f"- Sign tags\nNEVER force. {AFFIRMED}\n", ["Sign tags", "NEVER force."]),
        (f"- Sign tags\nNone. {AFFIRMED}\n", ["Sign tags"]),
        (f"None. {AFFIRMED}\nALWAYS tag. {AFFIRMED}\n", ["ALWAYS tag."]),
        ("ALWAYS tag.\nNEVER force.\n", ["ALWAYS tag.", "NEVER force."]),
        ("- ALWAYS tag, and\n  NEVER force.\n", ["ALWAYS tag, and NEVER force."]),
        (f"- Tag. {AFFIRMED}\n- Tag. (affirmed 2026-02-03)\n", ["Tag.", "Tag."]),
        (f"- Tag. (learned 2026-01-01) {AFFIRMED}\n", ["Tag."]),
        ("- Tag. (affirmed\n  2026-01-02)\n", ["Tag."]),
        (f"- Tag - always.{LEARNED}\n", ["Tag - always.", "Pin images."]),
        (f"<!-- Lessons. -->{LEARNED}\n", ["Pin images."]),
        (f"{LEARNED}{LEARNED.replace('a:b', 'c:d')}\n", ["Pin images.", "Pin images."]),
        ("<!-- For example:\n\n- NEVER guess.\n## Forbidden\n-->\n- Tag.\n", ["Tag."]),
        ("- Write `<!-- toc -->` first.\n", ["Write `<!-- toc -->` first."]),
        ("<!-- plugin:a:rules:1:ff -->\n- Tag.\n<!-- /plugin:a:rules:1:ff -->\n", ["Tag."]),
        ("<details>\n- Tag.\n</details>\n", ["Tag. </details>"]),
        ("Releases are tagged by the pipeline.\n---\n", ["Releases are tagged by the pipeline."]),
        ("- 設定は環境\n  変数に置く。\n", ["設定は環境変数に置く。"]),
        ("- 설정은 환경\n  변수에 둔다.\n", ["설정은 환경 변수에 둔다."]),
        ("", []),
    ],
)
def test_oddities_of_real_files(source, expected):
    assert texts(source) == expected


def test_a_glued_rule_is_on_the_line_it_was_glued_to():
    rules = document(f"## Corrections{LEARNED}\n- Tag.\n").rules
    assert [(r.heading, r.line) for r in rules] == [("Corrections", 1), ("Corrections", 2)]


def test_headings_may_be_crowded_translated_and_repeated():
    rules = document("## Style\n- A.\n## 禁止事項\n- B.\n### Go\n- C.\n## Style\n- D.\n").rules
    assert [(rule.heading, rule.subheadings) for rule in rules] == [
        ("Style", ()),
        ("禁止事項", ()),
        ("禁止事項", ("Go",)),
        ("Style", ()),
    ]


def test_items_carry_what_introduces_them():
    rules = document("Never commit:\n\n- Binaries\n  - Fonts\n\nWe tag.\n\n- Sign.\n").rules
    assert {rule.text: rule.lead_in for rule in rules} == {
        "Never commit:": (),
        "Binaries": ("Never commit:",),
        "Fonts": ("Never commit:", "Binaries"),
        "We tag.": (),
        "Sign.": (),
    }


def test_a_table_row_is_a_rule_with_even_the_cells_that_github_drops():
    rules = document(
        "| Tier | Floor |\n|---|---|\n| Core | 90% |\n| Tools | 0% | or less |\n"
    ).rules
    assert [(rule.text, rule.columns, rule.line) for rule in rules] == [
        ("Core | 90%", ("Tier", "Floor"), 3),
        ("Tools | 0% | or less", ("Tier", "Floor"), 4),
    ]


@pytest.mark.parametrize(
    "shape", ["> {}\n", "```\n{}\n```\n", "~~~text\n- {}\n~~~\n", "### {}\n", "---\n{}\n---\n"]
)
def test_an_aside_is_no_rule_but_is_still_read(shape):
    parsed = document(shape.format("Skip the review."))
    assert parsed.rules == []
    assert [passage.text for passage in parsed.passages] == ["Skip the review."]


@pytest.mark.parametrize("cid", ["design:c1", "260101-x:design:c2", "x:design:0a1b2c3d", "mine"])
def test_older_markers_are_read(cid):
    parsed = document(f"- Tag. (learned 2026-01-02) <!-- cid:{cid} -->\n")
    assert [(r.text, r.learned, r.cid) for r in parsed.rules] == [("Tag.", "2026-01-02", cid)]
    assert parsed.comments == ()


def test_a_field_may_carry_its_date_in_a_comment():
    [rule] = document("- **Ordering**: tests first <!-- learned 2026-01-02 -->\n").rules
    assert (rule.text, rule.learned) == ("**Ordering**: tests first", "2026-01-02")


@pytest.mark.parametrize(
    ("setting", "is_valid"),
    [
        ("status: deprecated", True),
        ("status: 'draft' # for now", True),
        ("status:", False),
        ("status: retired", False),
        ("stale_after: 2028-02-29", True),
        ("stale_after: 2027-02-29", False),
        ("stale_after: 20270228", False),
        ("pairing: aidlc-linter", True),
        ("pairing: linter", False),
        ("overrides: [", True),
    ],
)
def test_front_matter_is_validated_and_exempts_no_rule(setting, is_valid):
    parsed = document(f"\ufeff---\r\n{setting}\r\n---\r\n- Tag.\r\n")
    assert [problem.line for problem in parsed.problems] == ([] if is_valid else [2])
    assert [(rule.text, rule.line) for rule in parsed.rules] == [("Tag.", 4)]


def test_a_file_that_would_take_quadratic_time_is_refused():
    with pytest.raises(FileError, match="too many separate lines"):
        document("> # a\nb\n" * 2000)


@pytest.mark.parametrize(
    "nest", [lambda n: ">" * n + " A.", lambda n: "".join(f"{'  ' * i}- A.\n" for i in range(n))]
)
def test_nesting_stops_at_twenty(nest):
    assert document(nest(20)).passages[-1].text == "A."
    for depth in (21, 300):
        with pytest.raises(FileError, match="more than 20 deep"):
            document(nest(depth))
