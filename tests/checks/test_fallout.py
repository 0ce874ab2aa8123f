from tests.checks.gating import gate
from tests.harness.sample import CONFLICTS_WITH_TEAM, FILES, HARMLESS, ORG, PROJECT, TEAM, plus

TABS, SPACES = "Indent with tabs.", "Indent with spaces."


def conflicts(edit, base):
    return [f for f in gate(edit, base).findings if f.code == "conflict"]


def test_a_new_broader_rule_warns_of_the_narrower_ones_that_it_contradicts():
    for broader in (ORG, TEAM):
        [finding] = conflicts(plus(broader, SPACES), plus(PROJECT, HARMLESS, TABS))
        assert (finding.level, finding.path, finding.rule.text) == ("warning", PROJECT, TABS)
        assert (finding.related[0].path, finding.related[0].quote) == (broader, SPACES)


def test_a_contradiction_that_was_there_before_is_not_listed():
    reworded = {TEAM: FILES[TEAM].replace("RabbitMQ.", "RabbitMQ. Name them after their job.")}
    assert conflicts(reworded, plus(PROJECT, CONFLICTS_WITH_TEAM)) == []
