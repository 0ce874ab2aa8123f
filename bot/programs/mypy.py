"""Mypy, read through its text output: the JSON one is recent, and omits some errors."""

import configparser
import os
import re
import tomllib
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bot.programs.project import Project, find_program, upwards
from checks.sensors.hit import CouldNotRun, Hit, Reading

_CONFIGURATIONS = ["mypy.ini", ".mypy.ini", "pyproject.toml", "setup.cfg"]
_OPTIONS = ["--no-pretty", "--no-color-output", "--show-absolute-path", "--cache-dir", os.devnull]
_ERROR = re.compile(r"^(.+?):(\d+)(?::\d+)*: error: (.*)", re.MULTILINE)


def locate(root: Path, file: Path) -> Project:
    program = find_program("mypy", ".venv/bin", root, file)
    for candidate in upwards(root, file, _CONFIGURATIONS):
        if _settings(candidate) is not None:
            return Project(program, candidate.parent, candidate)
    return Project(program, root)


def read(project: Project, files: Sequence[Path], timeout: float) -> dict[Path, Reading]:
    configuration = project.configuration.name if project.configuration else ""
    settings = (project.configuration and _settings(project.configuration)) or {}
    # Files named as arguments would override the configuration's own choice and its `exclude`.
    targets = []
    if not settings.keys() & {"files", "packages", "modules"}:
        targets = [file for file in files if not _is_excluded(file, project.folder, settings)]
        if not targets:
            return {file: [] for file in files}
    done = project.run([f"--config-file={configuration}", *_OPTIONS, *targets], timeout)
    # It complains of a bad setting and carries on without it.
    if configuration and re.search(rf"(?m)^{re.escape(configuration)}:(?! note:)", done.errors):
        raise done.failure("found a fault in its configuration")
    found = defaultdict(list)
    for name, line, text in _ERROR.findall(done.text):
        found[(project.folder / name).resolve()].append(Hit(int(line), " ".join(text.split())))
    if (
        done.status not in (0, 1, 2)
        or (done.status and not found)
        or "INTERNAL ERROR" in done.errors
    ):
        raise done.failure()
    stopped = done.failure("stopped at an error in another file") if done.status == 2 else None
    return {
        file: [] if targets and file not in targets else found.get(file.resolve()) or stopped or []
        for file in files
    }


def _settings(file: Path) -> dict[str, Any] | None:
    try:
        text = file.read_text("utf-8")
        if file.suffix == ".toml":
            section = tomllib.loads(text).get("tool", {}).get("mypy")
            return None if section is None else dict(section)
        parser = configparser.RawConfigParser()
        parser.read_string(text, file.name)
    except (OSError, ValueError, TypeError, AttributeError, configparser.Error) as error:
        raise CouldNotRun(f"Repair {file.name}: {' '.join(str(error).split())}") from None
    if parser.has_section("mypy"):
        return dict(parser["mypy"])
    return {} if file.suffix == ".ini" else None


def _is_excluded(file: Path, folder: Path, settings: dict[str, Any]) -> bool:
    exclude = settings.get("exclude") or []
    path = file.relative_to(folder)
    # Mypy tries each folder on the way down, too.
    names = [path.as_posix(), *(f"{parent.as_posix()}/" for parent in path.parents[:-1])]
    try:
        patterns = [exclude.strip()] if isinstance(exclude, str) else exclude
        return any(re.search(pattern, name) for pattern in patterns for name in names)
    except (re.error, TypeError) as error:
        raise CouldNotRun(f"Repair mypy's `exclude` setting: {error}.") from None
