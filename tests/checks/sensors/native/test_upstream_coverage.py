import pytest

from checks.sensors.hit import CouldNotRun
from checks.sensors.stages import Stage
from tests.checks.sensors.native.records import SPACE, assert_hit, changed, sense

STAGES = [
    Stage("reverse-engineering", "inception", ("architecture",)),
    Stage("pricing", "inception", ("price-list",)),
    Stage("modelling", "construction", ("entities",)),
    Stage(
        "billing",
        "construction",
        ("invoices", "billing-questions"),
        ("refunds",),
        ("price-list", "architecture", "entities"),
    ),
]
FOLDER = "construction/till/billing"
PATH = f"{FOLDER}/invoices.md"
FILES = {"inception/pricing/price-list.md": "", PATH: "Totals follow price-list."}
UNCITED = changed(FILES, PATH, "price-list", "the tariff")


def hits(files, path=PATH):
    return sense("upstream-coverage", files, path, STAGES)


@pytest.mark.parametrize(
    "form",
    ["`Price-List.md`", "[[price-list]]", "表はprice-listに", "pricing/", "inception/pricing"],
)
def test_forms_of_citation(form):
    assert hits(changed(FILES, PATH, "price-list", form)) == []


@pytest.mark.parametrize("form", ["old-price-list", "price-lists", "pricing", "re-pricing/"])
def test_near_misses(form):
    assert_hit(hits(changed(FILES, PATH, "price-list", form)), 1, '"price-list"')


@pytest.mark.parametrize(
    ("sibling", "counts"), [("refunds", True), ("billing-questions", False), ("memory", False)]
)
def test_deliverables_are_searched_together(sibling, counts):
    assert (hits(UNCITED | {f"{FOLDER}/{sibling}.md": "price-list"}) == []) == counts


def test_a_contribution_rests_on_the_deliverables():
    path = f"{FOLDER}/contributions/agent.md"
    assert hits(FILES | {path: "Agreed."}, path) == []


def test_questions_pass_until_there_is_a_deliverable():
    path = f"{FOLDER}/billing-questions.md"
    assert hits(FILES | {PATH: None, path: ""}, path) == []
    assert_hit(hits(UNCITED | {path: "price-list"}, path), 1, '"price-list"')


def test_only_what_was_written_for_this_unit_is_owed():
    assert hits(FILES | {"construction/cart/modelling/entities.md": ""}) == []
    assert_hit(hits(FILES | {"construction/till/modelling/entities.md": ""}), 1, '"entities"')


def test_knowledge_of_the_code_lies_outside_the_record():
    assert_hit(hits(FILES | {f"/{SPACE}/codekb/web/architecture.md": ""}), 1, '"architecture"')


def test_an_unknown_stage_is_not_a_pass():
    with pytest.raises(CouldNotRun, match="billing"):
        sense("upstream-coverage", FILES, PATH)
