"""Sensors whose manifest has a `command`."""

import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from bot.programs.process import Finished, run
from checks.sensors.hit import CouldNotRun, Hit, Reading

_LOCATED = re.compile(r"^(.+?):(\d{1,9})(?::\d+)?:[ \t]*(\S.*?)\r?$", re.MULTILINE)
_MAX_MESSAGE = 1000


def run_command(
    command: str, root: Path, paths: Iterable[str], timeout: float
) -> dict[str, Reading]:
    """One run, with the paths as "$@". Exit 0 passes and 1 fails."""
    root = root.resolve()
    hits: dict[str, list[Hit]] = {path: [] for path in paths}
    if not hits:
        return {}
    try:
        done = _shell(command, [f"./{p}" if p.startswith("-") else p for p in hits], root, timeout)
        if done.status not in (0, 1):
            raise done.failure()
    except CouldNotRun as cause:
        return dict.fromkeys(hits, cause)
    if done.status == 1:
        for name, line, message in _LOCATED.findall(done.text):
            if (path := name.removeprefix(f"{root}/").removeprefix("./")) in hits:
                hits[path].append(Hit(max(int(line), 1), message[:_MAX_MESSAGE]))
        if not any(hits.values()):
            message = done.text[-_MAX_MESSAGE:] or "The command failed and printed nothing."
            hits[next(iter(hits))].append(Hit(1, message))
    return dict(hits)


def run_aidlc_command(
    command: str, root: Path, stages: Mapping[str, str], timeout: float
) -> dict[str, Reading]:
    """AI-DLC's protocol: one run for each file, which prints its verdict as JSON."""
    root = root.resolve()
    readings: dict[str, Reading] = {}
    for path, stage in stages.items():
        arguments = ["--stage", stage, "--output-path", str(root / path)]
        try:
            readings[path] = _verdict(_shell(f'{command.strip()} "$@"', arguments, root, timeout))
        except CouldNotRun as cause:
            readings[path] = cause
    return readings


def _shell(command: str, arguments: list[str], root: Path, timeout: float) -> Finished:
    return run("The command", ["/bin/sh", "-c", command, "sh", *arguments], root, timeout)


def _verdict(done: Finished) -> list[Hit]:
    match done.status, _json(done.output):
        case 0, {"pass": True}:
            return []
        case 0 | 1, {"pass": False, **report}:
            for key in ("violations", "findings", "errors"):
                if isinstance(details := report.get(key), list) and (hits := _hits(details)):
                    return hits
            count, reason = report.get("findings_count"), report.get("reason")
            summary = f"Findings: {count}." if isinstance(count, int) else "It gave no details."
            return [Hit(1, str(reason or f"The sensor failed. {summary}")[:_MAX_MESSAGE])]
        case 0, _:
            raise done.failure("printed no JSON with `pass` as true or false")
    raise done.failure()


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _hits(details: list[Any]) -> list[Hit]:
    hits = []
    for detail in details:
        fields = dict(detail) if isinstance(detail, dict) else {"message": detail}
        line = fields.pop("line", None)
        if fields.get("severity") != "warning":
            message = str(fields.get("message") or json.dumps(fields, ensure_ascii=False))
            hits.append(Hit(max(line, 1) if type(line) is int else 1, message[:_MAX_MESSAGE]))
    return hits
