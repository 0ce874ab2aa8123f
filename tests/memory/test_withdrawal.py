import pytest

from memory import audit
from memory.tree import read_text
from memory.withdrawal import withdraw
from tests.harness.sample import FILES, HARMLESS, PROJECT, TEAM, plus
from tests.memory.files import edited, filed, rule_in, taught, tree_of

BASE = tree_of()
CENTS = "Prices are kept in cents."


def without(head, text, base=BASE):
    return edited(head, withdraw(base, head, [rule_in(head, text)])[1])


@pytest.mark.parametrize("project", [FILES[PROJECT], "\ufeff# Rules\r\n- A.", None])
def test_a_withdrawn_learning_leaves_no_trace(project):
    base = tree_of({PROJECT: project})
    after = without(taught(base, HARMLESS, heading="Data"), HARMLESS, base)
    assert read_text(after, PROJECT) == project
    assert audit.own_shards(after, "default") == set()


def test_other_learnings_and_their_rows_stay():
    kept = taught(BASE, "Sign tags.")
    after = without(taught(kept, HARMLESS), HARMLESS)
    assert read_text(after, PROJECT) == read_text(kept, PROJECT)
    assert audit.own_shards(after, "default") == {audit.shard_path("default", "Sign tags.")}


def test_a_reworded_rule_is_as_it_was():
    head = tree_of({PROJECT: FILES[PROJECT].replace("cents", "\n  euros") + "- Tag.\n"})
    after = without(head, "Prices are kept in euros.")
    assert read_text(after, PROJECT) == FILES[PROJECT] + "- Tag.\n"


def test_a_moved_rule_goes_home():
    head = tree_of({PROJECT: FILES[PROJECT].replace(f"- {CENTS}\n", "")} | plus(TEAM, CENTS))
    after = without(head, CENTS)
    assert (read_text(after, PROJECT), read_text(after, TEAM)) == (FILES[PROJECT], FILES[TEAM])


def test_nested_items_go_with_their_parent():
    head = tree_of(plus(PROJECT, "Releases\n  - are signed", "Tag."))
    assert filed(without(head, "Releases")) == [*filed(BASE), ("Corrections", "Tag.")]


def test_the_next_rule_of_a_paragraph_does_not_join_the_one_above():
    head = tree_of(plus(PROJECT, "ALWAYS tag.\nNEVER force."))
    assert filed(without(head, "ALWAYS tag.")) == [*filed(BASE), ("Corrections", "NEVER force.")]
