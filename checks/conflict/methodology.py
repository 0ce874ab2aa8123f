"""AI-DLC refuses to load a project whose `Methodology` differs from the team's."""

import re
from collections.abc import Sequence

from checks.conflict.judge import Contradiction
from checks.finding import Level
from memory.fields import METHODOLOGIES, methodology
from memory.rule import Layer, Rule


def differing_methodology(rule: Rule, memory: Sequence[Rule]) -> list[Contradiction]:
    """Compare a team's or project's field with the other's. The org's is only a fallback."""
    if methodology(rule) not in METHODOLOGIES:
        return []
    return [
        Contradiction(
            other=other,
            quote=other.text,
            level=Level.FAILURE,
            reason=f"AI-DLC refuses to load {methodology(rule)} beside {methodology(other)}.",
        )
        for other in memory
        if {rule.layer, other.layer} == {Layer.TEAM, Layer.PROJECT}
        and methodology(other) in METHODOLOGIES
        and not _agree(*((rule, other) if rule.layer is Layer.TEAM else (other, rule)), memory)
    ]


def _agree(team: Rule, project: Rule, memory: Sequence[Rule]) -> bool:
    if methodology(project) != "custom":
        return methodology(project) == methodology(team)
    # A custom methodology is fine if its section includes the team's.
    section = (r for r in memory if (r.layer, r.heading) == (project.layer, project.heading))
    name = re.compile(rf"(?<![a-z]){methodology(team)}(?![a-z])", re.IGNORECASE)
    return any(name.search(rule.text) for rule in section)
