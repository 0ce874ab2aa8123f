"""The units of work, and what each depends on, as unit-of-work-dependency.md declares them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter

from checks.sensors.hit import Hit
from checks.sensors.native.markdown import fences
from checks.sensors.native.subject import listed, quoted

UNITS_FILE = "unit-of-work-dependency.md"

_KINDS = ("service", "spec", "ui", "packaging", "library")
_OPENS = re.compile(r"^[ \t]*+units[ \t]*+:", re.MULTILINE)
_FIELD = re.compile(r"(-\s++name|depends_on|kind)\s*+:(.*)")
_COMMENT = re.compile(r"(?<!\S)#.*")


@dataclass
class Unit:
    name: str
    line: int
    kind: str = ""
    depends_on: dict[str, int] = field(default_factory=dict)
    """With the line on which each is named."""


@dataclass(frozen=True)
class Units:
    by_name: dict[str, Unit]
    faults: list[Hit]


def read_units(text: str) -> Units:
    for first, language, block in fences(text):
        if language in ("yaml", "yml") and (opening := _OPENS.search(block)):
            line = first + block.count("\n", 0, opening.start())
            return _declared(block[opening.end() :].split("\n"), line)
    remedy = 'Add a fenced yaml block with "units:", and a name and depends_on for each unit.'
    return Units({}, [Hit(1, f"No units are declared in a form that AI-DLC can read. {remedy}")])


def _declared(lines: list[str], first: int) -> Units:
    """By lines, as AI-DLC reads them: it would refuse other ways to write the same YAML."""
    units: list[Unit] = []
    faults = []
    key = ""
    for number, written in enumerate(lines, first):
        line = _COMMENT.sub("", written).strip()
        if found := _FIELD.fullmatch(line):
            key, line = found[1], found[2].strip()
        elif line and not line.startswith("- "):
            key = ""
        if found and key.endswith("name"):
            units.append(Unit(line.strip("\"'"), number))
        elif line and not units:
            break
        elif found and key == "kind":
            units[-1].kind = line.strip("\"'")
        elif line and key == "depends_on":
            if line.startswith("[") != line.endswith("]"):
                faults.append(Hit(number, "This list is not closed. Keep [ and ] on one line."))
            names = (name.strip("\"' \t") for name in line.strip("-[] ").split(","))
            units[-1].depends_on.update((name, number) for name in names if name)
    if not units:
        faults.append(Hit(first, 'No unit follows "units:". Start a line with "- name:" for each.'))
    by_name = {unit.name: unit for unit in reversed(units)}
    return Units(by_name, [*faults, *_faults(units, by_name), *_cycle(by_name)])


def _faults(units: list[Unit], by_name: dict[str, Unit]) -> Iterator[Hit]:
    for unit in units:
        if not unit.name:
            yield Hit(unit.line, "This unit has no name. Give it one.")
        elif by_name[unit.name] is not unit:
            yield Hit(unit.line, f"Two units are named {quoted(unit.name)}. Rename one.")
        if unit.kind and unit.kind not in _KINDS:
            remedy = f"Use one of: {', '.join(_KINDS)}."
            yield Hit(unit.line, f"{quoted(unit.kind)} is not a kind of unit. {remedy}")
        for name, line in unit.depends_on.items():
            if name not in by_name:
                problem = f"{quoted(unit.name)} depends on {quoted(name)}, which is not a unit."
                yield Hit(line, f"{problem} Declare it, or correct the name.")


def _cycle(units: dict[str, Unit]) -> Iterator[Hit]:
    try:
        TopologicalSorter({name: unit.depends_on for name, unit in units.items()}).prepare()
    except CycleError as error:
        circle = error.args[1]
        problem = f"The dependencies of {listed(sorted(circle[1:]))} form a cycle."
        yield Hit(units[circle[1]].depends_on[circle[0]], f"{problem} Remove one of them.")
