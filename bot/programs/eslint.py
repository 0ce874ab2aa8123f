"""ESLint, read through its JSON formatter."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, Field, TypeAdapter

from bot.programs.project import Project, find_program, upwards
from checks.sensors.hit import Hit, Reading

_FLAT = [f"eslint.config.{suffix}" for suffix in ("js", "mjs", "cjs", "ts", "mts", "cts")]
_LEGACY = [f".eslintrc{suffix}" for suffix in (".js", ".cjs", ".yaml", ".yml", ".json", "")]
_ERROR = 2


class _Fix(BaseModel):
    range: tuple[int, int]
    text: str


class _Message(BaseModel):
    rule: str | None = Field(None, alias="ruleId")
    severity: int
    message: str
    line: int | None = None
    fix: _Fix | None = None


class _Result(BaseModel):
    file: Path = Field(alias="filePath")
    messages: list[_Message]
    source: str = ""


def locate(root: Path, file: Path) -> Project:
    # With none of these it may still be in package.json. ESLint itself says if there is none.
    found = upwards(root, file, _FLAT) or upwards(root, file, _LEGACY)
    program = find_program("eslint", "node_modules/.bin", root, file)
    return Project(program, found[0].parent if found else root)


def read(project: Project, files: Sequence[Path], timeout: float) -> dict[Path, Reading]:
    done = project.run(["--format", "json", *files], timeout)
    if done.status not in (0, 1):
        raise done.failure()
    try:
        results = TypeAdapter(list[_Result]).validate_json(done.output)
    except ValueError:
        raise done.failure("printed no report that could be read") from None
    # An ignored file gets a warning, so every file is in the report.
    found = {
        result.file.resolve(): [
            _hit(message, result.source)
            for message in result.messages
            if message.severity == _ERROR
        ]
        for result in results
    }
    return {file: found.get(file.resolve(), done.failure("left the file out")) for file in files}


def _hit(message: _Message, source: str) -> Hit:
    line = message.line or 1
    text = f"{message.message} ({message.rule})" if message.rule else message.message
    return Hit(line, text, _fixed_line(source, line, message.fix) if message.fix else None)


def _fixed_line(source: str, line: int, fix: _Fix) -> str | None:
    # Offsets count UTF-16 units, from after any byte order mark.
    units = source.removeprefix("\ufeff").encode("utf-16-le")
    start, end = (2 * offset for offset in fix.range)
    before, old, after = (
        part.decode("utf-16-le", "replace")
        for part in (units[:start], units[start:end], units[end:])
    )
    if not source or start < 0 or before.count("\n") + 1 != line or {*"\r\n"} & {*old, *fix.text}:
        return None
    return before.rpartition("\n")[2] + fix.text + after.partition("\n")[0].removesuffix("\r")
