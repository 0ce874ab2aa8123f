"""The ids that a stage must trace, read from the documents of the stages before it."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property

from checks.sensors.native.story_map import StoryMap
from checks.sensors.native.subject import STATE, Subject, quoted
from checks.sensors.native.units import UNITS_FILE, Unit, read_units

FR = r"FR\d++(?:\.\d++)?"
NFR = r"NFR\d++(?!\.\d)"
NFR_DETAIL = r"NFR\d++\.\d++"
STORY = r"US\d++\.\d++"
CRITERION = r"AC\d++\.\d++\.\d++"
RULE = r"BR\d++\.\d++"

STORIES = "inception/user-stories/stories.md"
_REQUIREMENTS = "inception/requirements-analysis/requirements.md"
_PLAN = "inception/units-generation"
_STORY_MAP = f"{_PLAN}/unit-of-work-story-map.md"
_QUALITIES = ("performance", "security", "scalability", "reliability")
_NFR_FILES = {
    "nfr-requirements": [f"{quality}-requirements.md" for quality in _QUALITIES],
    "nfr-design": [*(f"{quality}-design.md" for quality in _QUALITIES), "logical-components.md"],
}


class Untraceable(Exception):
    """A document that the table depends on is missing or of no use. The message is for a hit."""


def find_ids(text: str, *patterns: str) -> list[str]:
    # ASCII, because Japanese and Chinese put no space around an id.
    return list(dict.fromkeys(re.findall(rf"\b(?:{'|'.join(patterns)})\b", text, re.ASCII)))


def leaves(ids: Iterable[str]) -> list[str]:
    """Without the requirements that are traced through their parts, as FR1 is through FR1.1."""
    unique = dict.fromkeys(ids)
    parents = {one.rpartition(".")[0] for one in unique if one.startswith(("FR", "NFR"))}
    return [one for one in unique if one not in parents]


class Upstream:
    """Paths are relative to the record."""

    def __init__(self, subject: Subject, declared: list[str]) -> None:
        self.subject = subject
        self._declared = declared

    def owed(self) -> list[str]:
        unit = self.subject.unit
        if unit and unit not in self.units:
            raise Untraceable(f"{UNITS_FILE} has no unit {quoted(unit)}. Declare it there.")
        return leaves(TRACED_STAGES[self.subject.slug](self))

    def has(self, path: str) -> bool:
        return self.subject.has(f"{self.subject.record}/{path}")

    def text(self, path: str) -> str:
        if (text := self.subject.read(f"{self.subject.record}/{path}")) is None:
            raise Untraceable(f"This table depends on {path}, which is missing. Commit it.")
        return text

    def ids(self, path: str, *patterns: str) -> list[str]:
        if not (ids := find_ids(self.text(path), *patterns)):
            raise Untraceable(f"{path} has no ids of the kind traced here. Number its entries.")
        return ids

    def own(self, stage: str, name: str) -> str:
        """A file that another stage wrote for the same unit."""
        return "/".join(filter(None, ("construction", self.subject.unit, stage, name)))

    @cached_property
    def units(self) -> dict[str, Unit]:
        path, unit = f"{_PLAN}/{UNITS_FILE}", self.subject.unit
        if self.subject.slug != "units-generation" and not (unit and self.has(path)):
            return {unit: Unit(unit, 1)}
        units = read_units(self.text(path))
        if units.faults:
            raise Untraceable(f"{path} must be repaired first. {units.faults[0].message}")
        return units.by_name

    @cached_property
    def story_map(self) -> StoryMap:
        table = f"{_PLAN}/unit-of-work.md"
        return StoryMap(
            self.text(_STORY_MAP), self.units, self.text(table) if self.has(table) else ""
        )

    def _requirements(self, *patterns: str) -> list[str]:
        text = self.text(_REQUIREMENTS)
        # A team may number them its own way, such as REQ-1. Then the table says which there are.
        words = {word.rstrip(".") for word in re.findall(r"[\w.-]+", text, re.ASCII)}
        if not find_ids(text, *patterns) and words.issuperset(self._declared):
            return self._declared
        return self.ids(_REQUIREMENTS, *patterns)

    def _assigned(self, *patterns: str) -> list[str] | None:
        """The unit's share by the story map. None where the work is not shared out."""
        if not self.subject.unit or not self.has(_STORY_MAP):
            return None
        if not (owed := self.story_map.owed_by(self.subject.unit)) and self.has(STORIES):
            raise Untraceable(f"{_STORY_MAP} gives this unit nothing. Add its rows there.")
        return find_ids(" ".join(owed), *patterns)

    def _behaviour(self, *patterns: str) -> list[str]:
        """Acceptance criteria where stories were written, else requirements."""
        if not self.has(STORIES):
            share = self._assigned(*patterns)
            return self._requirements(*patterns) if share is None else share
        criteria = self.ids(STORIES, CRITERION)
        if (share := self._assigned(STORY)) is None:
            return criteria
        stories = set(share)
        return [one for one in criteria if f"US{one[2:].rpartition('.')[0]}" in stories]

    def _details(self, stage: str) -> list[str] | None:
        paths = [path for name in _NFR_FILES[stage] if self.has(path := self.own(stage, name))]
        return find_ids("\n".join(map(self.text, paths)), NFR_DETAIL) if paths else None

    def _latest_details(self, *stages: str) -> list[str]:
        state = self.text(STATE) if self.has(STATE) else ""
        for stage in stages:
            if ids := self._details(stage):
                return ids
            skipped = rf"(?m)^- \[(?:S\] {stage} |.\] {stage} \W+SKIP)"
            if ids is None and not re.search(skipped, state):
                raise Untraceable(f"{self.own(stage, '')} has no documents to trace. Commit them.")
            if ids == [] and self._details("nfr-requirements") is not None:
                raise Untraceable(f"{self.own(stage, '')} has no ids such as NFR1.1. Add them.")
        return self._requirements(NFR)

    def _stories(self) -> list[str]:
        return self.ids(STORIES, STORY) if self.has(STORIES) else self._requirements(FR)

    def _qualities(self) -> list[str]:
        share = None if self.has(STORIES) else self._assigned(NFR)
        return share or self._requirements(NFR)

    def _everything(self) -> list[str]:
        path = self.own("functional-design", "rules.md")
        rules = find_ids(self.text(path), RULE) if self.has(path) else []
        return [*self._behaviour(FR, NFR), *(self._details("nfr-requirements") or []), *rules]


TRACED_STAGES: Mapping[str, Callable[[Upstream], list[str]]] = {
    "user-stories": lambda upstream: upstream._requirements(FR, NFR),
    "domain-design": Upstream._stories,
    "units-generation": Upstream._stories,
    "functional-design": lambda upstream: upstream._behaviour(FR),
    "nfr-requirements": Upstream._qualities,
    "nfr-design": lambda upstream: upstream._latest_details("nfr-requirements"),
    "infrastructure-design": lambda upstream: upstream._latest_details(
        "nfr-design", "nfr-requirements"
    ),
    "code-generation": Upstream._everything,
}
