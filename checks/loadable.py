"""Files that could not be loaded, and edits to files that nothing loads."""

from collections.abc import Iterator

from checks.change import Change
from checks.config import CONFIG_PATH, read_config
from checks.finding import Finding, Level, format_finding
from checks.rulings import proposed_paths, read_ruling
from checks.sensors.manifests import sensor_ids
from checks.watched import MISNAMED_CONFIG, unloaded_files
from memory.errors import FileError


def format_findings(change: Change) -> Iterator[Finding]:
    yield from _memory_faults(change)
    yield from _control_faults(change)
    for path in unloaded_files(change.result):
        if path in change.versions and (version := change.versions[path][1]):
            yield format_finding(FileError(path, 1, _why_unloaded(path)), version, Level.WARNING)


def _memory_faults(change: Change) -> Iterator[Finding]:
    for slot, error in change.after.unreadable.items():
        if slot.path in change.versions:
            yield format_finding(error, change.versions[slot.path][1])
    for _, old, document in change.documents:
        known = {error.problem for error in old.problems} if old else set()
        for error in document.problems:
            if error.problem not in known:
                yield format_finding(error, "")


def _control_faults(change: Change) -> Iterator[Finding]:
    for path in proposed_paths(change):
        try:
            read_ruling(change.result, path)
        except FileError as error:
            yield format_finding(error, change.versions[path][1])
    # The configuration may name a sensor that the change takes away.
    if CONFIG_PATH in change.versions or {*sensor_ids(change.base)} - {*sensor_ids(change.result)}:
        try:
            read_config(change.result)
        except FileError as error:
            yield format_finding(error, "".join(change.versions.get(CONFIG_PATH, ())[1:]))


def _why_unloaded(path: str) -> str:
    if path == MISNAMED_CONFIG:
        return f"Rulekeeper does not read this file. Rename it to {CONFIG_PATH}."
    if path.startswith("aidlc/active-memory/"):
        problem = "This is a generated copy, which AI-DLC overwrites."
    elif path.startswith("aidlc/"):
        problem = "AI-DLC does not load this file, so it was not judged."
    else:
        problem = "AI-DLC stopped reading this location in 2.1, so it was not judged."
    return f"{problem} Rules belong in aidlc/spaces/<space>/memory/team.md or project.md."
