"""Which rules a sensor enforces, and pairings that promise a check which never runs."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from checks.doctor.diagnosis import Diagnosis, of_line
from checks.doctor.front_matter import settings
from checks.finding import Ailment
from checks.sensors.manifests import Sensor, read_sensors
from checks.sensors.stages import Stage, read_stages
from memory.chain import Memory
from memory.document import split_lines
from memory.errors import FileError
from memory.rule import Rule
from memory.tree import Tree, read_text


@dataclass(frozen=True)
class Pair:
    sensor: str
    path: str
    line: int
    rule: Rule | None
    """None where front matter pairs the whole file."""


@dataclass
class Coverage:
    pairs: list[Pair] = field(default_factory=list)
    feedforward_only: list[str] = field(default_factory=list)
    """The files that say that no sensor is meant to enforce them."""
    diagnoses: list[Diagnosis] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def paired_coverage(tree: Tree, memory: Memory) -> Coverage:
    coverage = Coverage()
    sensors = read_sensors(tree).usable
    try:
        stages = read_stages(tree)
    except FileError as error:
        stages = {}
        coverage.notes.append(f"The stages could not be read. {error}")
    _pair_files(coverage, memory, sensors, stages)
    _pair_rules(coverage, tree, memory, sensors, stages)
    if not stages and any(sensors[pair.sensor].is_staged for pair in coverage.pairs):
        coverage.notes.append("With no stages to read, paired sensors were taken to be imported.")
    return coverage


def _pair_files(
    coverage: Coverage, memory: Memory, sensors: Mapping[str, Sensor], stages: Mapping[str, Stage]
) -> None:
    for path, document in {d.path: d for d in memory.documents.values()}.items():
        if (pairing := settings(document).get("pairing")) is None:
            continue
        name = pairing.value.removeprefix("aidlc-")
        missing = (
            f"This file is paired with the sensor {name}, which has no usable manifest here.",
            "Commit the manifest, correct the name, or write `pairing: feedforward-only`.",
        )
        if pairing.value == "feedforward-only":
            coverage.feedforward_only.append(path)
        elif fault := _why_idle(sensors[name], stages) if name in sensors else missing:
            coverage.diagnoses.append(_at(path, pairing.line, f"pairing: {pairing.value}", *fault))
        else:
            coverage.pairs.append(Pair(name, path, pairing.line, None))


def _pair_rules(
    coverage: Coverage,
    tree: Tree,
    memory: Memory,
    sensors: Mapping[str, Sensor],
    stages: Mapping[str, Stage],
) -> None:
    rules = [rule for rule in memory.passages if not rule.is_aside]
    missing = (
        "This sensor enforces a rule that no memory file holds.",
        "Give the rule's present hash, from `rulekeeper rules`, or remove the sensor.",
    )
    for sensor in sensors.values():
        if not (sensor.manifest and sensor.declaration and sensor.declaration.rule):
            continue
        rule = sensor.enforced(rules)
        if fault := _why_idle(sensor, stages) if rule else missing:
            lines = enumerate(split_lines(read_text(tree, sensor.manifest) or ""), start=1)
            line = next((number for number, text in lines if text.startswith("rule:")), 1)
            quote = f"rule: {sensor.declaration.rule}"
            coverage.diagnoses.append(_at(sensor.manifest, line, quote, *fault))
        elif rule:
            coverage.pairs.append(Pair(sensor.id, rule.path, rule.line, rule))


def _why_idle(sensor: Sensor, stages: Mapping[str, Stage]) -> tuple[str, str] | None:
    """The problem and its remedy, if the sensor never fires."""
    problem = f"The paired sensor {sensor.id} never runs, because"
    if sensor.files is None:
        return f"{problem} it matches no files.", "Give its manifest a `matches` glob."
    if sensor.is_staged and stages and not any(sensor.id in s.sensors for s in stages.values()):
        return f"{problem} no stage imports it.", "Add it to a stage's `sensors:` list."
    return None


def _at(path: str, line: int, quote: str, message: str, remedy: str) -> Diagnosis:
    return of_line(Ailment.PAIRING, path, line, quote=quote, message=message, remedy=remedy)
