"""Ruff, read through its JSON output."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, TypeAdapter

from bot.programs.project import Project, find_program
from checks.sensors.hit import Hit, Reading

# A repository's `fix = true` must not rewrite the files that are being judged.
_OPTIONS = ["--no-fix", "--no-fix-only", "--no-cache", "--force-exclude", "--output-format=json"]


class _Position(BaseModel):
    row: int
    column: int


class _Edit(BaseModel):
    content: str
    location: _Position
    end_location: _Position


class _Fix(BaseModel):
    applicability: str
    edits: list[_Edit]


class _Diagnostic(BaseModel):
    filename: Path
    code: str | None = None
    severity: str = "error"
    message: str
    location: _Position
    fix: _Fix | None = None


def locate(root: Path, file: Path) -> Project:
    """Ruff finds each file's configuration by itself, and needs none."""
    return Project(find_program("ruff", ".venv/bin", root, file), root)


def read(project: Project, files: Sequence[Path], timeout: float) -> dict[Path, Reading]:
    done = project.run(["check", *_OPTIONS, *files], timeout)
    if done.status not in (0, 1):
        raise done.failure()
    try:
        # It prints nothing when every file is excluded.
        report = done.output if done.status or done.output else "[]"
        diagnostics = TypeAdapter(list[_Diagnostic]).validate_json(report)
    except ValueError:
        raise done.failure("printed no report that could be read") from None
    found = defaultdict(list)
    for each in diagnostics:
        if each.severity not in ("warning", "info"):
            text = f"{each.message} ({each.code})" if each.code else each.message
            found[each.filename.resolve()].append(Hit(each.location.row, text, _fixed_line(each)))
    return {file: found[file.resolve()] for file in files}


def _fixed_line(diagnostic: _Diagnostic) -> str | None:
    fix, row = diagnostic.fix, diagnostic.location.row
    if fix is None or fix.applicability != "safe":
        return None
    if any({e.location.row, e.end_location.row} != {row} or "\n" in e.content for e in fix.edits):
        return None
    line = diagnostic.filename.read_text("utf-8-sig", "replace").split("\n")[row - 1]
    for edit in sorted(fix.edits, key=lambda edit: edit.location.column, reverse=True):
        start, end = edit.location.column - 1, edit.end_location.column - 1
        line = line[:start] + edit.content + line[end:]
    return line
