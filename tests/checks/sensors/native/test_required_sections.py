import pytest

from checks.sensors.stages import Stage
from tests.checks.sensors.native.records import SPACE, assert_hit, changed, from_windows, sense

PATH = "inception/units-generation/unit-of-work-dependency.md"
TEMPLATE = f"/{SPACE}/memory/templates/unit-of-work-dependency.md"
FILES = {
    PATH: """## Order
## Edges
```yaml
units:
  - name: cart
    kind: service
    depends_on: []
  - name: "till"
    depends_on:
      - cart # for totals
```
"""
}


def hits(files, path=PATH, **options):
    return sense("required-sections", files, path, **options)


@pytest.mark.parametrize("files", [FILES, from_windows(FILES)])
def test_two_headings_and_sound_units_pass(files):
    assert hits(files) == []


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("## Order", "### Order", 2, "fewer than two"),
        ("## Order", "## Edges", 1, "fewer than two"),
        ("```yaml", "```text", 1, "No units are declared"),
        ("units:", "units: [cart]", 4, "No unit follows"),
        ('"till"', '""', 8, "no name"),
        ("service", "gadget", 5, '"gadget" is not a kind'),
        ("[]", "[till", 7, "not closed"),
        ("- cart #", "- crate #", 10, '"crate", which is not a unit'),
        ("[]", "[cart]", 7, '"cart" form a cycle'),
        ("[]", "[till]", 7, '"cart", "till" form a cycle'),
        ('"till"', "cart", 8, 'Two units are named "cart"'),
    ],
)
def test_one_fault(old, new, line, words):
    found = hits(changed(FILES, PATH, old, new))
    assert_hit([hit for hit in found if words in hit.message], line, words)


@pytest.mark.parametrize(
    ("path", "passes"),
    [
        ("inception/pricing/pricing-questions.md", False),
        ("inception/pricing/pricing-timestamp.md", True),
        ("inception/pricing/traceability.json", True),
        ("inception/pricing/memory.md", True),
        ("audit/laptop.md", True),
        ("aidlc-state.md", True),
    ],
)
def test_bookkeeping_needs_no_headings(path, passes):
    assert (hits({path: "One line.\n"}, path) == []) == passes


def test_the_base_branch_supplies_the_template():
    template = {TEMPLATE: "## Order\n## Risks\n## Edges\n"}
    assert_hit(hits(FILES, policy=template), 2, '"## Risks" is missing')
    assert hits(FILES | template) == []


def test_a_template_replaces_the_count():
    assert hits(changed(FILES, PATH, "## Order", ""), policy={TEMPLATE: "## Edges"}) == []


def test_a_template_binds_only_deliverables():
    stage = Stage("units-generation", "inception", produces=("unit-of-work",))
    assert hits(FILES, policy={TEMPLATE: "## Risks"}, stages=[stage]) == []
