from datetime import datetime, timedelta, timezone

import pytest

from memory.errors import InputError
from memory.learning import Teaching, learn
from memory.rule import content_hash
from memory.tree import read_text
from tests.harness.sample import FILES, HARMLESS, PROJECT, TEAM
from tests.memory.files import NOW, filed, taught, tree_of

LINT = "Run the linter before every commit."
HASH = "b3c453009f248ec81d863508e110495ab22670fce34af937a10a7d12cd4c1ea6"
LINE = f"- {LINT} (learned 2026-03-04) <!-- cid:unscoped:manual:{HASH} -->"


def test_the_line_and_the_audit_row_byte_for_byte_in_utc():
    tree = tree_of()
    lesson, _ = Teaching(text=LINT).lesson_in(tree)
    evening = datetime(2026, 3, 3, 21, 6, 7, tzinfo=timezone(timedelta(hours=-8)))
    _, edit = learn(tree, lesson, now=evening, writer="one")
    shard = f"aidlc/spaces/default/intents/audit/rulekeeper-{content_hash('one')[:12]}.md"
    assert {path: content.decode() for path, content in edit.items()} == {
        PROJECT: f"{FILES[PROJECT]}{LINE}\n",
        shard: "# AI-DLC Audit Log\n\n## Rule Learned\n**Timestamp**: 2026-03-04T05:06:07Z\n"
        "**Event**: RULE_LEARNED\n**Stage**: manual\n**Candidate-ID**: c1\n"
        f"**Content-Hash**: {HASH}\n**Destination**: <project-dir>/{PROJECT}\n"
        "**Heading**: ## Corrections\n**Source**: user_addition\n\n---\n",
    }
    assert shard not in learn(tree, lesson, now=NOW, writer="another")[1]


OPEN, CLOSE = "<!-- plugin:a:rules:1:ff -->\n", "<!-- /plugin:a:rules:1:ff -->\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (None, "# Project-Level Rules\n\n## Corrections\n\n@\n"),
        ("\ufeff## Corrections\r\n- A.\r\n", "\ufeff## Corrections\r\n- A.\r\n@\r\n"),
        ("## Corrections\n- A.\r\n- B.", "## Corrections\n- A.\r\n- B.\n@\n"),
        ("## CORRECTIONS \n- A.\n\n## Z\n", "## CORRECTIONS \n- A.\n@\n\n## Z\n"),
        ("## Corrections\n\n## Z\n", "## Corrections\n\n@\n\n## Z\n"),
        ("## Corrections\n- A.\n## Corrections\n", "## Corrections\n- A.\n@\n## Corrections\n"),
        ("## Corrections\n- A.\n### Go\n- B.\n", "## Corrections\n- A.\n@\n### Go\n- B.\n"),
        ("```\n## Corrections\n```", "```\n## Corrections\n```\n\n## Corrections\n\n@\n"),
        (f"## Corrections\n{OPEN}## Z\n{CLOSE}", f"## Corrections\n@\n{OPEN}## Z\n{CLOSE}"),
        (f"## Corrections\n{OPEN}- A.\n{CLOSE}", f"## Corrections\n{OPEN}- A.\n{CLOSE}@\n"),
    ],
)
def test_where_the_line_goes(before, after):
    assert read_text(taught(tree_of({PROJECT: before}), LINT), PROJECT) == after.replace("@", LINE)


def test_a_line_that_an_open_fence_would_swallow_is_refused():
    with pytest.raises(InputError, match="Close any open fence"):
        taught(tree_of({PROJECT: "## Corrections\n```\ncode\n"}), LINT)


@pytest.mark.parametrize(
    ("text", "options", "path", "heading"),
    [
        ("Mock the clock in tests.", {}, PROJECT, "Testing Posture"),
        ("Never cache invoices.", {}, PROJECT, "Forbidden"),
        ("Use the latest attestation.", {}, PROJECT, "Corrections"),
        ("Never cache invoices.", {"heading": "## Caching"}, PROJECT, "Caching"),
        ("Mock the clock in tests.", {"scope": "Team"}, TEAM, "Corrections"),
    ],
)
def test_routing(text, options, path, heading):
    assert (heading, text) in filed(taught(tree_of(), text, **options), path)


def test_a_pasted_bullet_becomes_one_line():
    assert read_text(taught(tree_of(), f"* {LINT}\r\n".replace("er b", "er\n  b")), PROJECT) == (
        f"{FILES[PROJECT]}{LINE}\n"
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"text": " \n"}, "empty"),
        ({"text": "a" * 4001}, "4,001 characters"),
        ({"scope": "org"}, "project or team"),
        ({"space": "../x"}, "no space"),
        ({"text": "Tag. <!-- cid:a:b:c -->"}, "read back"),
        ({"text": "Tag. (learned 2020-01-01)"}, "read back"),
        ({"text": "## Forbidden\n<!-- a -->"}, "read back"),
        ({"text": "Tag\x1b[2J."}, "control characters"),
        ({"heading": "A\n**Event**: FORGED"}, "control characters"),
        ({"text": "**Methodology**: vibes", "heading": "Testing Posture"}, "'vibes'"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        Teaching(**{"text": HARMLESS} | options).lesson_in(tree_of())


def test_the_longest_lesson_is_accepted():
    assert filed(taught(tree_of(), "a" * 4000))[-1] == ("Corrections", "a" * 4000)


@pytest.mark.parametrize(
    ("text", "known"),
    [
        ("prices are kept in **cents**", "Prices are kept in cents."),
        ("Use floats", None),
        ("Logging customers' card numbers", None),
        (
            "Never call the tax service from a template",
            "NEVER call the tax service from a template.",
        ),
    ],
)
def test_a_lesson_is_known_only_where_the_same_words_mean_the_same(text, known):
    tree = tree_of({TEAM: "## Style\n\nNever:\n\n- Use floats\n"})
    _, rule = Teaching(text=text).lesson_in(tree)
    assert (rule and rule.text) == known
