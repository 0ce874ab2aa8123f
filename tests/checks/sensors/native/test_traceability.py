import json

import pytest

from checks.sensors.hit import CouldNotRun
from tests.checks.sensors.native.records import assert_hit, changed, from_windows, sense

REQUIREMENTS = "inception/requirements-analysis/requirements.md"
STORIES = "inception/user-stories/stories.md"
UNITS = "inception/units-generation/unit-of-work-dependency.md"
MAP = "inception/units-generation/unit-of-work-story-map.md"
RULES = "construction/cart/functional-design/rules.md"
SECURITY = "construction/cart/nfr-requirements/security-requirements.md"
TELLING, PLAN, DOMAIN = (
    f"inception/{stage}/traceability.json"
    for stage in ("user-stories", "units-generation", "domain-design")
)
DESIGN, QUALITY, SAFEGUARDS, HOSTING, CODE = (
    f"construction/cart/{stage}/traceability.json"
    for stage in (
        "functional-design",
        "nfr-requirements",
        "nfr-design",
        "infrastructure-design",
        "code-generation",
    )
)


def table(targets):
    """The ids are on line 2, and the rows start on line 4."""
    rows = (json.dumps({"id": one, "status": "OK", "target": to}) for one, to in targets.items())
    ids, coverage = json.dumps(list(targets)), ",\n".join(rows)
    return f'{{\n"upstream_ids": {ids},\n"coverage": [\n{coverage}\n]}}'


FILES = {
    REQUIREMENTS: "FR1 has FR1.1. 支払いはFR2です。NFR1 is speed.",
    STORIES: "US1.1 with AC1.1.1, and US2.1 with AC2.1.1.",
    UNITS: "```yaml\nunits:\n- name: cart\n  kind: service\n- name: till\n```\n",
    "inception/units-generation/unit-of-work.md": "| U1 | `u1-cart` |\n| U2 | `u2-till` |\n",
    MAP: "| US1.1 | FR1.1 | U1 | |\n| US2.1 | FR2 | till | reads from U1 |\n",
    RULES: "BR1.1 caps a basket.",
    SECURITY: "NFR1.1",
    "construction/cart/nfr-design/security-design.md": "NFR1.1",
    "/src/cart.py": "",
    TELLING: table({"FR1.1": "US1.1", "FR2": "US2.1", "NFR1": "US1.1, US2.1"}),
    DOMAIN: table({"US1.1": "Basket", "US2.1": "Till"}),
    PLAN: table({"US1.1": "cart", "US2.1": "U2"}),
    DESIGN: table({"AC1.1.1": "BR1.1"}),
    QUALITY: table({"NFR1": "NFR1.1"}),
    SAFEGUARDS: table({"NFR1.1": "a cache"}),
    HOSTING: table({"NFR1.1": "a CDN"}),
    CODE: table({"AC1.1.1": "src/cart.py", "NFR1.1": "./src/cart.py", "BR1.1": "src\\cart.py"}),
}
TABLES = [path for path in FILES if path.endswith(".json")]


def hits(files, path):
    return sense("traceability", files, path)


@pytest.mark.parametrize("files", [FILES, from_windows(FILES)])
@pytest.mark.parametrize("path", TABLES)
def test_a_full_table_passes(files, path):
    assert hits(files, path) == []


@pytest.mark.parametrize(
    ("path", "old", "new", "line", "words"),
    [
        (DOMAIN, '"OK"', '"GAP"', 4, "is a gap"),
        (DOMAIN, '"OK"', '"Done"', 4, 'status "Done"'),
        (DOMAIN, '"Till"', '" "', 5, "without a target"),
        (DOMAIN, '"Till"', "\n7", 5, "coverage.target"),
        (DOMAIN, '"Till"', "Till", 5, "not valid JSON"),
        (DOMAIN, '"Till"', "[" * 5000, 5, "not valid JSON"),
        (DOMAIN, '"upstream_ids"', '"ids"', 1, "upstream_ids: Field required"),
        (DOMAIN, '"coverage": [', '"coverage": [], "old": [', 3, "Nothing is covered"),
        (DOMAIN, '"US2.1"]', '"US2.1",\n"US3.1"]', 3, 'no row for "US3.1"'),
        (DOMAIN, "\n]", ',\n{"id": "X", "status": "OK", "target": "Y"}]', 6, "not in upstream_ids"),
        (DOMAIN, "\n]", '],\n"reverse": [{"id": "X", "status": "ORPHAN"}]', 6, "traces to nothing"),
        (TELLING, '"US2.1"', '"US9.9"', 5, '"US9.9", not in stories.md'),
        (PLAN, '"U2"', '"U3"', 5, "not a unit"),
        (PLAN, '"cart"', '"till"', 4, "is not given to"),
        (CODE, "src/cart.py", "src", 4, "not a file"),
        (CODE, "src/cart.py", "/src/cart.py", 4, "not a file"),
        (CODE, "src/cart.py", "../src/cart.py", 4, "not a file"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_one_fault_in_the_table(path, old, new, line, words):
    assert_hit(hits(changed(FILES, path, old, new), path), line, words)


@pytest.mark.parametrize(
    ("path", "source", "text", "line", "words"),
    [
        (TELLING, REQUIREMENTS, "速度はFR3です", 2, 'also trace "FR3"'),
        (TELLING, REQUIREMENTS, None, 2, "requirements.md, which is missing"),
        (DOMAIN, STORIES, "US3.1", 2, 'also trace "US3.1"'),
        (DOMAIN, STORIES, "No numbers.", 2, "has no ids"),
        (DOMAIN, STORIES, None, 2, 'also trace "FR1.1", "FR2".'),
        (PLAN, UNITS, "", 2, "must be repaired"),
        (DESIGN, UNITS, "```yaml\nunits:\n- name: till\n```", 2, 'no unit "cart"'),
        (DESIGN, MAP, "| US1.1, US2.1 | U1, U2 |", 2, 'also trace "AC2.1.1"'),
        (DESIGN, MAP, "| US1.1 | U2 |", 2, "gives this unit nothing"),
        (DESIGN, STORIES, None, 2, 'also trace "FR1.1".'),
        (DESIGN, RULES, "BR1.1 BR1.2", 3, 'calls for "BR1.2"'),
        (QUALITY, REQUIREMENTS, "NFR1 NFR2", 2, 'also trace "NFR2"'),
        (SAFEGUARDS, SECURITY, "NFR1.2", 2, 'also trace "NFR1.2"'),
        (SAFEGUARDS, SECURITY, None, 2, "no documents to trace"),
        (SAFEGUARDS, SECURITY, "", 2, "no ids such as"),
        (CODE, RULES, "BR1.2", 2, 'also trace "BR1.2"'),
    ],
)
def test_one_change_upstream(path, source, text, line, words):
    assert_hit(hits(FILES | {source: text}, path), line, words)


def test_a_deferred_story_still_needs_a_unit():
    files = changed(FILES, PLAN, '"OK"', '"Deferred"')
    assert hits(files, PLAN) == []
    assert_hit(hits(changed(files, MAP, "U1", ""), PLAN), 3, 'No unit builds "US1.1"')


def test_a_rule_may_be_explained_in_reverse():
    reverse = '], "reverse": [{"id": "BR1.2", "status": "N/A", "target": "law"}]'
    assert hits(changed(FILES, DESIGN, "\n]", reverse) | {RULES: "BR1.1 BR1.2"}, DESIGN) == []


def test_a_ui_unit_needs_no_rules():
    files = FILES | {RULES: None}
    assert_hit(hits(files, DESIGN), 2, "rules.md, which is missing")
    assert hits(changed(files, UNITS, "service", "ui"), DESIGN) == []


@pytest.mark.parametrize("row", ["[S] nfr-requirements — EXECUTE", "[ ] nfr-requirements — SKIP"])
def test_a_skipped_stage_is_passed_over(row):
    files = FILES | {SECURITY: None, "aidlc-state.md": f"- {row}\n"}
    assert_hit(hits(files, SAFEGUARDS), 2, 'also trace "NFR1"')


def test_work_without_units_owes_everything():
    path = "construction/code-generation/traceability.json"
    assert_hit(hits(FILES | {path: FILES[CODE]}, path), 2, 'also trace "AC2.1.1"')


def test_a_team_may_number_requirements_its_own_way():
    files = FILES | {REQUIREMENTS: "See REQ-1.", TELLING: table({"REQ-1": "US1.1"})}
    assert hits(files, TELLING) == []
    assert_hit(hits(files | {REQUIREMENTS: "Fast."}, TELLING), 2, "has no ids")


def test_an_unknown_stage_is_not_a_pass():
    path = "inception/pricing/traceability.json"
    with pytest.raises(CouldNotRun, match="pricing"):
        hits({path: FILES[DOMAIN]}, path)
