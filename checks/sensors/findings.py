"""What sensors read, as findings."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cache

from checks.change import Change
from checks.finding import Code, Finding, Level, Related, format_finding
from checks.sensors.hit import CouldNotRun
from checks.sensors.places import manifest_id
from checks.sensors.run import Run
from memory.errors import FileError
from memory.tree import read_text


def sensor_findings(change: Change, runs: Sequence[Run]) -> Iterator[Finding]:
    for run in runs:
        yield from _hits(change, run)
        for cause, path in run.failures.items():
            held_up = [p for p, reading in run.readings.items() if isinstance(reading, CouldNotRun)]
            version = [change.result.digest(path) for path in held_up]
            yield _could_not_run(run.sensor.id, run.sensor.is_blocking, path, 1, cause, version)


def _hits(change: Change, run: Run) -> Iterator[Finding]:
    sensor = run.sensor
    is_paired = run.hits and sensor.declaration and sensor.declaration.rule
    rule = sensor.enforced(change.before.passages) if is_paired else None
    seen: Counter[tuple[str, ...]] = Counter()

    @cache
    def lines(path: str) -> list[bytes]:
        try:
            return change.result.read(path).split(b"\n")
        except FileNotFoundError:  # a deletion can set off `changes_with`
            return []

    is_about_a_line = (
        not (sensor.is_declarative and sensor.declaration) or sensor.declaration.forbid
    )
    for path, hit in run.hits:
        text = b"".join(lines(path)[hit.line - 1 : hit.line]) if is_about_a_line else b""
        about = (path, hit.message, text.decode(errors="replace").strip())
        seen[about] += 1
        yield Finding(
            code=sensor.id,
            level=Level.FAILURE if sensor.is_blocking else Level.WARNING,
            path=path,
            line=hit.line,
            message=hit.message,
            about=(*about, str(seen[about])),
            related=(Related(rule.path, rule.line, rule.text, only_in_base=True),) if rule else (),
            suggestion=hit.suggestion,
        )


def broken_sensor_findings(change: Change, wanted: Collection[str]) -> Iterator[Finding]:
    """For the base's manifests that cannot be read, unless this change mends them."""
    for path, error in change.sensors.broken.items():
        name = manifest_id(path)
        if path not in change.versions and name in wanted:
            blocks = _asks_to_block(change, path)
            yield _could_not_run(name, blocks, path, error.line, error.problem, change.patch.paths)


def _asks_to_block(change: Change, path: str) -> bool:
    try:
        return bool(re.search(r"severity:\W*blocking", read_text(change.base, path) or ""))
    except FileError:
        return False


def _could_not_run(
    name: str, blocks: bool, path: str, line: int, cause: str, version: Sequence[str]
) -> Finding:
    return Finding(
        code=Code.UNCHECKED if blocks else name,
        level=Level.FAILURE if blocks else Level.WARNING,
        path=path,
        line=line,
        message=f"The sensor {name} could not run. {cause}",
        about=(name, cause, *version),
    )


def manifest_findings(change: Change) -> Iterator[Finding]:
    """Faults in the manifests that the change adds or edits."""
    proposed = change.proposed_sensors
    for path, error in proposed.broken.items():
        if path in change.versions:
            yield format_finding(error, change.versions[path][1])
    for sensor in proposed.usable.values():
        name = sensor.declaration.rule if sensor.declaration else None
        is_changed = sensor.manifest in change.versions
        if sensor.manifest and is_changed and name and not sensor.enforced(change.after.passages):
            problem = (
                f"No rule is {name!r}. Give a hash from `rulekeeper rules`, or the rule's text."
            )
            yield format_finding(FileError(sensor.manifest, 1, problem), name, Level.WARNING)
