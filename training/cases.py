"""Labelled rules, each with the whole org file that it is judged against."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import regex

from memory.parse import parse
from memory.rule import Layer, Rule

DATA = Path(__file__).with_name("data")
# Never trained on, so that they can be used to choose thresholds.
HELD_OUT = frozenset(
    {
        "japanese-korean-quartz.md",
        "languages-games.md",
        "languages-kaden.md",
        "policies-retail.md",
        "practices-clinic.md",
    }
)


@dataclass(frozen=True)
class Case:
    org: Path
    rule: Rule
    conflicts: bool
    kind: str
    quote: str | None
    """The org's words that the rule contradicts, or else comes closest to."""
    sentence: str | None
    """The rule's words that contradict them."""

    @property
    def policy(self) -> tuple[Rule, ...]:
        return _org_rules(self.org)


def read_cases(path: Path, orgs: Path) -> list[Case]:
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return [
        Case(
            org=orgs / row["org"],
            rule=_project_rule(row["heading"], row["rule"]),
            conflicts=row["label"] == "conflict",
            kind=row["kind"],
            quote=row["quote"],
            sentence=row.get("sentence"),
        )
        for row in rows
    ]


def written_cases(*, held_out: bool) -> list[Case]:
    return [
        case
        for path in sorted(DATA.glob("cases/*.jsonl"))
        for case in read_cases(path, DATA / "orgs")
        if (case.org.name in HELD_OUT) == held_out
    ]


def overlap(one: str, other: str) -> bool:
    """Whether either text holds the other, whatever their markup and punctuation."""
    first, second = (regex.sub(r"[\W_]+", "", text).casefold() for text in (one, other))
    return first in second or second in first


@cache
def _org_rules(path: Path) -> tuple[Rule, ...]:
    return tuple(parse(path.read_text(encoding="utf-8"), path="org.md", layer=Layer.ORG).rules)


def _project_rule(heading: str, text: str) -> Rule:
    unwrapped = " ".join(text.split())
    return Rule(
        text=unwrapped, layer=Layer.PROJECT, path="project.md", heading=heading, line=1, end_line=1
    )
