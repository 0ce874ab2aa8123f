"""Run each sensor on the changed files that it applies to."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from time import perf_counter

from checks.change import Change
from checks.sensors import declarative
from checks.sensors.hit import CouldNotRun, Hit, Reading
from checks.sensors.manifests import Sensor
from checks.sensors.native.catalogue import NATIVE, Subject
from checks.sensors.patch import kind_of
from checks.sensors.stages import Stage, read_stages, record_of, stage_of
from memory.errors import FileError
from memory.tree import Kind, walk

Programs = Callable[[Sensor, Mapping[str, str]], Mapping[str, Reading]]
"""Runs a sensor's program on files, each given with its stage. The server has no such thing."""

NO_STAGE = "manual"


class Status(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    COULD_NOT_RUN = "could-not-run"
    DELEGATED = "delegated"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class Run:
    sensor: Sensor
    readings: Mapping[str, Reading] = field(default_factory=dict)
    stages: Mapping[str, str] = field(default_factory=dict)
    """The stage of each file."""
    seconds: float = 0
    put_off: tuple[Status, str] | None = None

    @property
    def hits(self) -> list[tuple[str, Hit]]:
        listed = ((path, hits) for path, hits in self.readings.items() if isinstance(hits, list))
        return [(path, hit) for path, hits in listed for hit in hits]

    @property
    def failures(self) -> dict[str, str]:
        """Each reason why the sensor could not run, with the first file that it held up."""
        causes: dict[str, str] = {}
        for path, reading in self.readings.items():
            if isinstance(reading, CouldNotRun):
                causes.setdefault(str(reading), path)
        return causes

    @property
    def status(self) -> Status:
        if self.put_off:
            return self.put_off[0]
        if self.failures:
            return Status.COULD_NOT_RUN
        return Status.FAILED if self.hits else Status.PASSED

    @property
    def note(self) -> str:
        return self.put_off[1] if self.put_off else " ".join(self.failures)


def run_sensors(
    change: Change, sensors: Iterable[Sensor], programs: Programs | None = None
) -> list[Run]:
    """The stages are the base's. A sensor that no changed file concerns is left out."""
    sensors = [sensor for sensor in sensors if sensor.among(change.sensed_paths)]
    stages: Mapping[str, Stage] | FileError = {}
    if any(sensor.is_staged for sensor in sensors):
        try:
            stages = read_stages(change.base)
        except FileError as error:
            stages = error
    runs = []
    for sensor in sensors:
        started = perf_counter()
        run = _run(change, sensor, stages, programs)
        if run.readings or run.put_off:
            runs.append(replace(run, seconds=perf_counter() - started))
    return runs


def _run(
    change: Change,
    sensor: Sensor,
    stages: Mapping[str, Stage] | FileError,
    programs: Programs | None,
) -> Run:
    files = [p for p in sensor.among(change.sensed_paths) if kind_of(change.result, p) is Kind.FILE]
    if isinstance(stages, FileError):
        if sensor.is_staged:
            return Run(sensor, dict.fromkeys(files, CouldNotRun(str(stages))))
        stages = {}
    native = None if sensor.declaration else NATIVE[sensor.id]
    if native and native.needs_stages and not stages and any(map(stage_of, files)):
        reason = "It needs the stage graph, and the harness folder is not committed."
        if sensor.is_blocking:
            return Run(sensor, dict.fromkeys(filter(stage_of, files), CouldNotRun(reason)))
        return Run(sensor, put_off=(Status.SKIPPED, reason))
    targets = {path: stage for path in files if (stage := _stage_for(sensor, path, stages))}
    if sensor.declaration is None:
        return Run(sensor, _sense_documents(change, sensor, targets, stages), targets)
    if not sensor.needs_a_program:
        return Run(sensor, declarative.sense(change, sensor.declaration, list(targets)), targets)
    if programs or not targets:
        return Run(sensor, programs(sensor, targets) if programs and targets else {}, targets)
    reason = "It runs a program, which `rulekeeper sense` does locally or in the repository's CI."
    return Run(sensor, put_off=(Status.DELEGATED, reason))


def _stage_for(sensor: Sensor, path: str, stages: Mapping[str, Stage]) -> str | None:
    """The stage in which the sensor fires on this file, or None if it does not."""
    own = stage_of(path)
    if not sensor.is_staged:
        return own or NO_STAGE
    if not stages:
        applies = sensor.declaration is not None or NATIVE[sensor.id].applies_without_stages(path)
        return (own or NO_STAGE) if applies else None
    importers = [slug for slug, stage in stages.items() if sensor.id in stage.sensors]
    if record_of(path) or sensor.declaration is None:
        return own if own in importers else None
    # Code lies outside the record, where nothing says which stage wrote it.
    return next(iter(importers), None)


def _sense_documents(
    change: Change, sensor: Sensor, targets: Collection[str], stages: Mapping[str, Stage]
) -> dict[str, Reading]:
    records = set(filter(None, map(record_of, targets)))
    beside = (path for record in records for path in walk(change.result, record))
    change.patch.load([path for path in beside if path.endswith((".md", ".json"))])
    readings: dict[str, Reading] = {}
    for path in targets:
        subject = Subject(tree=change.result, policy=change.base, path=path, stages=stages)
        try:
            readings[path] = NATIVE[sensor.id].sense(subject)
        except (CouldNotRun, FileError) as error:
            readings[path] = CouldNotRun(str(error))
    return readings
