"""The TypeScript compiler. It checks whole projects: given file names, it ignores tsconfig.json."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import BaseModel

from bot.programs.project import Project, find_program, upwards
from checks.sensors.hit import CouldNotRun, Hit, Reading

_ERROR = re.compile(
    r"^(?:(?P<file>\S.*?)\((?P<line>\d+),\d+\): )?error (?P<code>TS\d+): (?P<text>.*(?:\n .*)*)",
    re.MULTILINE,
)
_REFERENCE_NOT_BUILT = "TS6305"


class _Reference(BaseModel):
    path: Path


class _Configuration(BaseModel):
    files: list[Path] = []
    references: list[_Reference] = []


def locate(root: Path, file: Path) -> Project:
    program = find_program("tsc", "node_modules/.bin", root, file)
    if not (found := upwards(root, file, ["tsconfig.json"])):
        raise CouldNotRun("Found no tsconfig.json in the file's folder or above it. Add one.")
    return Project(program, found[0].parent, found[0])


def read(project: Project, files: Sequence[Path], timeout: float) -> dict[Path, Reading]:
    wanted = {file.resolve() for file in files}
    parts = dict(_parts(project, project.folder / "tsconfig.json", set(), timeout))
    # A file that no part lists may still be imported by any of them.
    unlisted = wanted.difference(*parts.values())
    found: dict[Path, list[Hit]] = defaultdict(list)
    stopped = None
    for configuration, listed in parts.items():
        if listed & wanted or (listed and unlisted):
            stopped = _compile(project, configuration, found, timeout) or stopped
    return {file: found[file.resolve()] or stopped or [] for file in files}


def _parts(
    project: Project, configuration: Path, seen: set[Path], timeout: float
) -> Iterator[tuple[Path, set[Path]]]:
    """Each configuration with its files. The nearest often has none, and only names others."""
    seen.add(configuration)
    done = project.run(["--project", configuration, "--showConfig"], timeout)
    if done.status:
        raise done.failure()
    try:
        shown = _Configuration.model_validate_json(done.output)
    except ValueError:
        raise done.failure("printed no configuration that could be read") from None
    if not shown.files and not shown.references:
        raise CouldNotRun(f"{configuration.name} selects no files. Check its `include`.")
    yield configuration, {(configuration.parent / file).resolve() for file in shown.files}
    for reference in shown.references:
        target = (configuration.parent / reference.path).resolve()
        target = target / "tsconfig.json" if target.is_dir() else target
        if target not in seen:
            yield from _parts(project, target, seen, timeout)


def _compile(
    project: Project, configuration: Path, found: dict[Path, list[Hit]], timeout: float
) -> CouldNotRun | None:
    """Add the errors to `found`, and say why if it never came to the types."""
    with TemporaryDirectory() as scratch:
        # A composite project must be incremental, so its cache can be moved but not turned off.
        cache = ["--incremental", "--tsBuildInfoFile", f"{scratch}/tsbuildinfo"]
        options = ["--project", str(configuration), "--noEmit", "--pretty", "false", *cache]
        done = project.run(options, timeout)
        errors = list(_ERROR.finditer(done.output))
        if done.status not in (0, 1, 2) or (done.status and not errors):
            raise done.failure()
        for error in errors:
            if error["code"] == _REFERENCE_NOT_BUILT:
                raise CouldNotRun("A referenced project is not built. Run `tsc --build` first.")
            if not error["file"] or error["file"].endswith(".json"):
                raise done.failure("found a fault in the project's configuration")
            hits = found[(project.folder / error["file"]).resolve()]
            hit = Hit(int(error["line"]), f"{' '.join(error['text'].split())} ({error['code']})")
            hits += [] if hit in hits else [hit]
        # After a syntax error anywhere it checks no types. Only such errors fail this option.
        if errors and project.run([*options, "--listFilesOnly"], timeout).status:
            return CouldNotRun(
                f"tsc stopped at a syntax error in {errors[0]['file']}. Fix it first."
            )
    return None
