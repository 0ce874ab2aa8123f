import pytest
from hypothesis import given
from hypothesis import strategies as st

from checks.doctor.examine import CODES, FIX
from checks.doctor.repair import plan_repairs
from memory.chain import load
from tests.checks.doctor.visiting import found, tree_of, visit
from tests.harness.sample import PROJECT

DAY, LATER = "(affirmed 2026-03-01)", "(amended 2026-04-01)"
LEARNED = "- Tax is rounded last. (learned 2026-03-02) <!-- cid:design:c1 -->"
WRAPPED = f"- NEVER ship on {DAY}\na Friday. {DAY}\n"


def fixed(text):
    edit = plan_repairs(load(tree_of({PROJECT: text})), CODES).edit
    return edit[PROJECT].decode() if edit else text


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("code", "before", "after"),
    [
        ("fragment", WRAPPED, f"- NEVER ship on a Friday. {DAY}\n"),
        ("fragment", f"NEVER ship {DAY}\nlate. {LATER}", f"NEVER ship late. {DAY} {LATER}"),
        (
            "fragment",
            f"- A:\n  - 金曜に {DAY}\n  出さない {DAY}\n",
            f"- A:\n  - 金曜に出さない {DAY}\n",
        ),
        ("placeholder", f"None. {DAY}\n- NEVER guess.\n", "- NEVER guess.\n"),
        ("placeholder", "- None.\n\n## Mandated\n", "## Mandated\n"),
        ("glued", f"<!-- Lessons. -->{LEARNED}\n", f"<!-- Lessons. -->\n{LEARNED}\n"),
    ],
)
def test_debris_is_reported_and_repaired(code, before, after, end):
    before, after = (f"\ufeff## Forbidden\n\n{text}".replace("\n", end) for text in (before, after))
    [diagnosis] = visit({PROJECT: before}, only=["fragment", "placeholder", "glued"]).diagnoses
    assert (diagnosis.finding.code, diagnosis.section, diagnosis.remedy) == (code, "Forbidden", FIX)
    assert fixed(before) == after


@pytest.mark.parametrize(
    "text",
    [
        f"## Forbidden\n\n- NEVER ship on\n  a Friday. {DAY}\n",
        f"## Forbidden\n\nNEVER ship late. {DAY}\nNEVER guess. {DAY}\n",
        "## Forbidden\n\nExceptions:\n\n- None.\n",
        "## Forbidden\n\n### Exceptions\n\nNone.\n",
        "## Scope Overrides\n\nNone.\n",
        "## Forbidden\n\n<!-- For example\nNone.\n-->\n",
        f"## Forbidden\n\n```\nNone.\n{WRAPPED}```\n",
        "## Forbidden\n\n- None of the tests may sleep.\n\n---\n",
    ],
)
def test_what_only_looks_like_debris_is_left(text):
    assert (found({PROJECT: text}), fixed(text)) == ([], text)


@pytest.mark.parametrize(
    "risky",
    [
        f"Be brief.\nNone. {DAY}\nBe kind.\n",  # without it, two rules would be one
        f"<!-- plugin:ops:rules:1:ab -->\n- Page {DAY}\nfirst. {DAY}\n<!-- /plugin:ops -->\n",
    ],
)
def test_a_risky_repair_is_left_to_a_person_and_the_rest_is_made(risky):
    after = fixed(f"## Forbidden\n\n{risky}\n{WRAPPED}")
    assert after == f"## Forbidden\n\n{risky}\n- NEVER ship on a Friday. {DAY}\n"
    [diagnosis] = visit({PROJECT: after}).diagnoses
    assert diagnosis.remedy != FIX


PARTS = [WRAPPED, f"None. {DAY}\n", "- None.\n", "\n", "Be brief.\n", "Except:\n", "## Mandated\n"]
PARTS += [f"{LEARNED}\n", LEARNED, "<!-- Note. -->", f"  - and {LATER}\n", f"NEVER guess {DAY}\n"]


@given(st.lists(st.sampled_from(PARTS), max_size=8))
def test_repairs_keep_every_rule_and_need_one_run(parts):
    def rules(text):
        passages = load(tree_of({PROJECT: text})).passages
        return [(rule.text, rule.setting, rule.learned, rule.cid) for rule in passages]

    before = "## Forbidden\n" + "".join(parts)
    after = fixed(before)
    assert rules(after) == rules(before)
    assert fixed(after) == after
